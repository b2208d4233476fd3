#pragma once

#include "ui/common/Pane.h"

#include <QTimer>

namespace irscope::ui {

class Banner;
class FlowView;
class LineLinker;
class Navigator;
class ReplayForm;

/// The control-flow graph of a function of the selected stage.
class FlowPane : public Pane {
public:
  FlowPane(Navigator &navigator, const LineLinker &linker, const ReplayForm &form);

  /// Runs the stage on the emulator with the form's arguments, to count its blocks and edges. Out
  /// of sight, that waits until the pane is shown. The counts go with the stage.
  void count();
  bool busy() const override { return Pane::busy() || settle_.isActive(); }

protected:
  void refresh() override;

private:
  void load();
  void markPickedBlock();

  Navigator &navigator_;
  const LineLinker &linker_;
  const ReplayForm &form_;
  QComboBox *functions_;
  Banner *banner_;
  FlowView *view_;
  /// The user's choice, which holds for each stage that has such a function.
  std::string function_;
  bool counts_ = false;
  /// Lets the selection come to rest before a process is started for it.
  QTimer settle_;
};

} // namespace irscope::ui
