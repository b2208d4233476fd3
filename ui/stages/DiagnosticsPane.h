#pragma once

#include "core/store/Stage.h"
#include "ui/common/Worker.h"

#include <QSplitter>

class QListWidget;

namespace irscope::ui {

class CodeView;

/// What the compiler said while one stage's pass ran: a list, and the chosen one in full.
class DiagnosticsPane : public QSplitter {
public:
  DiagnosticsPane();

  /// Takes all those of a trace. Those that belong to no stage are shown with `lastStage`.
  void setDiagnostics(std::vector<Diagnostic> diagnostics, int lastStage);

  /// Returns how many the stage has.
  size_t showStage(int stage);

private:
  void showText(int row);

  std::shared_ptr<const std::vector<Diagnostic>> all_;
  int lastStage_ = 0;
  std::vector<size_t> listed_;
  QListWidget *list_;
  CodeView *text_;
  Worker worker_;
};

} // namespace irscope::ui
