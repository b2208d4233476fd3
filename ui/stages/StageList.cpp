#include "ui/stages/StageList.h"

#include "core/ir/Demangle.h"
#include "ui/common/PlainText.h"
#include "ui/stages/Badges.h"
#include "ui/stages/StageModel.h"

#include <QAbstractItemDelegate>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QTreeView>

namespace irscope::ui {
namespace {

/// Two lines to a stage: its number and pass, then its unit and badges.
class StageDelegate : public QAbstractItemDelegate {
public:
  explicit StageDelegate(StageModel *model) : QAbstractItemDelegate(model), model_(*model) {}

  QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex & /*index*/) const override {
    return {0, 2 * option.fontMetrics.height() + 12};
  }

  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override {
    const Stage &stage = model_.stageAt(index.row());
    const Colors &colors = colorsFor(option.palette);
    const QRect &row = option.rect;
    if (option.state.testFlag(QStyle::State_Selected)) {
      const QColor accent = option.palette.color(QPalette::Active, QPalette::Highlight);
      // The style's solid fill would drown the badges.
      painter->fillRect(row, option.palette.base());
      painter->fillRect(row, withAlpha(accent, 44));
      painter->fillRect(row.left(), row.top(), 3, row.height(), accent);
    }
    painter->fillRect(row.left(), row.bottom(), row.width(), 1, withAlpha(colors.rule, 16));

    const auto write = [painter](const QRect &box, const QString &text, Qt::TextElideMode elide) {
      painter->drawText(box, Qt::AlignVCenter,
                        painter->fontMetrics().elidedText(text, elide, box.width()));
    };
    const QString widest = QString::number(model_.stageAt(model_.rowCount() - 1).index);
    const int numberWidth = option.fontMetrics.horizontalAdvance(widest) + 10;
    QRect line(row.left(), row.top() + 4, numberWidth, option.fontMetrics.height() + 1);
    painter->save();
    painter->setFont(option.font);
    painter->setPen(colors.muted);
    painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter, QString::number(stage.index));

    line.setLeft(row.left() + numberWidth + 10);
    line.setRight(row.right() - 8);
    painter->setPen(stage.failed         ? colors.error
                    : stage.didNothing() ? colors.muted
                                         : option.palette.color(QPalette::Text));
    write(line, displayText(stage.pass), Qt::ElideMiddle);

    line.translate(0, line.height() + 1);
    QFont small = option.font;
    small.setPointSizeF(small.pointSizeF() * 0.88);
    painter->setFont(small);
    line.setWidth(line.width() - paintBadges(*painter, line, badgesOf(stage), colors));
    painter->setPen(colors.muted);
    write(line, stage.symbol.empty() ? unitOf(stage) : '@' + displayText(demangle(stage.symbol)),
          Qt::ElideMiddle);
    painter->restore();
  }

private:
  const StageModel &model_;
};

bool changed(const Stage &stage) {
  return stage.verdict == Verdict::Changed;
}

QString summaryOf(const std::vector<Stage> &stages) {
  QStringList parts;
  const auto add = [&](const char *name, auto holds) {
    if (const auto count = std::ranges::count_if(stages, holds))
      parts << counted(count, name, name).replace(' ', QChar::Nbsp);
  };
  add("changed", changed);
  add("failed", &Stage::failed);
  add("unknown", [](const Stage &stage) { return stage.verdict == Verdict::Unknown; });
  add("did nothing", &Stage::didNothing);
  return counted(stages.size(), "stage", "stages") + ": " + parts.join(", ");
}

} // namespace

StageList::StageList()
    : model_(new StageModel(this)), view_(new QTreeView), summary_(paragraphLabel()) {
  view_->setObjectName("stages");
  view_->setModel(model_);
  view_->setItemDelegate(new StageDelegate(model_));
  view_->setHeaderHidden(true);
  view_->setRootIsDecorated(false);
  view_->setUniformRowHeights(true);
  view_->setFrameShape(QFrame::NoFrame);
  view_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setFocusProxy(view_);
  summary_->setContentsMargins(10, 6, 10, 6);
  summary_->setForegroundRole(QPalette::PlaceholderText);

  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(view_, 1);
  layout->addWidget(summary_);

  connect(view_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          [this](const QModelIndex &current) {
            if (current.isValid())
              select(model_->stageAt(current.row()).index);
          });
}

void StageList::setTrace(const std::shared_ptr<const Trace> &trace) {
  const std::vector<Stage> &stages = trace->stages();
  model_->setTrace(trace);
  summary_->setText(summaryOf(stages));
  selectedStage_ = 0;
  auto first = std::ranges::find_if(stages, &Stage::failed);
  if (first == stages.end())
    first = std::ranges::find_if(stages, changed);
  if (!stages.empty())
    selectNearest(first == stages.end() ? 1 : first->index);
}

void StageList::setHidingNoOps(bool hide) {
  model_->setHidingNoOps(hide);
  selectNearest(selectedStage_);
}

void StageList::selectNearest(int stage) {
  if (model_->rowCount() == 0) {
    select(stage);
    return;
  }
  const QModelIndex index = model_->index(std::min(model_->rowFrom(stage), model_->rowCount() - 1));
  view_->setCurrentIndex(index);
  view_->scrollTo(index, QAbstractItemView::PositionAtCenter);
}

void StageList::select(int stage) {
  if (std::exchange(selectedStage_, stage) != stage)
    Q_EMIT stageSelected(stage);
}

void StageList::stepStage(int direction) {
  const QModelIndex next = model_->index(view_->currentIndex().row() + direction);
  if (next.isValid())
    view_->setCurrentIndex(next);
}

void StageList::stepChange(int direction) {
  for (int row = view_->currentIndex().row() + direction; row >= 0 && row < model_->rowCount();
       row += direction) {
    if (const Stage &stage = model_->stageAt(row); changed(stage) || stage.failed) {
      view_->setCurrentIndex(model_->index(row));
      return;
    }
  }
}

} // namespace irscope::ui
