#include "ui/MainWindow.h"

#include "ui/ExportActions.h"
#include "ui/RecordDialog.h"
#include "ui/WelcomePage.h"
#include "ui/code/CodeBrowser.h"
#include "ui/code/CodeView.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/common/Settings.h"
#include "ui/flow/FlowPane.h"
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
#include "ui/source/SourcePane.h"
#include "ui/stages/StageList.h"
#include "ui/stages/StagePane.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>

namespace irscope::ui {
namespace {

using Keys = QList<QKeySequence>;

/// The menu shows the first of `keys`.
QAction *addCommand(QMenu *menu, const QString &text, const Keys &keys,
                    const std::function<void()> &act) {
  QAction *action = menu->addAction(text);
  action->setShortcuts(keys);
  if (!keys.empty())
    action->setToolTip(action->iconText() + " (" + action->shortcut().toString() + ")");
  QObject::connect(action, &QAction::triggered, menu, act);
  return action;
}

QAction *addSwitch(QMenu *menu, const QString &text, const Keys &keys,
                   const std::function<void(bool on)> &act) {
  QAction *action = addCommand(menu, text, keys, [] {});
  action->setCheckable(true);
  QObject::connect(action, &QAction::triggered, menu, act);
  return action;
}

/// A switch that is as the user last left it.
QAction *addSetting(QMenu *menu, const QString &text, Qt::Key key, const char *setting,
                    bool atFirst, const std::function<void(bool on)> &act) {
  QAction *action = addSwitch(menu, text, {key}, [setting, act](bool on) {
    saveSetting(setting, on);
    act(on);
  });
  action->setChecked(savedSetting(setting, atFirst).toBool());
  act(action->isChecked());
  return action;
}

/// How it looks on a button.
QAction *dressed(QAction *action, const QString &text, std::optional<Icon> icon = {}) {
  action->setIconText(text);
  if (icon)
    action->setIcon(iconOf(*icon));
  action->setIconVisibleInMenu(false);
  return action;
}

QToolButton *flatButton(QAction *action, bool iconOnly = false) {
  QToolButton *button = buttonFor(action);
  button->setAutoRaise(true);
  button->setFocusPolicy(Qt::NoFocus);
  if (iconOnly)
    button->setToolButtonStyle(Qt::ToolButtonIconOnly);
  return button;
}

void addThemeMenu(QMenu *parent) {
  QMenu *menu = parent->addMenu("T&heme");
  auto *group = new QActionGroup(menu);
  for (const auto &[name, theme] :
       {std::pair{"&System", Theme::System}, {"&Light", Theme::Light}, {"&Dark", Theme::Dark}}) {
    QAction *action = addSwitch(menu, name, {}, [theme](bool) { chooseTheme(theme); });
    action->setChecked(theme == savedTheme());
    group->addAction(action);
  }
}

} // namespace

QString MainWindow::chooseFile(const QString &title) {
  return QFileDialog::getOpenFileName(this, title, QFileInfo(recentLogs().value(0)).path());
}

void MainWindow::addFileMenu() {
  QMenu *menu = menuBar()->addMenu("&File");
  open_ = addCommand(menu, "&Open…", {QKeySequence::Open}, [this] {
    if (const QString log = chooseFile("Open a Log or a Trace"); !log.isEmpty())
      openLog({log});
  });
  addCommand(menu, "Open a Folder of &Dumps…", {}, [this] {
    if (const QString folder = QFileDialog::getExistingDirectory(this); !folder.isEmpty())
      openLog({folder});
  });
  QMenu *recent = menu->addMenu("Open &Recent");
  connect(menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString &log : recentLogs())
      addCommand(recent, displayText(log.toStdString()).replace('&', "&&"), {},
                 [this, log] { openLog({log}); });
    recent->setEnabled(!recent->isEmpty());
  });
  record_ = addCommand(menu, "Record a Co&mpile or a Script…", {QKeySequence::New}, [this] {
    recorder_->show();
    recorder_->activateWindow();
  });
  menu->addSeparator();
  QAction *compare = addCommand(menu, "&Compare With…", {Qt::CTRL | Qt::SHIFT | Qt::Key_O}, [this] {
    if (const QString log = chooseFile("Compare With a Log or a Trace"); !log.isEmpty())
      compare_->compareWith(log);
  });
  connect(compare_, &ComparePane::otherWanted, compare, &QAction::trigger);
  traceActions_ << compare << addCommand(menu, "Give the Compiler's &Input (--input)…", {}, [this] {
    if (const QString input = chooseFile("The IR That the Compiler Started From"); !input.isEmpty())
      openLog({opener_->files().log, input});
  }) << addCommand(menu, "Re&load", {Qt::CTRL | Qt::Key_R}, [this] { opener_->reload(); });
  follow_ = addSwitch(menu, "&Follow the Log as It Grows", {Qt::CTRL | Qt::Key_L},
                      [this](bool on) { setFollowing(on); });
  menu->addSeparator();
  QMenu *exports = menu->addMenu("&Export");
  exports_->addExports(*exports);
  exports->addSeparator();
  addCommand(exports, "&Bundle of This Stage, for irscope-run…", {},
             [this] { exports_->saveBundle(replay_->form().request()); });
  addCommand(exports, "&Outputs of the Replay…", {},
             [this] { exports_->saveOutputs(replay_->report().replay); });
  traceActions_ << exports->menuAction();
  menu->addSeparator();
  addCommand(menu, "&Quit", {Qt::CTRL | Qt::Key_Q}, [this] { close(); });
}

