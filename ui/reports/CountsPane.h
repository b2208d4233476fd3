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

  /// Stages that change no count share their neighbour's.
  struct OpCountsList {
    std::shared_ptr<const OpCounts> before;
    std::shared_ptr<const OpCounts> after;
  };

Q_SIGNALS:
  void operationChosen(const QString &name);

protected:
  void refresh() override;

private:
  void showStage();

  const Navigator &navigator_;
  Listing *list_;
  /// By stage; empty until they are counted.
  std::vector<OpCountsList> allCounts_;
  std::vector<OperationCount> counts_;
};

} // namespace irscope::ui
