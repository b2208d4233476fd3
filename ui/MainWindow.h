#pragma once

#include <QMainWindow>

#include <filesystem>
#include <memory>

class QStackedWidget;

namespace irscope {
class Trace;
}

namespace irscope::ui {

class DiagnosticsPane;
class ReplayPane;
class StageList;
class StagePane;
class TraceOpener;
struct OpenedTrace;

/// Ties the panes to one trace and one selected stage. Destroying it stops all their work.
class MainWindow : public QMainWindow {
public:
  /// `programFolder` holds irscope-compile and irscope-run; empty for that of the running program.
  explicit MainWindow(const std::filesystem::path &programFolder = {});

  /// Returns at once. The trace that is open stays until this one has been read.
  void openLog(const QString &path);

  int selectedStage() const;
  /// Whether any pane waits for an answer.
  bool busy() const;

protected:
  void dragEnterEvent(QDragEnterEvent *event) override;
  void dropEvent(QDropEvent *event) override;

private:
  QDockWidget *addDock(const char *name, Qt::DockWidgetArea area, QWidget *pane);
  void showTrace(OpenedTrace opened);
  void showStage(int stage);
  void showReplay();

  // Defined in Menus.cpp.
  void addFileMenu();
  void addGoMenu();
  void addViewMenu();
  void addReplayMenu();
  void chooseLog();

  std::shared_ptr<const Trace> trace_;
  TraceOpener *opener_;
  StageList *stages_;
  StagePane *stage_;
  DiagnosticsPane *diagnostics_;
  ReplayPane *replay_;
  QStackedWidget *pages_;
  QToolBar *toolBar_;
  QDockWidget *stagesDock_;
  QDockWidget *diagnosticsDock_;
  QDockWidget *replayDock_;
  QAction *open_ = nullptr;
  /// Disabled until a trace is open.
  QList<QAction *> traceActions_;
};

} // namespace irscope::ui
