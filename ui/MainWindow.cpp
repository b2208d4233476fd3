#include "ui/MainWindow.h"

#include "ui/ExportActions.h"
#include "ui/RecordDialog.h"
#include "ui/WelcomePage.h"
#include "ui/code/CodeBrowser.h"
#include "ui/common/Settings.h"
#include "ui/flow/FlowPane.h"
#include "ui/replay/BisectForm.h"
#include "ui/replay/BisectPane.h"
#include "ui/replay/EditPane.h"
#include "ui/replay/PtxPane.h"
#include "ui/replay/ReplayForm.h"
#include "ui/replay/ReplayPane.h"
#include "ui/reports/ComparePane.h"
#include "ui/reports/CountsPane.h"
#include "ui/reports/FailurePane.h"
#include "ui/reports/MessagesPane.h"
#include "ui/reports/NoOpsPane.h"
#include "ui/reports/OutlinePane.h"
#include "ui/reports/PhasesPane.h"
#include "ui/reports/SearchPane.h"
#include "ui/source/LineLinker.h"
#include "ui/source/SourcePane.h"
#include "ui/stages/StageList.h"
#include "ui/stages/StagePane.h"
#include "ui/stages/Timeline.h"
#include "ui/stages/TraceMeasures.h"
#include "ui/values/ValuesPane.h"

#include <QDropEvent>
#include <QLayout>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolBar>

