#include "ui/code/CodeView.h"

#include "ui/code/LinePainter.h"
#include "ui/code/MarkedScrollBar.h"
#include "ui/common/PlainText.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QToolTip>

namespace irscope::ui {
namespace {

ByteRange wordAround(std::string_view text, size_t byte) {
  const auto inWord = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 ||
           std::string_view("_.$%@#!^").find(c) != std::string_view::npos;
  };
  ByteRange word{byte, byte};
  while (word.begin > 0 && inWord(text[word.begin - 1]))
    --word.begin;
  while (word.end < text.size() && inWord(text[word.end]))
    ++word.end;
  return word;
}

} // namespace

const ScreenLine *CodeView::lineAt(QPoint position) const {
  const size_t line = std::max(0, scrollBar_->value() + position.y() / metrics().lineHeight);
  return line < lines_.size() ? &lines_[line] : nullptr;
}

Side CodeView::sideAt(const ScreenLine &line, QPoint position) const {
  const bool before = line.kind == ScreenLine::Kind::Pair ? position.x() < metrics().sideWidth
                                                          : line.shows(Side::Before);
  return before ? Side::Before : Side::After;
}

Place CodeView::placeAt(const ScreenLine &line, Side side, QPoint position) const {
  if (!line.shows(side))
    return {line.row, side};
  const CodeMetrics measures = metrics();
  const std::string_view text = document_->line(line.row, side).text;
  const Slice &slice = line.slice(side);
  // A side that wraps to fewer screen lines than the other has no slice in the last ones.
  if (!line.startsRow && slice.bytes.end == 0)
    return {line.row, side, {text.size(), text.size()}};
  const ByteRange seen = measures.bytesInSight(text, slice, horizontalScrollBar()->value());
  const qreal cell = (position.x() - measures.textLeftOf(side)) / measures.cellWidth - slice.indent;
  const size_t byte = seen.begin + byteAtCell(text.substr(seen.begin, seen.end - seen.begin),
                                              std::max<qreal>(cell, 0));
  return {line.row, side, {byte, byte + (cell >= 0 && byte < seen.end ? 1 : 0)}};
}

bool CodeView::opensAt(QPoint position) const {
  const ScreenLine *line = lineAt(position);
  if (!line || line->kind == ScreenLine::Kind::Fold)
    return line != nullptr;
  const Side side = sideAt(*line, position);
  const Slice &slice = line->slice(side);
  return slice.hiddenBytes > 0 && placeAt(*line, side, position).bytes.begin == slice.bytes.end;
}

int CodeView::blameAt(QPoint position) const {
  const ScreenLine *line = lineAt(position);
  const CodeMetrics measures = metrics();
  const int x = position.x() - measures.blameLeft();
  return line && line->shows(Side::After) && x >= 0 && x < measures.blameWidth
             ? overlay_.blame->stageOf(line->row)
             : -1;
}

bool CodeView::viewportEvent(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QAbstractScrollArea::viewportEvent(event);
  const auto &help = *static_cast<QHelpEvent *>(event);
  if (const int stage = blameAt(help.pos()); stage >= 0) {
    const QString pass = displayText(overlay_.blame->passes.at(stage));
    QToolTip::showText(
        help.globalPos(),
        plainToolTip(QString("Stage %1: ").arg(stage) + pass + "\nClick to go there"), this);
    return true;
  }
  QToolTip::hideText();
  if (const ScreenLine *line = lineAt(help.pos())) {
    const Place place = placeAt(*line, sideAt(*line, help.pos()), help.pos());
    if (place.bytes.end > place.bytes.begin)
      Q_EMIT characterHovered(place, help.globalPos());
  }
  return true;
}

void CodeView::keyPressEvent(QKeyEvent *event) {
  if (event->key() == Qt::Key_Home)
    scrollBar_->triggerAction(QScrollBar::SliderToMinimum);
  else if (event->key() == Qt::Key_End)
    scrollBar_->triggerAction(QScrollBar::SliderToMaximum);
  else
    QAbstractScrollArea::keyPressEvent(event);
}

