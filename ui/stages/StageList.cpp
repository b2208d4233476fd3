#include "ui/stages/StageList.h"

#include "actions/text/TypedText.h"
#include "ui/Navigator.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageDelegate.h"
#include "ui/stages/StageModel.h"
#include "ui/stages/TraceMeasures.h"

#include <QComboBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <set>

namespace irscope::ui {
namespace {

using Verdicts = TypedFilter::Verdicts;

QString totalsOf(const std::vector<Stage> &stages) {
  QStringList parts{counted(stages.size(), "in all", "in all")};
  const auto add = [&](const char *name, auto holds) {
    if (const auto count = std::ranges::count_if(stages, holds))
      parts << counted(count, name, name);
  };
  add("changed", [](const Stage &stage) { return stage.verdict == Verdict::Changed; });
  add("failed", &Stage::failed);
  return parts.join(" · ");
}

} // namespace

StageList::StageList(Navigator &navigator, const TraceMeasures &measures)
    : Pane("Stages"), navigator_(navigator), model_(new StageModel(measures, this)),
      delegate_(new StageDelegate(model_, navigator)), view_(new QTableView),
      words_(fieldOf("stageFilter", "Filter: pass, @function, 12-80")),
      verdicts_(comboOf("verdictFilter", 8,
                        {"All", "No no-ops", "Changed", "No-ops", "Unknown", "Failed"})) {
  view_->setObjectName("stages");
  view_->setModel(model_);
  view_->setItemDelegate(delegate_);
  makeCompact(*view_);
  view_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  view_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  QHeaderView &columns = *view_->horizontalHeader();
  const QFontMetrics small(scaled(font(), 0.9));
  columns.hide();
  columns.setSectionResizeMode(StageModel::Name, QHeaderView::Stretch);
  columns.resizeSection(StageModel::Change, small.horizontalAdvance("+000 −000") + 8);
  columns.hideSection(StageModel::Replayed);
  view_->installEventFilter(this);
  view_->viewport()->installEventFilter(this);
  words_->setClearButtonEnabled(true);
  words_->setToolTip(
      "Part of a name; @function or @dispatch; a range, 12-80; pass:cse; verdict:changed");
  setContent(columnOf({rowOf({stretched(words_), verdicts_}, {8, 0, 8, 6}), stretched(view_)}));
  setFocusProxy(view_);

  connect(words_, &QLineEdit::textChanged, this, &StageList::rebuild);
  connect(words_, &QLineEdit::returnPressed, view_, qOverload<>(&QWidget::setFocus));
  connect(verdicts_, &QComboBox::currentIndexChanged, this, [this](int verdicts) {
    rebuild();
    Q_EMIT hidingNoOpsChanged(static_cast<Verdicts>(verdicts) == Verdicts::AllButNoOps);
  });
  connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex &current) {
            if (current.isValid() && !syncing_)
              choose(current.row(), QGuiApplication::mouseButtons() == Qt::NoButton);
          });
  connect(&navigator, &Navigator::traceChanged, this, [this](bool sameLog) {
    if (!sameLog) {
      logIsNew_ = true;
      model_->setTree({}, false);
      words_->clear();
    }
    rebuild();
  });
  connect(&navigator, &Navigator::stageChanged, this, [this] { showSelection(false); });
  connect(&navigator, &Navigator::baselineChanged, view_->viewport(),
          qOverload<>(&QWidget::update));
  connect(&measures, &TraceMeasures::changed, model_, &StageModel::announceChanges);
}

TypedFilter StageList::filter() const {
  return {words_->text().toStdString(), static_cast<Verdicts>(verdicts_->currentIndex())};
}

void StageList::rebuild() {
  if (!navigator_.trace())
    return;
  worker().submit<std::pair<StageTree, QString>>(
      [trace = navigator_.trace(), log = navigator_.log(),
       typed = filter()](const std::stop_token &stop) -> Result<std::pair<StageTree, QString>> {
        StageTree tree(trace, typed,
                       TRY(listPasses(log, requestOf(typed, *trace), stop)).value.selection.stages);
        const int total = trace->stages().size();
        const QString summary = tree.keptCount() < total
                                    ? QString("%1 of %2").arg(tree.keptCount()).arg(total)
                                    : totalsOf(trace->stages());
        return std::pair(std::move(tree), summary);
      },
      [this](Result<std::pair<StageTree, QString>> built) {
        if (!built)
          return setSummary(displayText(built.error().message));
        const bool grown = !logIsNew_ && built->first.lastStage() > model_->tree().lastStage();
        const int scrolled = view_->verticalScrollBar()->value();
        model_->setTree(std::move(built->first), !std::exchange(logIsNew_, false));
        setSummary(built->second);
        view_->doItemsLayout();
        showSelection(true);
        if (grown && navigator_.stage().index < model_->tree().lastStage())
          view_->verticalScrollBar()->setValue(scrolled);
      });
}