void MainWindow::copy() {
  auto *table = qobject_cast<QTableView *>(focusWidget());
  auto *code = qobject_cast<CodeView *>(focusWidget());
  if (table)
    QGuiApplication::clipboard()->setText(table->currentIndex().data().toString());
  else
    (code ? *code : stage_->browser().view()).copySelection();
}

void MainWindow::addEditMenu() {
  QMenu *menu = menuBar()->addMenu("&Edit");
  CodeView &stageCode = stage_->browser().view();
  stageCode.setContextMenuPolicy(Qt::ActionsContextMenu);
  stageCode.addAction(addCommand(menu, "&Copy", {QKeySequence::Copy}, [this] { copy(); }));
  addCommand(menu, "Select &All", {QKeySequence::SelectAll}, [this] {
    auto *code = qobject_cast<CodeView *>(focusWidget());
    CodeView &view = code ? *code : stage_->browser().view();
    view.setFocus();
    view.selectAll();
  });
  menu->addSeparator();
  addCommand(menu, "&Find…", {QKeySequence::Find, Qt::Key_Slash},
             [this] { activeBrowser().beginSearch(); });
  addCommand(menu, "&Next Match or Use", {Qt::Key_F3}, [this] { activeBrowser().stepMatch(1); });
  addCommand(menu, "&Previous Match or Use", {Qt::SHIFT | Qt::Key_F3},
             [this] { activeBrowser().stepMatch(-1); });
  QAction *findInAll =
      addCommand(menu, "Find in All &Stages…", {Qt::CTRL | Qt::SHIFT | Qt::Key_F}, [this] {
        search_->begin(
            QString::fromStdString(activeBrowser().view().selectedText()).section('\n', 0, 0));
      });
  stageCode.addAction(findInAll);
  addCommand(menu, "Fil&ter Stages…", {Qt::CTRL | Qt::Key_P}, [this] { stages_->focusFilter(); });
  traceActions_ << menu->actions();
  menu->addSeparator();
  addCommand(menu, "Cance&l, or Clear Marks", {Qt::Key_Escape}, [this] { backOut(); });
}

void MainWindow::addStageField() {
  stageField_ = fieldOf("goToStage", "Go to stage");
  stageField_->setToolTip("A stage's number, or part of a pass's name (Ctrl+G)");
  stageField_->setFixedWidth(fontMetrics().horizontalAdvance("Go to stage") + 24);
  stageField_->setFocusPolicy(Qt::ClickFocus);
  toolBar_->addWidget(stageField_);
  connect(stageField_, &QLineEdit::returnPressed, this, [this] {
    if (!stages_->goTo(stageField_->text()))
      return banner_->setNotice({Tone::Warning, "There is no stage " + stageField_->text(),
                                 QString("Give a number up to %1, or part of a pass's name.")
                                     .arg(navigator_->trace()->stages().size())});
    stageField_->clear();
    stages_->setFocus();
  });
}

