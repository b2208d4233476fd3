#include "ui/stages/StageDelegate.h"

#include "ui/Navigator.h"
#include "ui/common/Icons.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageModel.h"
#include "ui/stages/StageWords.h"

#include <QPainter>

namespace irscope::ui {
namespace {

using Kind = StageTree::Node::Kind;

constexpr int markerSize = 14;
constexpr int indent = 10;

} // namespace

StageDelegate::StageDelegate(StageModel *model, const Navigator &navigator)
    : QAbstractItemDelegate(model), model_(*model), navigator_(navigator) {}

QRect StageDelegate::markerOf(const QRect &cell, const QFontMetrics &metrics, int row) const {
  const int digits = std::max<int>(2, std::to_string(model_.tree().lastStage()).size());
  const int numberWidth = digits * metrics.horizontalAdvance(u'0') + 8;
  return {cell.left() + numberWidth + model_.nodeAt(row).depth * indent,
          cell.top() + (cell.height() - markerSize) / 2, markerSize, markerSize};
}

QSize StageDelegate::sizeHint(const QStyleOptionViewItem & /*option*/,
                              const QModelIndex & /*index*/) const {
  return {};
}

void StageDelegate::paint(QPainter *painter, const QStyleOptionViewItem &option,
                          const QModelIndex &index) const {
  const Colors &colors = colorsFor(option.palette);
  if (model_.nodeAt(index.row()).kind == Kind::Compilation)
    painter->fillRect(option.rect, option.palette.window());
  paintRowBackground(*painter, option, index.column() == StageModel::Name);
  painter->setFont(scaled(option.font, 0.9));
  QRect box = option.rect.adjusted(0, 0, -2, 0);
  if (index.column() == StageModel::Name) {
    paintMarker(*painter, option, index.row());
    paintName(*painter, option, index);
  } else if (index.column() == StageModel::Replayed) {
    if (const std::optional<Badge> badge = model_.replayBadge(index.row()))
      paintBadges(*painter, box, {*badge}, colors);
  } else {
    const std::vector<Badge> words = model_.changeWords(index.row());
    for (size_t word = words.size(); word-- > 0;)
      box.setRight(box.right() - 4 -
                   paintElided(*painter, box, words[word].text, colors.of(words[word].tone),
                               Qt::ElideRight, Qt::AlignRight));
  }
}

void StageDelegate::paintMarker(QPainter &painter, const QStyleOptionViewItem &option,
                                int row) const {
  const Colors &colors = colorsFor(option.palette);
  const StageTree::Node &node = model_.nodeAt(row);
  const Stage &stage = model_.tree().stage(node.stage);
  const QRect marker = markerOf(option.rect, option.fontMetrics, row);
  for (int level = 1; level <= node.depth; ++level)
    painter.fillRect(marker.center().x() - level * indent, option.rect.top(), 1,
                     option.rect.height(), colors.rule);
  if (node.kind == Kind::Stage) {
    QRect number = option.rect;
    number.setRight(marker.left() - node.depth * indent - 4);
    paintElided(painter, number, QString::number(stage.index), colors.muted, Qt::ElideNone,
                Qt::AlignRight);
  }

  const QColor color = node.kind == Kind::Stage ? colors.of(mainBadgeOf(stage).tone) : colors.muted;
  if (model_.canOpen(row))
    return paintIcon(painter, marker, model_.isOpen(row) ? Icon::Down : Icon::Right, color);
  if (navigator_.pinned() == stage.index)
    return paintIcon(painter, marker, Icon::Pin, colors.warning);
  const bool solid = stage.failed || stage.verdict == Verdict::Changed;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(stage.didNothing() ? withAlpha(color, 120) : color);
  painter.setBrush(solid ? color : Qt::transparent);
  painter.drawEllipse(QRectF(marker).center() - QPointF(0.5, 0), 2.6, 2.6);
  painter.restore();
}

void StageDelegate::paintName(QPainter &painter, const QStyleOptionViewItem &option,
                              const QModelIndex &index) const {
  const Colors &colors = colorsFor(option.palette);
  const StageTree::Node &node = model_.nodeAt(index.row());
  const Stage &stage = model_.tree().stage(node.stage);
  QColor color = option.palette.color(QPalette::Text);
  QString aside;
  if (node.kind == Kind::Stage) {
    color = stage.failed ? colors.error : stage.verdict == Verdict::NoOp ? colors.muted : color;
    aside = node.showsSymbol ? symbolOf(stage) : QString();
  } else {
    color = node.kind == Kind::Unit    ? colors.symbol
            : node.kind == Kind::NoOps ? colors.muted
                                       : color;
    const Stage &selected = navigator_.stage();
    // A closed group stands in for the selected stage that it hides.
    if (!model_.isOpen(index.row()) && model_.rowOf(selected.index) == index.row())
      aside = QString::number(selected.index) + ' ' + passOf(selected);
    else if (node.kind != Kind::NoOps)
      aside = counted(node.stageCount, "stage", "stages");
  }

  QRect box = option.rect;
  box.setLeft(markerOf(option.rect, option.fontMetrics, index.row()).right() + 4);
  painter.setFont(node.kind == Kind::Compilation ? emphasized(option.font) : option.font);
  box.setLeft(box.left() + 8 +
              paintElided(painter, box, index.data().toString(), color, Qt::ElideMiddle));
  painter.setFont(scaled(option.font, 0.9));
  // A few letters of it would say nothing.
  if (box.width() >= painter.fontMetrics().horizontalAdvance(aside.left(10)) + 2)
    paintElided(painter, box, aside, withAlpha(colors.muted, 200));
}

} // namespace irscope::ui
