#include "ui/MainWindow.h"

#include "ui/code/CodeView.h"
#include "ui/common/Theme.h"
#include "ui/replay/ReplayPane.h"
#include "ui/stages/StageList.h"
#include "ui/stages/StagePane.h"

#include <QActionGroup>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenuBar>
#include <QToolBar>

namespace irscope::ui {
namespace {

/// The menu shows the first of `keys`.
QAction *addCommand(QMenu *menu, const QString &text, const QList<QKeySequence> &keys,
                    const std::function<void(bool checked)> &act) {
  QAction *action = menu->addAction(text);
  action->setShortcuts(keys);
  action->setToolTip(action->iconText() + " (" + action->shortcut().toString() + ")");
  QObject::connect(action, &QAction::triggered, menu, act);
  return action;
}

QAction *addSwitch(QMenu *menu, const QString &text, Qt::Key key, bool on,
                   const std::function<void(bool checked)> &act) {
  QAction *action = addCommand(menu, text, {key}, act);
  action->setCheckable(true);
  action->setChecked(on);
  return action;
}

QAction *labelled(QAction *action, const QString &toolBarText) {
  action->setIconText(toolBarText);
  return action;
}

void addThemeMenu(QMenu *parent) {
  QMenu *menu = parent->addMenu("T&heme");
  auto *group = new QActionGroup(menu);
  for (const auto &[name, theme] :
       {std::pair{"&System", Theme::System}, {"&Light", Theme::Light}, {"&Dark", Theme::Dark}}) {
    QAction *action = addCommand(menu, name, {}, [theme](bool) { chooseTheme(theme); });
    action->setCheckable(true);
    action->setChecked(theme == savedTheme());
    group->addAction(action);
  }
}

} // namespace

void MainWindow::addFileMenu() {
  QMenu *menu = menuBar()->addMenu("&File");
  open_ = addCommand(menu, "&Open…", {QKeySequence::Open}, [this](bool) { chooseLog(); });
  menu->addSeparator();
  addCommand(menu, "&Quit", {Qt::CTRL | Qt::Key_Q}, [this](bool) { close(); });
}

void MainWindow::chooseLog() {
  const QString path = QFileDialog::getOpenFileName(this, "Open a Log or a Trace");
  if (!path.isEmpty())
    openLog(path);
}

void MainWindow::addGoMenu() {
  QMenu *menu = menuBar()->addMenu("&Go");
  const auto addPair = [&](const QString &what, const QList<QKeySequence> &nextKeys,
                           const QList<QKeySequence> &previousKeys,
                           const std::function<void(int)> &step) {
    QAction *next = addCommand(menu, "Next " + what, nextKeys, [step](bool) { step(1); });
    QAction *back = addCommand(menu, "Previous " + what, previousKeys, [step](bool) { step(-1); });
    menu->addSeparator();
    traceActions_ << next << back;
    return QList{labelled(back, "↑ " + what), labelled(next, "↓ " + what)};
  };
  addPair("Stage", {Qt::Key_J, Qt::ALT | Qt::Key_Down}, {Qt::Key_K, Qt::ALT | Qt::Key_Up},
          [this](int direction) { stages_->stepStage(direction); });
  toolBar_->addActions(addPair("Change", {Qt::SHIFT | Qt::Key_J, Qt::CTRL | Qt::Key_Down},
                               {Qt::SHIFT | Qt::Key_K, Qt::CTRL | Qt::Key_Up},
                               [this](int direction) { stages_->stepChange(direction); }));
  toolBar_->addActions(addPair("Hunk", {Qt::Key_N, Qt::Key_F7}, {Qt::Key_P, Qt::SHIFT | Qt::Key_F7},
                               [this](int direction) { stage_->code().stepHunk(direction); }));
}

void MainWindow::addViewMenu() {
  QMenu *menu = menuBar()->addMenu("&View");
  const auto addGroup = [&](const QList<QAction *> &group) {
    menu->addSeparator();
    toolBar_->addSeparator();
    toolBar_->addActions(group);
    traceActions_ << group;
  };
  addGroup({addSwitch(menu, "Hide &No-ops", Qt::Key_H, false,
                      [this](bool on) { stages_->setHidingNoOps(on); })});
  addGroup({addSwitch(menu, "Whole &Module", Qt::Key_M, false,
                      [this](bool on) { stage_->setExtent(on ? Extent::Whole : Extent::Unit); }),
            addSwitch(menu, "Plain &Text", Qt::Key_T, false, [this](bool on) {
              stage_->setMode(on ? DiffMode::Text : DiffMode::Structural);
            })});
  addGroup({addSwitch(menu, "&Fold Unchanged", Qt::Key_F, true,
                      [this](bool on) { stage_->code().setFolding(on); }),
            addSwitch(menu, "&Wrap Lines", Qt::Key_W, true,
                      [this](bool on) { stage_->code().setWrapping(on); })});
  addThemeMenu(menu);
}

void MainWindow::addReplayMenu() {
  QMenu *menu = menuBar()->addMenu("&Replay");
  QAction *pane = addSwitch(menu, "Replay &Pane", Qt::Key_R, false, [this](bool on) {
    if (on)
      showReplay();
    else
      replayDock_->hide();
  });
  connect(replayDock_->toggleViewAction(), &QAction::toggled, pane, &QAction::setChecked);
  traceActions_ << pane;
  menu->addSeparator();
  menu->addActions({replay_->runAction(), replay_->stopAction()});
  connect(replay_->runAction(), &QAction::triggered, this, &MainWindow::showReplay);
  toolBar_->addSeparator();
  toolBar_->addActions({pane, replay_->runAction()});
}

} // namespace irscope::ui