void MainWindow::addGoMenu() {
  QMenu *menu = menuBar()->addMenu("&Go");
  QAction *back = addCommand(menu, "&Back", {Qt::ALT | Qt::Key_Left, Qt::Key_Back},
                             [this] { navigator_->retrace(-1); });
  QAction *forward = addCommand(menu, "&Forward", {Qt::ALT | Qt::Key_Right, Qt::Key_Forward},
                                [this] { navigator_->retrace(1); });
  const auto enable = [this, back, forward] {
    back->setEnabled(navigator_->canRetrace(-1));
    forward->setEnabled(navigator_->canRetrace(1));
  };
  enable();
  connect(navigator_, &Navigator::stageChanged, this, enable);
  toolBar_->addWidget(flatButton(dressed(back, "Back", Icon::Left), true));
  toolBar_->addWidget(flatButton(dressed(forward, "Forward", Icon::Right), true));
  addStageField();

  const auto addPair = [&](const QString &what, const Keys &nextKeys, const Keys &previousKeys,
                           const std::function<void(int)> &step) {
    menu->addSeparator();
    QAction *next = addCommand(menu, "Next " + what, nextKeys, [step] { step(1); });
    QAction *previous = addCommand(menu, "Previous " + what, previousKeys, [step] { step(-1); });
    traceActions_ << next << previous;
    return std::pair(dressed(previous, {}, Icon::Up), dressed(next, {}, Icon::Down));
  };
  const auto addButtons = [&](const char *label, std::pair<QAction *, QAction *> pair) {
    toolBar_->addSeparator();
    toolBar_->addWidget(
        rowOf({mutedLabel(label), flatButton(pair.first, true), flatButton(pair.second, true)},
              {4, 0, 0, 0}, 1));
  };
  addPair("Stage", {Qt::Key_J, Qt::ALT | Qt::Key_Down}, {Qt::Key_K, Qt::ALT | Qt::Key_Up},
          [this](int direction) { stages_->stepStage(direction); });
  addButtons("Change", addPair("Change", {Qt::SHIFT | Qt::Key_J, Qt::CTRL | Qt::Key_Down},
                               {Qt::SHIFT | Qt::Key_K, Qt::CTRL | Qt::Key_Up},
                               [this](int direction) { stages_->stepChange(direction); }));
  addButtons("Hunk",
             addPair("Hunk", {Qt::Key_N, Qt::Key_F7}, {Qt::Key_P, Qt::SHIFT | Qt::Key_F7},
                     [this](int direction) { stage_->browser().view().stepHunk(direction); }));
  menu->addSeparator();
  traceActions_ << addCommand(menu, "To &Stage…", {Qt::CTRL | Qt::Key_G, Qt::Key_G}, [this] {
    stageField_->setFocus();
    stageField_->selectAll();
  });
  traceActions_ << addCommand(menu, "To the &Definition", {Qt::Key_D, Qt::Key_F12},
                              [this] { activeBrowser().goToDefinition(); });
  stage_->browser().view().addAction(traceActions_.back());
}

void MainWindow::addBaselineBox() {
  QComboBox *box = comboOf("against", 15, {"", "", ""});
  box->setToolTip("What the selected stage is compared with");
  const auto describe = [this, box] {
    const std::optional<int> pinned = navigator_->pinned();
    const OtherTrace &other = navigator_->other();
    box->setItemText(static_cast<int>(Against::Previous), "the previous stage");
    box->setItemText(static_cast<int>(Against::Pinned),
                     pinned ? QString("pinned stage %1").arg(*pinned) : "this stage, pinned");
    box->setItemText(static_cast<int>(Against::OtherTrace),
                     other.trace ? other.name : "another trace…");
    box->setCurrentIndex(static_cast<int>(navigator_->against()));
  };
  connect(navigator_, &Navigator::baselineChanged, this, describe);
  connect(box, &QComboBox::activated, this, [this, describe](int index) {
    if (static_cast<Against>(index) != Against::OtherTrace || navigator_->other().trace)
      return navigator_->setAgainst(static_cast<Against>(index));
    describe();
    Q_EMIT compare_->otherWanted();
  });
  toolBar_->addWidget(rowOf({mutedLabel("Against"), box}, {4, 0, 0, 0}));
}