void CodeView::mousePressEvent(QMouseEvent *event) {
  const QPoint position = event->pos();
  const ScreenLine *line = lineAt(position);
  if (event->button() != Qt::LeftButton) {
    event->ignore();
  } else if (const int stage = blameAt(position); stage >= 0) {
    pick({line->row});
    Q_EMIT blameClicked(stage);
  } else if (opensAt(position)) {
    if (line->kind == ScreenLine::Kind::Fold)
      options_.keptRows.push_back({line->row, line->row + line->foldedRows});
    else
      options_.openedRows.insert(line->row);
    layOutLines();
  } else if (!line) {
    clearSelection();
  } else {
    dragging_ = true;
    if (overlay_.selection && event->modifiers().testFlag(Qt::ShiftModifier))
      mouseMoveEvent(event);
    else
      pick(placeAt(*line, sideAt(*line, position), position));
  }
}

void CodeView::mouseMoveEvent(QMouseEvent *event) {
  const QPoint position = event->pos();
  viewport()->setCursor(opensAt(position) || blameAt(position) >= 0 ? Qt::PointingHandCursor
                                                                    : Qt::IBeamCursor);
  if (!dragging_ || !overlay_.selection)
    return;
  const Side side = overlay_.selection->side;
  if (const ScreenLine *line = lineAt(position)) {
    overlay_.selection->cursor = {line->row, placeAt(*line, side, position).bytes.begin};
  } else {
    const size_t last = document_->diff.rows.size() - 1;
    overlay_.selection->cursor = {last, document_->line(last, side).text.size()};
  }
  if (position.y() < 0 || position.y() > viewport()->height())
    scrollBar_->setValue(scrollBar_->value() + (position.y() < 0 ? -1 : 1));
  viewport()->update();
}

void CodeView::mouseReleaseEvent(QMouseEvent *event) {
  const ScreenLine *line = lineAt(event->pos());
  const auto &selection = overlay_.selection;
  if (std::exchange(dragging_, false) && line && selection &&
      selection->anchor == selection->cursor)
    Q_EMIT characterClicked(placeAt(*line, selection->side, event->pos()));
}

void CodeView::mouseDoubleClickEvent(QMouseEvent *event) {
  const ScreenLine *line = lineAt(event->pos());
  if (!line || event->button() != Qt::LeftButton)
    return;
  const Place place = placeAt(*line, sideAt(*line, event->pos()), event->pos());
  const ByteRange word = wordAround(document_->line(place.row, place.side).text, place.bytes.begin);
  overlay_.selection = {place.side, {place.row, word.begin}, {place.row, word.end}};
  viewport()->update();
}

void CodeView::clearSelection() {
  overlay_.selection.reset();
  scrolledByUser_ = false;
  viewport()->update();
  Q_EMIT linePicked();
}

void CodeView::selectAll() {
  if (lines_.empty())
    return;
  const Side side =
      overlay_.selection && document_->twoSided ? overlay_.selection->side : Side::After;
  const size_t last = document_->diff.rows.size() - 1;
  overlay_.selection = {side, {}, {last, document_->line(last, side).text.size()}};
  viewport()->update();
}

std::string CodeView::selectedText() const {
  if (!overlay_.selection)
    return {};
  const Selection &selection = *overlay_.selection;
  const auto [first, last] = std::minmax(selection.anchor, selection.cursor);
  std::string text;
  for (size_t row = first.row; row <= last.row; ++row) {
    const DiffLine &line = document_->line(row, selection.side);
    const ByteRange bytes = selection.bytesIn(row, line.text.size());
    text.append(line.text, bytes.begin, bytes.end - bytes.begin);
    if (line.number != 0 && row < last.row)
      text += '\n';
  }
  return text;
}

void CodeView::copySelection() const {
  if (!overlay_.selection)
    return;
  std::string text = selectedText();
  // As in an editor, copying nothing copies the line.
  if (text.empty())
    text = document_->line(overlay_.selection->cursor.row, overlay_.selection->side).text + '\n';
  QGuiApplication::clipboard()->setText(QString::fromStdString(text));
}

} // namespace irscope::ui
