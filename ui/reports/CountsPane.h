#pragma once

#include "actions/history/StatsAction.h"
#include "ui/common/Pane.h"

namespace irscope::ui {

class Listing;
class Navigator;

/// How many of each operation the program has after the selected stage. Those whose number the
/// stage changed come first.
class CountsPane : public Pane {
  Q_OBJECT

public:
  explicit CountsPane(const Navigator &navigator);

Q_SIGNALS:
  void operationChosen(const QString &name);

protected:
  void refresh() override;

private:
  void showStage();

  const Navigator &navigator_;
  Listing *list_;
  /// Stage N is at N - 1; empty until they are counted.
  std::vector<StageStats> stages_;
  std::vector<OperationCount> counts_;
};

} // namespace irscope::ui
