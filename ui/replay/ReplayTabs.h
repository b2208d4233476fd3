#pragma once

#include "ui/replay/ReplayReport.h"

#include <QTabWidget>

namespace irscope::ui {

class CodeView;
class Listing;
class OutputView;

/// A replay's outputs, launches, warnings, printed text and fault. Empty tabs are left out.
class ReplayTabs : public QTabWidget {
public:
  enum Tab { Outputs, Launches, Warnings, Printed, Faults };
  enum LaunchColumn { Kernel, Grid, Block, Time, Registers, SharedBytes, SpillBytes };

  ReplayTabs();

  OutputView &outputs() { return *outputs_; }
  /// Stays on the tab that the user last chose, where the report has something for it.
  void setReport(const ReplayReport &report);
  bool busy() const;
  /// Has a row for each operation of the report's fault.
  Listing &faults() { return *faults_; }

private:
  int chosenTab_ = Outputs;
  OutputView *outputs_;
  Listing *launches_;
  CodeView *messages_;
  CodeView *printed_;
  Listing *faults_;
};

} // namespace irscope::ui
