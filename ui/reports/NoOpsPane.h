#pragma once

#include "actions/stages/NoOpsAction.h"
#include "ui/common/Pane.h"

namespace irscope::ui {

class Listing;
class Navigator;

/// Each pass's runs and no-ops, sorted by any column.
class NoOpsPane : public Pane {
  Q_OBJECT

public:
  explicit NoOpsPane(const Navigator &navigator);

  /// The table as it is sorted.
  std::string asCsv() const { return toCsv(report_); }

Q_SIGNALS:
  void passChosen(const QString &pass);
  void exportWanted();

protected:
  void refresh() override;

private:
  void sort();

  const Navigator &navigator_;
  Listing *table_;
  NoOpsReport report_;
};

} // namespace irscope::ui