void StageList::showSelection(bool center) {
  view_->viewport()->update();
  if (syncing_)
    return;
  const QScopedValueRollback guard(syncing_, true);
  const QModelIndex index = model_->index(model_->rowOf(navigator_.stage().index), 0);
  const QRect near = view_->viewport()->rect().adjusted(0, -60, 0, 60);
  if (center || !near.intersects(view_->visualRect(index)))
    view_->scrollTo(index, QAbstractItemView::PositionAtCenter);
  view_->setCurrentIndex(index);
}

void StageList::choose(int row, bool isStep) {
  const QScopedValueRollback guard(syncing_, true);
  const int stage = model_->nodeAt(row).stage;
  if (isStep)
    navigator_.step(stage);
  else
    navigator_.jump(stage);
}

bool StageList::openOrClose(int key) {
  const int row = view_->currentIndex().row();
  if (row < 0)
    return false;
  const bool closable = model_->canOpen(row) && model_->isOpen(row);
  if (key == Qt::Key_Left && !closable) {
    if (model_->parentRow(row) >= 0)
      view_->setCurrentIndex(model_->index(model_->parentRow(row), 0));
  } else if (key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Return) {
    model_->setOpen(row, key == Qt::Key_Right || (key == Qt::Key_Return && !closable));
    if (model_->isOpen(row))
      showSelection(false);
  } else {
    return false;
  }
  return true;
}

bool StageList::eventFilter(QObject *watched, QEvent *event) {
  if (watched == view_ && event->type() == QEvent::KeyPress) {
    // Alt+Left arrives here once there is no going back.
    const auto &press = *static_cast<QKeyEvent *>(event);
    return press.modifiers().testFlag(Qt::AltModifier) || openOrClose(press.key());
  }
  const bool twice = event->type() == QEvent::MouseButtonDblClick;
  if (watched != view_->viewport() || (event->type() != QEvent::MouseButtonPress && !twice))
    return Pane::eventFilter(watched, event);

  const QPoint position = static_cast<QMouseEvent *>(event)->pos();
  const int row = view_->rowAt(position.y());
  if (row < 0 || !model_->canOpen(row))
    return false;
  const QRect marker =
      delegate_->markerOf(view_->visualRect(model_->index(row, 0)), view_->fontMetrics(), row);
  if (!twice && position.x() > marker.right() + 2 &&
      model_->nodeAt(row).kind == StageTree::Node::Kind::Stage)
    return false;
  {
    const QScopedValueRollback guard(syncing_, true);
    model_->setOpen(row, !model_->isOpen(row));
    // The list must not scroll away from under the pointer.
    view_->setAutoScroll(false);
    view_->setCurrentIndex(model_->index(model_->rowOf(navigator_.stage().index), 0));
    view_->setAutoScroll(true);
  }
  return true;
}

void StageList::step(int direction, bool onlyChanges) {
  const StageTree &tree = model_->tree();
  for (int index = navigator_.stage().index + direction; index >= 0 && index <= tree.lastStage();
       index += direction) {
    if (tree.nodeOf(index) < 0)
      continue;
    if (const Stage &stage = tree.stage(index);
        !onlyChanges || stage.verdict == Verdict::Changed || stage.failed)
      return navigator_.step(index);
  }
}

void StageList::stepStage(int direction) {
  step(direction, false);
}

void StageList::stepChange(int direction) {
  step(direction, true);
}

bool StageList::goTo(const QString &typed) {
  bool isNumber = false;
  if (const int number = typed.trimmed().toInt(&isNumber); isNumber) {
    navigator_.jump(number);
    return navigator_.stage().index == number;
  }
  const std::vector<Stage> &stages = navigator_.trace()->stages();
  const std::string name = typed.trimmed().toStdString();
  for (size_t ahead = 0; ahead < stages.size(); ++ahead) {
    const Stage &stage = stages[(navigator_.stage().index + ahead) % stages.size()];
    if (findTyped(stage.pass, name) != std::string::npos ||
        findTyped(stage.argument, name) != std::string::npos) {
      navigator_.jump(stage.index);
      return true;
    }
  }
  return false;
}

void StageList::setWords(const QString &words) {
  words_->setText(words);
}

void StageList::focusFilter() {
  present();
  words_->setFocus();
  words_->selectAll();
}

void StageList::setHidingNoOps(bool hide) {
  verdicts_->setCurrentIndex(static_cast<int>(hide ? Verdicts::AllButNoOps : Verdicts::All));
}

void StageList::setChecks(const std::map<int, StageCheck> &checks) {
  int width = 0;
  const QFontMetrics small(scaled(font(), 0.9));
  std::set<QString> words{QString()};
  for (const auto &[stage, check] : checks)
    if (const QString word = badgeOf(check).text; words.insert(word).second)
      width = std::max(width, small.horizontalAdvance(word) + 20);
  view_->setColumnHidden(StageModel::Replayed, width == 0);
  view_->setColumnWidth(StageModel::Replayed, width);
  model_->setChecks(checks);
}

} // namespace irscope::ui