QAction *MainWindow::addModeSwitches(QMenu *menu) {
  auto *modes = new QActionGroup(menu);
  modes->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  const auto add = [&](const QString &text, Qt::Key key, DiffMode mode) {
    return modes->addAction(addSwitch(menu, text, {key}, [this, mode](bool on) {
      stage_->setMode(on ? mode : DiffMode::Structural);
    }));
  };
  add("Compare L&ocations", Qt::Key_L, DiffMode::Locations);
  return add("Plain &Text", Qt::Key_T, DiffMode::Text);
}

void MainWindow::addViewMenu() {
  QMenu *menu = menuBar()->addMenu("&View");
  CodeView *code = &stage_->browser().view();
  QAction *pin = addCommand(menu, "&Pin or Unpin This Stage", {Qt::SHIFT | Qt::Key_P},
                            [this] { navigator_->togglePin(); });
  addCommand(menu, "Compare &Against the Next Choice", {Qt::Key_A}, [this] {
    const Against now = navigator_->against();
    navigator_->setAgainst(now == Against::Previous && navigator_->pinned() ? Against::Pinned
                           : now != Against::OtherTrace && navigator_->other().trace
                               ? Against::OtherTrace
                               : Against::Previous);
  });
  toolBar_->addSeparator();
  addBaselineBox();
  toolBar_->addWidget(flatButton(dressed(pin, "Pin", Icon::Pin), true));
  toolBar_->addSeparator();

  menu->addSeparator();
  for (QAction *action : {
           addSetting(menu, "&Unified", Qt::Key_U, "unified", false,
                      [code](bool on) { code->setUnified(on); }),
           addSwitch(menu, "Whole &Module", {Qt::Key_M},
                     [this](bool on) {
                       const Extent extent = on ? Extent::Whole : Extent::Unit;
                       stage_->setExtent(extent);
                       exports_->setExtent(extent);
                     }),
           addModeSwitches(menu),
           addSwitch(menu, "&Blame", {Qt::Key_B}, [this](bool on) { stage_->setBlaming(on); }),
           dressed(addSetting(menu, "&Fold Unchanged Text", Qt::Key_F, "fold", true,
                              [code](bool on) { code->setFolding(on); }),
                   "Fold"),
           dressed(addSetting(menu, "&Wrap Lines", Qt::Key_W, "wrap", true,
                              [code](bool on) { code->setWrapping(on); }),
                   "Wrap"),
       })
    toolBar_->addWidget(flatButton(action));
  menu->addSeparator();
  QAction *hide = addSwitch(menu, "Hide &No-ops", {Qt::Key_H},
                            [this](bool on) { stages_->setHidingNoOps(on); });
  connect(stages_, &StageList::hidingNoOpsChanged, hide, &QAction::setChecked);
  traceActions_ << menu->actions();
  menu->addSeparator();
  addTextSizeCommands(menu);
  addThemeMenu(menu);
}

void MainWindow::addTextSizeCommands(QMenu *menu) {
  const auto change = [this](int by) {
    const int steps = std::clamp(savedSetting("textSize").toInt() + by, -4, 10);
    saveSetting("textSize", steps);
    const QFont font = scaled(codeFont(), std::pow(1.1, steps));
    for (QAbstractScrollArea *view : findChildren<QAbstractScrollArea *>())
      if (qobject_cast<CodeView *>(view) || view->inherits("QPlainTextEdit"))
        view->setFont(font);
  };
  addCommand(menu, "&Larger Code", {QKeySequence::ZoomIn, Qt::CTRL | Qt::Key_Equal},
             [change] { change(1); });
  addCommand(menu, "&Smaller Code", {QKeySequence::ZoomOut}, [change] { change(-1); });
  // Once the constructor has put every view into the window.
  QTimer::singleShot(0, this, [change] { change(0); });
}

