#pragma once

#include "core/store/Trace.h"
#include "ui/common/Worker.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace irscope::ui {

class Banner;

struct OpenedTrace {
  QString fileName;
  std::shared_ptr<const Trace> trace;
  std::vector<Diagnostic> diagnostics;
};

/// Opens logs off the UI thread. As a widget, it is the strip that shows the progress and Cancel,
/// or why a file could not be opened; otherwise it takes no room.
class TraceOpener : public QWidget {
public:
  /// `onOpened` gets only traces that have a stage.
  explicit TraceOpener(std::function<void(OpenedTrace)> onOpened);

  /// Cancels the opening of any other file.
  void open(const QString &path);
  void dismissError();
  bool busy() const { return worker_.busy(); }

private:
  struct Progress;

  void showProgress();
  void finish();

  std::function<void(OpenedTrace)> onOpened_;
  std::shared_ptr<Progress> progress_;
  QWidget *strip_;
  QLabel *label_;
  QProgressBar *bar_;
  Banner *error_;
  QTimer poll_;
  Worker worker_;
};

} // namespace irscope::ui
