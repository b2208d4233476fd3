#include "ui/MainWindow.h"

#include "ui/TraceOpener.h"
#include "ui/WelcomePage.h"
#include "ui/replay/ReplayPane.h"
#include "ui/stages/DiagnosticsPane.h"
#include "ui/stages/StageList.h"
#include "ui/stages/StagePane.h"

#include <QAction>
#include <QBoxLayout>
#include <QDockWidget>
#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QToolBar>

namespace irscope::ui {
namespace {

/// Empty unless exactly one local file is on offer.
QString droppedFile(const QDropEvent &event) {
  const QList<QUrl> urls = event.mimeData()->urls();
  return urls.size() == 1 ? urls.front().toLocalFile() : QString();
}

} // namespace

MainWindow::MainWindow(const std::filesystem::path &programFolder)
    : opener_(new TraceOpener([this](OpenedTrace opened) { showTrace(std::move(opened)); })),
      stages_(new StageList), stage_(new StagePane), diagnostics_(new DiagnosticsPane),
      replay_(new ReplayPane(programFolder)), pages_(new QStackedWidget),
      toolBar_(addToolBar("Tools")),
      stagesDock_(addDock("Stages", Qt::LeftDockWidgetArea, stages_)),
      diagnosticsDock_(addDock("Diagnostics", Qt::BottomDockWidgetArea, diagnostics_)),
      replayDock_(addDock("Replay", Qt::BottomDockWidgetArea, replay_)) {
  setWindowTitle("irscope");
  setAcceptDrops(true);
  // Qt's own context menu would hide docks that nothing brings back.
  setContextMenuPolicy(Qt::NoContextMenu);
  setDockOptions(QMainWindow::AllowTabbedDocks);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::South);
  tabifyDockWidget(diagnosticsDock_, replayDock_);
  toolBar_->setObjectName("tools");
  toolBar_->setMovable(false);
  toolBar_->layout()->setSpacing(3);
  toolBar_->hide();
  resize(QSize(1600, 1000).boundedTo(screen()->availableSize()));

  addFileMenu();
  addGoMenu();
  addViewMenu();
  addReplayMenu();
  for (QAction *action : traceActions_)
    action->setEnabled(false);

  pages_->addWidget(makeWelcomePage(open_));
  pages_->addWidget(stage_);
  setCentralWidget(new QWidget);
  auto *layout = new QVBoxLayout(centralWidget());
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(opener_);
  layout->addWidget(pages_, 1);

  connect(stages_, &StageList::stageSelected, this, &MainWindow::showStage);
}

QDockWidget *MainWindow::addDock(const char *name, Qt::DockWidgetArea area, QWidget *pane) {
  auto *dock = new QDockWidget(name);
  dock->setObjectName(name);
  dock->setFeatures(QDockWidget::DockWidgetMovable);
  dock->setWidget(pane);
  addDockWidget(area, dock);
  dock->hide();
  return dock;
}

void MainWindow::openLog(const QString &path) {
  opener_->open(path);
}

int MainWindow::selectedStage() const {
  return stages_->selectedStage();
}

bool MainWindow::busy() const {
  return opener_->busy() || stage_->busy() || replay_->busy();
}

void MainWindow::showTrace(OpenedTrace opened) {
  if (!trace_) {
    // The page goes for good, so that its size no longer limits the docks.
    delete pages_->widget(0);
    toolBar_->show();
    stagesDock_->show();
    resizeDocks({stagesDock_}, {fontMetrics().horizontalAdvance(u'0') * 38}, Qt::Horizontal);
    for (QAction *action : traceActions_)
      action->setEnabled(true);
  }
  trace_ = std::move(opened.trace);
  // In a title, Qt takes `[*]` as a placeholder unless it is doubled.
  setWindowTitle(opened.fileName.replace("[*]", "[*][*]") + " — irscope");
  diagnostics_->setDiagnostics(std::move(opened.diagnostics), trace_->stages().size());
  stages_->setTrace(trace_);
  stages_->setFocus();
}

void MainWindow::showStage(int stage) {
  opener_->dismissError();
  stage_->showStage(trace_, stage);
  replay_->setStage(trace_, stage);
  const size_t count = diagnostics_->showStage(stage);
  const bool appears = count > 0 && diagnosticsDock_->isHidden();
  diagnosticsDock_->setWindowTitle(QString("Diagnostics (%1)").arg(count));
  diagnosticsDock_->setVisible(count > 0);
  if (appears && replayDock_->isHidden())
    resizeDocks({diagnosticsDock_}, {height() * 3 / 10}, Qt::Vertical);
}

void MainWindow::showReplay() {
  const bool appears = replayDock_->isHidden();
  replayDock_->show();
  replayDock_->raise();
  if (appears)
    resizeDocks({replayDock_}, {height() * 42 / 100}, Qt::Vertical);
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event) {
  if (!droppedFile(*event).isEmpty())
    event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent *event) {
  // Accepting a proposed move would tell the source to delete the log.
  event->setDropAction(Qt::CopyAction);
  event->accept();
  openLog(droppedFile(*event));
}

} // namespace irscope::ui