void MainWindow::addPanesMenu() {
  QMenu *menu = menuBar()->addMenu("&Panes");
  const auto addPane = [&](Pane *pane, const Keys &keys) {
    QAction *action = addSwitch(menu, pane->windowTitle(), keys, [pane](bool on) {
      if (on)
        pane->present();
      else
        pane->hide();
      if (on && pane->focusProxy())
        pane->setFocus();
    });
    action->setObjectName("show" + pane->windowTitle());
    connect(pane, &QDockWidget::visibilityChanged, action, &QAction::setChecked);
    return action;
  };
  addPane(stages_, {Qt::ALT | Qt::Key_0});
  menu->addSeparator();
  std::vector<Part> buttons;
  for (int key = Qt::Key_1;
       Pane *pane : std::initializer_list<Pane *>{failure_, messages_, search_, noOps_, compare_,
                                                  replay_, bisect_, phases_}) {
    Keys keys{Qt::ALT | static_cast<Qt::Key>(key++)};
    if (pane == replay_)
      keys.prepend(Qt::Key_R);
    QAction *action = addPane(pane, keys);
    buttons.emplace_back(flatButton(action));
    if (pane == messages_)
      connect(messages_, &MessagesPane::countChanged, action, [action](int count) {
        action->setIconText(count == 0 ? "Messages" : QString("Messages (%1)").arg(count));
      });
  }
  menu->addSeparator();
  buttons.push_back(stretched());
  for (QAction *action : {addPane(outline_, {Qt::Key_O}), addPane(counts_, {Qt::Key_C}),
                          addPane(editor_, {Qt::Key_E}), addPane(source_, {Qt::Key_S}),
                          addPane(ptx_, {Qt::Key_X}), addPane(flow_, {Qt::SHIFT | Qt::Key_G})})
    buttons.emplace_back(flatButton(action));
  paneButtons_ = rowOf(buttons, {4, 0, 0, 0}, 2);
  menu->addSeparator();
  menu->addAction(timelineBar_->toggleViewAction());
  addCommand(menu, "&Reset the Layout", {}, [this] { arrangePanes(); });
  traceActions_ << menu->actions();
}

void MainWindow::addReplayMenu() {
  QMenu *menu = menuBar()->addMenu("&Replay");
  QAction *run = addCommand(menu, "&Run This Stage", {Qt::Key_F5, Qt::CTRL | Qt::Key_Return},
                            [this] { replay_->run(); });
  QAction *bisect =
      addCommand(menu, "&Bisect the Results", {Qt::Key_F6}, [this] { bisect_->start(false); });
  QAction *measure = addCommand(menu, "Bisect by &Time", {Qt::SHIFT | Qt::Key_F6},
                                [this] { bisect_->start(true); });
  QAction *stop = addCommand(menu, "&Stop", {Qt::SHIFT | Qt::Key_F5}, [this] {
    replay_->stop();
    bisect_->stop();
  });
  menu->addSeparator();
  addCommand(menu, "&Devices and Tools", {}, [this] { exports_->describeInstallation(); });
  run->setObjectName("run");
  bisect->setObjectName("bisect");
  stop->setObjectName("stop");
  stop->setEnabled(false);
  traceActions_ << run << bisect << measure;
  const auto enable = [=, this] {
    run->setEnabled(!replay_->running());
    bisect->setEnabled(!bisect_->running());
    measure->setEnabled(!bisect_->running());
    stop->setEnabled(replay_->running() || bisect_->running());
  };
  connect(replay_, &ReplayPane::runningChanged, this, enable);
  connect(bisect_, &BisectPane::runningChanged, this, enable);
  QWidget *buttons = rowOf({stretched(), flatButton(dressed(run, "Run", Icon::Run)),
                            flatButton(dressed(bisect, "Bisect", Icon::Bisect)),
                            flatButton(dressed(stop, "Stop", Icon::Stop))},
                           {0, 0, 4, 0}, 2);
  buttons->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  toolBar_->addWidget(buttons);
}

} // namespace irscope::ui