namespace irscope::ui {
namespace {

/// Raised when the panes change, so that an older layout is ignored.
constexpr int layoutVersion = 3;

/// Empty unless one local file is on offer, or two to compare.
QStringList droppedFiles(const QDropEvent &event) {
  QStringList files;
  for (const QUrl &url : event.mimeData()->urls())
    files << url.toLocalFile();
  return files.size() > 2 || files.contains(QString()) ? QStringList() : files;
}

/// The first failed stage, or else the first change.
int openingStage(const std::vector<Stage> &stages) {
  auto first = std::ranges::find_if(stages, &Stage::failed);
  if (first == stages.end())
    first = std::ranges::find(stages, Verdict::Changed, &Stage::verdict);
  return first == stages.end() ? 1 : first->index;
}

} // namespace

MainWindow::MainWindow(const std::filesystem::path &programFolder)
    : navigator_(new Navigator(this)), measures_(new TraceMeasures(*navigator_, this)),
      opener_(new TraceOpener(programFolder)), stages_(new StageList(*navigator_, *measures_)),
      stage_(new StagePane(*navigator_)), linker_(new LineLinker(*navigator_, *stage_)),
      source_(new SourcePane(*navigator_, *linker_, stage_->browser().view())),
      failure_(new FailurePane(*navigator_)), messages_(new MessagesPane(*navigator_)),
      search_(new SearchPane(*navigator_)), noOps_(new NoOpsPane(*navigator_)),
      compare_(new ComparePane(*navigator_)), phases_(new PhasesPane(*navigator_, *stages_)),
      outline_(new OutlinePane(stage_->browser().view())), counts_(new CountsPane(*navigator_)),
      editor_(new EditPane(*navigator_)),
      replay_(new ReplayPane(*navigator_, *editor_, programFolder)),
      bisect_(new BisectPane(*navigator_, *opener_, replay_->form())),
      ptx_(new PtxPane(*navigator_, replay_->form())),
      flow_(new FlowPane(*navigator_, *linker_, replay_->form())),
      values_(new ValuesPane(*navigator_, *stage_)),
      exports_(new ExportActions(*navigator_, *opener_, programFolder, this)),
      recorder_(new RecordDialog(programFolder, this)), banner_(new Banner("notice")),
      pages_(new QStackedWidget), toolBar_(addToolBar("Tool Bar")),
      timelineBar_(new QToolBar("Timeline")) {
  setWindowTitle("irscope");
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  addToolBarBreak();
  addToolBar(timelineBar_);
  timelineBar_->addWidget(new Timeline(*navigator_, *measures_));
  for (QToolBar *bar : {toolBar_, timelineBar_}) {
    bar->setObjectName(bar->windowTitle());
    bar->setMovable(false);
    bar->layout()->setSpacing(2);
    bar->hide();
  }
  if (!restoreGeometry(savedSetting("geometry").toByteArray()))
    resize(QSize(1600, 1000).boundedTo(screen()->availableSize()));
  arrangePanes();
  stages_->hide();

  addFileMenu();
  addEditMenu();
  addGoMenu();
  addViewMenu();
  addPanesMenu();
  addReplayMenu();
  for (QAction *action : traceActions_)
    action->setEnabled(false);

  pages_->addWidget(makeWelcomePage(open_, record_, programFolder,
                                    [this](const QString &log) { openLog({log}); }));
  pages_->addWidget(stage_);
  setCentralWidget(columnOf({banner_, stretched(pages_)}));
  centralWidget()->setFocusProxy(stage_);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->setContentsMargins(0, 0, 4, 0);
  statusBar()->addWidget(paneButtons_, 1);
  statusBar()->addPermanentWidget(opener_);
  paneButtons_->hide();
  connectPanes();
}

void MainWindow::connectPanes() {
  connect(opener_, &TraceOpener::opened, this, &MainWindow::showTrace);
  connect(opener_, &TraceOpener::noticeGiven, banner_, &Banner::setNotice);
  connect(exports_, &ExportActions::noticeGiven, banner_, &Banner::setNotice);
  connect(recorder_, &RecordDialog::recorded, this,
          [this](const QString &trace, const Notice &notice) {
            openLog({trace});
            pendingNotice_ = notice;
          });
  exports_->setOtherInputs([this] {
    std::vector<std::filesystem::path> files = replay_->form().argumentFiles();
    files.emplace_back(compare_->otherLog().toStdString());
    std::ranges::move(bisect_->options().expectedFiles(), std::back_inserter(files));
    return files;
  });
  connect(navigator_, &Navigator::stageChanged, this, [this] {
    if (opener_->complete())
      banner_->setNotice({});
  });
  connect(failure_, &FailurePane::offenceFound, stage_, &StagePane::setOffence);
  connect(search_, &SearchPane::lineChosen, stage_, &StagePane::seek);
  connect(counts_, &CountsPane::operationChosen, search_, &SearchPane::lookFor);
  connect(noOps_, &NoOpsPane::passChosen, stages_, &StageList::setWords);
  connect(noOps_, &NoOpsPane::exportWanted, this,
          [this] { exports_->saveText("the no-op report", "noops.csv", noOps_->asCsv()); });
  connect(replay_, &ReplayPane::lineChosen, navigator_, &Navigator::showLine);
  connect(bisect_, &BisectPane::checksChanged, this,
          [this] { stages_->setChecks(bisect_->checks()); });
  connect(bisect_, &BisectPane::reportWanted, exports_, &ExportActions::saveBugReport);
  connect(bisect_, &BisectPane::replayWanted, replay_, &ReplayPane::runCulprit);
  connect(replay_, &ReplayPane::replayed, this, [this](bool edited) {
    if (edited && ptx_->inSight())
      ptx_->showListings(replay_->report().listings, "of your edit");
    if (!edited && !replay_->report().replay->device.empty())
      flow_->count();
  });
  connect(replay_, &ReplayPane::ranOn, values_, &ValuesPane::setRun);
  connect(values_, &ValuesPane::exportWanted, exports_, &ExportActions::saveValues);
  connect(linker_, &LineLinker::changed, this,
          [this] { ptx_->lightLinesOf(linker_->resultLines()); });
}

void MainWindow::arrangePanes() {
  const auto place = [this](Pane *pane, Qt::DockWidgetArea area) {
    pane->setFloating(false);
    addDockWidget(area, pane);
    pane->setVisible(pane == stages_);
  };
  place(stages_, Qt::LeftDockWidgetArea);
  for (Pane *pane : std::initializer_list<Pane *>{outline_, counts_, editor_, source_, ptx_, flow_})
    place(pane, Qt::RightDockWidgetArea);
  place(failure_, Qt::BottomDockWidgetArea);
  for (Pane *pane : std::initializer_list<Pane *>{messages_, search_, noOps_, compare_, replay_,
                                                  bisect_, phases_, values_}) {
    place(pane, Qt::BottomDockWidgetArea);
    tabifyDockWidget(failure_, pane);
  }
  resizeDocks({stages_}, {fontMetrics().horizontalAdvance(u'0') * 45}, Qt::Horizontal);
}

void MainWindow::openLog(const LogFiles &files, const QString &other) {
  pendingOther_ = other;
  pendingNotice_ = {};
  opener_->open(files);
}

void MainWindow::setFollowing(bool follow) {
  follow_->setChecked(follow);
  opener_->setFollowing(follow);
}

bool MainWindow::busy() const {
  return opener_->busy() || measures_->busy() || stage_->busy() || exports_->busy() ||
         recorder_->busy() ||
         std::ranges::any_of(findChildren<QDockWidget *>(), [](const QDockWidget *dock) {
           return static_cast<const Pane *>(dock)->busy();
         });
}

void MainWindow::leaveWelcomePage() {
  // The page goes for good, so that its size no longer limits the docks.
  QWidget *page = pages_->widget(0);
  pages_->removeWidget(page);
  page->deleteLater();
  for (QWidget *part : std::initializer_list<QWidget *>{toolBar_, timelineBar_, paneButtons_})
    part->show();
  if (!restoreState(savedSetting("layout").toByteArray(), layoutVersion))
    arrangePanes();
  for (QAction *action : traceActions_)
    action->setEnabled(true);
}

void MainWindow::showTrace(const SharedTrace &trace, Succession succession) {
  if (succession == Succession::Rewritten) {
    navigator_->replace(trace);
  } else if (succession == Succession::Grown) {
    const bool atEnd = selectedStage() == std::ssize(navigator_->trace()->stages());
    navigator_->grow(trace);
    if (atEnd && opener_->following())
      navigator_->step(trace->stages().size());
  } else {
    const bool isFirst = !navigator_->trace();
    addRecentLog(opener_->files().log);
    navigator_->open(trace, openingStage(trace->stages()));
    if (isFirst)
      leaveWelcomePage();
    // It returns of its own accord if this log has a failure too.
    failure_->hide();
    stages_->setFocus();
  }
  // In a title, Qt takes `[*]` as a placeholder unless it is doubled.
  setWindowTitle(nameOfFile(opener_->files().log).replace("[*]", "[*][*]") +
                 (opener_->complete() ? "" : " (its start)") + " — irscope");
  if (!pendingNotice_.title.isEmpty())
    banner_->setNotice(std::exchange(pendingNotice_, {}));
  if (opener_->complete() && !pendingOther_.isEmpty())
    compare_->compareWith(std::exchange(pendingOther_, {}));
}

CodeBrowser &MainWindow::activeBrowser() {
  for (QWidget *widget = focusWidget(); widget; widget = widget->parentWidget())
    if (auto *browser = qobject_cast<CodeBrowser *>(widget))
      return *browser;
  return stage_->browser();
}

void MainWindow::backOut() {
  if (opener_->cancellable())
    return opener_->cancel();
  banner_->setNotice({});
  activeBrowser().dismiss();
  if (stages_->inSight())
    stages_->setFocus();
  else if (navigator_->trace())
    stage_->setFocus();
}

void MainWindow::closeEvent(QCloseEvent *event) {
  saveSetting("geometry", saveGeometry());
  if (navigator_->trace())
    saveSetting("layout", saveState(layoutVersion));
  QMainWindow::closeEvent(event);
}

void MainWindow::mousePressEvent(QMouseEvent *event) {
  if (event->button() == Qt::BackButton || event->button() == Qt::ForwardButton)
    navigator_->retrace(event->button() == Qt::BackButton ? -1 : 1);
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event) {
  if (!droppedFiles(*event).empty())
    event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent *event) {
  // Accepting a proposed move would tell the source to delete the log.
  event->setDropAction(Qt::CopyAction);
  event->accept();
  const QStringList files = droppedFiles(*event);
  openLog({files.value(0)}, files.value(1));
}

} // namespace irscope::ui
