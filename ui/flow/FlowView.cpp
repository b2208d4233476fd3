#include "ui/flow/FlowView.h"

#include "ui/common/PlainText.h"
#include "ui/common/Theme.h"

#include <QApplication>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

namespace irscope::ui {
namespace {

constexpr qreal smallestReadableScale = 0.55;
constexpr qreal largeGraphScale = 0.8;
/// Below this, text is not painted.
constexpr qreal smallestTextScale = 0.25;

QColor colorOf(FlowChange change, const Colors &colors) {
  return std::array{colors.muted, colors.info, colors.success,
                    colors.error}[static_cast<size_t>(change)];
}

} // namespace

FlowView::FlowView() {
  setObjectName("flowGraph");
  setScene(new QGraphicsScene(this));
  setFont(codeFont());
  setFrameShape(QFrame::NoFrame);
  setRenderHint(QPainter::Antialiasing);
  setDragMode(QGraphicsView::ScrollHandDrag);
  setFocusPolicy(Qt::NoFocus);
}

QSizeF FlowView::cellSize() const {
  const QFontMetricsF measures(font());
  return {measures.horizontalAdvance(u'0'), measures.height()};
}

void FlowView::setPicture(FlowPicture picture) {
  picture_ = std::move(picture);
  marked_.reset();
  setSceneRect(QRectF({}, picture_.size).marginsAdded(QMarginsF() + 16));
  setScale(fittingScale() < smallestReadableScale ? largeGraphScale
                                                  : std::min(fittingScale(), 1.0));
  const std::vector<StageFlow::Block> &blocks = picture_.flow.blocks;
  // Added and Removed come last among the changes.
  const auto first = std::ranges::max_element(blocks, {}, [](const StageFlow::Block &block) {
    return std::min(block.change, FlowChange::Added);
  });
  if (first != blocks.end())
    centerOn(picture_.boxes[first - blocks.begin()].rect.center());
  viewport()->update();
}

qreal FlowView::fittingScale() const {
  const QSizeF room = maximumViewportSize().shrunkBy(QMargins() + 2);
  return std::min(room.width() / sceneRect().width(), room.height() / sceneRect().height());
}

void FlowView::setScale(qreal scale) {
  scale = std::clamp(scale, 0.005, 4.0);
  setTransform(QTransform::fromScale(scale, scale));
}

void FlowView::zoomBy(qreal factor) {
  setScale(transform().m11() * factor);
}

void FlowView::fit() {
  setScale(std::min(fittingScale(), 1.0));
}

void FlowView::mark(std::optional<size_t> block) {
  marked_ = block;
  if (block)
    ensureVisible(picture_.boxes[*block].rect, 12, 12);
  viewport()->update();
}

void FlowView::drawBackground(QPainter *painter, const QRectF &exposed) {
  painter->fillRect(exposed, palette().base());
  painter->setFont(font());
  const QRectF near = exposed.marginsAdded(QMarginsF() + 12);
  for (size_t edge = 0; edge < picture_.arrows.size(); ++edge)
    if (const FlowPicture::Arrow &arrow = picture_.arrows[edge];
        near.intersects(arrow.path.controlPointRect().adjusted(-1, -1, 1, 1)) ||
        near.intersects(arrow.labelRect))
      paintArrow(*painter, edge);
  for (size_t block = 0; block < picture_.boxes.size(); ++block)
    if (near.intersects(picture_.boxes[block].rect))
      paintBox(*painter, block);
}

void FlowView::paintArrow(QPainter &painter, size_t edge) const {
  const StageFlow::Edge &own = picture_.flow.edges[edge];
  const FlowPicture::Arrow &arrow = picture_.arrows[edge];
  if (arrow.path.isEmpty())
    return;
  QColor color = colorOf(own.change, colorsFor(palette()));
  if (own.count == 0)
    color.setAlpha(110);
  painter.strokePath(arrow.path, QPen(color, own.change == FlowChange::Same ? 1.3 : 2,
                                      own.change == FlowChange::Removed ? Qt::DashLine
                                      : own.isAssumed                   ? Qt::DotLine
                                                                        : Qt::SolidLine));
  const QPointF tip = arrow.path.currentPosition();
  QLineF back(tip, arrow.path.elementAt(arrow.path.elementCount() - 2));
  back.setLength(10);
  const QPointF side = (back.normalVector().p2() - tip) * 0.4;
  painter.setPen(Qt::NoPen);
  painter.setBrush(color);
  painter.drawPolygon(QPolygonF{tip, back.p2() + side, back.p2() - side});
  painter.setPen(color);
  if (transform().m11() >= smallestTextScale)
    painter.drawText(arrow.labelRect, Qt::AlignCenter | Qt::TextDontClip, arrow.label);
}

void FlowView::paintBox(QPainter &painter, size_t block) const {
  const StageFlow::Block &own = picture_.flow.blocks[block];
  const FlowPicture::Box &box = picture_.boxes[block];
  const Colors &colors = colorsFor(palette());
  const QColor color = colorOf(own.change, colors);
  painter.setOpacity(own.count == 0 ? 0.5 : 1);
  painter.setPen(
      QPen(color, 1.2, own.change == FlowChange::Removed ? Qt::DashLine : Qt::SolidLine));
  painter.setBrush(own.change == FlowChange::Added     ? colors.addedLine
                   : own.change == FlowChange::Removed ? colors.removedLine
                                                       : colors.shade);
  painter.drawRoundedRect(box.rect, 4, 4);
  // A bar along the top says how hot it is, on a scale of logarithms.
  if (own.count > 0)
    painter.fillRect(QRectF(box.rect.topLeft() + QPointF(2, 1),
                            QSizeF((box.rect.width() - 4) * std::log1p(*own.count) /
                                       std::log1p(picture_.hottest),
                                   3)),
                     colors.warning);

  QRectF row = box.rect.marginsRemoved(QMarginsF() + FlowPicture::margin);
  row.setHeight(cellSize().height());
  const auto write = [&](const QString &text, const QColor &ink,
                         Qt::Alignment side = Qt::AlignLeft) {
    painter.setPen(ink);
    if (transform().m11() >= smallestTextScale)
      painter.drawText(row, static_cast<int>(side) | Qt::TextDontClip, text);
  };
  const QColor text = palette().color(QPalette::Text);
  painter.setFont(emphasized(font()));
  write(box.count, text, Qt::AlignRight);
  write(box.title, own.change == FlowChange::Same ? text : color);
  painter.setFont(font());
  row.translate(0, row.height());
  write(box.place, colors.muted);
  for (const QString &line : box.code) {
    row.translate(0, row.height());
    write(line, line.startsWith(u'⋯') ? colors.muted : text);
  }
  painter.setOpacity(1);
  if (marked_ == block) {
    painter.setPen(QPen(palette().color(QPalette::Text), 2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(box.rect.marginsAdded(QMarginsF() + 3), 6, 6);
  }
}

std::optional<size_t> FlowView::blockAt(QPoint position) const {
  const QPointF point = mapToScene(position);
  for (size_t block = 0; block < picture_.boxes.size(); ++block)
    if (picture_.boxes[block].rect.contains(point))
      return block;
  return std::nullopt;
}

bool FlowView::viewportEvent(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QGraphicsView::viewportEvent(event);
  const auto &help = *static_cast<QHelpEvent *>(event);
  QToolTip::hideText();
  if (const std::optional<size_t> block = blockAt(help.pos())) {
    constexpr size_t mostLines = 24;
    const StageFlow::Block &own = picture_.flow.blocks[*block];
    std::string tip = fmt::format("{}: {}", own.name, nameOf(own.change));
    if (!own.earlierName.empty() && own.earlierName != own.name)
      tip += ", and was " + own.earlierName;
    for (size_t i = 0; i < std::min(own.operations.size(), mostLines + 1); ++i)
      tip += '\n' + (i < mostLines ? own.operations[i] : "⋯");
    QToolTip::showText(help.globalPos(), "<tt>" + plainToolTip(displayText(tip, 6000)) + "</tt>",
                       this);
  }
  return true;
}

void FlowView::wheelEvent(QWheelEvent *event) {
  if (!event->modifiers().testFlag(Qt::ControlModifier))
    return QGraphicsView::wheelEvent(event);
  // The point under the pointer stays there.
  const QPoint position = event->position().toPoint();
  const QPointF held = mapToScene(position);
  zoomBy(std::pow(1.0015, event->angleDelta().y()));
  centerOn(mapToScene(viewport()->rect().center()) + held - mapToScene(position));
}

void FlowView::mousePressEvent(QMouseEvent *event) {
  pressedAt_ = event->pos();
  QGraphicsView::mousePressEvent(event);
}

void FlowView::mouseReleaseEvent(QMouseEvent *event) {
  QGraphicsView::mouseReleaseEvent(event);
  const bool isClick =
      event->button() == Qt::LeftButton &&
      (event->pos() - pressedAt_).manhattanLength() < QApplication::startDragDistance();
  if (const std::optional<size_t> block = isClick ? blockAt(event->pos()) : std::nullopt)
    Q_EMIT blockClicked(*block);
}

} // namespace irscope::ui
