#include "ui/code/LinePainter.h"

#include "ui/code/Highlight.h"
#include "ui/common/PlainText.h"

#include <QLocale>
#include <QWidget>
#include <QtMath>

namespace irscope::ui {
namespace {

constexpr int textMargin = 6;

int gutterColumns(const Document &document) {
  if (document.language == Language::Plain)
    return 0;
  return std::max<int>(2, QString::number(document.lastLineNumber).size()) + 3;
}

} // namespace

CodeMetrics::CodeMetrics(const QFont &codeFont, const Document &document, int viewWidth)
    : font(codeFont), characterWidth(font.horizontalAdvance(u'0')),
      lineHeight(qCeil(font.height()) + 2),
      gutterWidth(qCeil(gutterColumns(document) * characterWidth)),
      sideWidth(document.twoSided ? (viewWidth + 1) / 2 : viewWidth) {}

size_t CodeMetrics::columns() const {
  return std::max(1, qFloor((sideWidth - gutterWidth - 2 * textMargin) / characterWidth));
}

LinePainter::LinePainter(QWidget &viewport, const Document &document, const CodeMetrics &metrics,
                         size_t firstColumn)
    : painter_(&viewport), palette_(viewport.palette()), colors_(colorsFor(palette_)),
      width_(viewport.width()), document_(document), metrics_(metrics), firstColumn_(firstColumn) {
  painter_.setLayoutDirection(Qt::LeftToRight);
}

void LinePainter::paintFold(const ScreenLine &line, int top) {
  const QRect box(0, top, width_, metrics_.lineHeight);
  painter_.fillRect(box, withAlpha(colors_.info, 22));
  painter_.setPen(colors_.info);
  painter_.drawText(box.adjusted(metrics_.gutterWidth + textMargin, 0, 0, 0), Qt::AlignVCenter,
                    "⋯ " + counted(line.foldedRows, "unchanged line", "unchanged lines"));
}

void LinePainter::paintSide(const ScreenLine &line, Side side, int top, bool selected) {
  const DiffRow &row = document_.diff.rows[line.row];
  const bool before = side == Side::Before;
  const DiffLine &text = before ? row.before : row.after;
  const int left = before || !document_.twoSided ? 0 : metrics_.sideWidth;
  const QRect box(left, top, metrics_.sideWidth, metrics_.lineHeight);
  const QRect gutter(left, top, metrics_.gutterWidth, metrics_.lineHeight);
  const bool changed = row.kind != RowKind::Same;
  const QColor tint = before ? colors_.removedLine : colors_.addedLine;

  if (left > 0)
    painter_.fillRect(left, top, 1, box.height(), colors_.rule);
  if (text.number == 0) {
    painter_.fillRect(box, colors_.shade);
    return;
  }
  painter_.fillRect(gutter, changed ? tint : colors_.shade);
  if (changed)
    painter_.fillRect(box, tint);
  if (selected)
    painter_.fillRect(box, withAlpha(palette_.color(QPalette::Highlight), 56));
  if (line.startsRow && !gutter.isEmpty()) {
    const char *sign = !changed ? "  " : before ? " −" : " +";
    painter_.setPen(!changed ? colors_.muted : before ? colors_.error : colors_.success);
    painter_.drawText(gutter.adjusted(0, 0, -2, 0), Qt::AlignRight | Qt::AlignVCenter,
                      QString::number(text.number) + sign);
  }
  const QRect textBox = box.adjusted(metrics_.gutterWidth, 0, 0, 0);
  painter_.setClipRect(textBox);
  paintText(text, before ? line.before : line.after, textBox,
            before ? colors_.removedMark : colors_.addedMark);
  painter_.setClipping(false);
}

void LinePainter::paintCurrentHunkBar(int top) {
  painter_.fillRect(0, top, 3, metrics_.lineHeight, colors_.info);
}

void LinePainter::paintText(const DiffLine &line, const Slice &slice, const QRect &box,
                            QColor markColor) {
  const std::string_view text = line.text;
  const size_t begin = characterStart(text, slice.bytes.begin + firstColumn_);
  const size_t end =
      characterStart(text, std::min(slice.bytes.end, begin + metrics_.columns() + 2));
  const auto shown = [&](size_t from, size_t to) {
    return displayText(text.substr(from, to - from), to - from);
  };
  const bool ascii =
      std::ranges::none_of(text.substr(begin, end - begin), [](char c) { return (c & 0x80) != 0; });
  const qreal origin = box.left() + textMargin + slice.indent * metrics_.characterWidth;
  const auto xOf = [&](size_t offset) {
    offset = std::clamp(offset, begin, end);
    return origin + (ascii ? (offset - begin) * metrics_.characterWidth
                           : metrics_.font.horizontalAdvance(shown(begin, offset)));
  };

  const auto firstMark = std::ranges::upper_bound(line.marks, begin, {}, &ByteRange::end);
  auto mark = firstMark;
  for (; mark != line.marks.end() && mark->begin < end; ++mark) {
    painter_.fillRect(
        QRectF(QPointF(xOf(mark->begin), box.top() + 1), QPointF(xOf(mark->end), box.bottom())),
        markColor);
  }
  const qreal baseline = box.top() + 1 + metrics_.font.ascent();
  for (const Span &span : highlight(text, {begin, end}, document_.language)) {
    painter_.setPen(span.color ? colors_.*span.color : palette_.color(QPalette::Text));
    painter_.drawText(QPointF(xOf(span.bytes.begin), baseline),
                      shown(span.bytes.begin, span.bytes.end));
  }

  const qreal unit = metrics_.characterWidth;
  if (slice.hiddenBytes > 0) {
    const QString size =
        "⋯ " + QLocale(QLocale::English)
                   .formattedDataSize(slice.hiddenBytes, 0, QLocale::DataSizeSIFormat)
                   .replace("bytes", "B");
    paintChip(
        {xOf(end) + unit / 2, qreal(box.top()), (size.size() + 1) * unit, qreal(box.height())},
        size, colors_.info);
  }
  // An unwrapped line points to the changes that are scrolled out of sight.
  if (firstColumn_ > 0 && firstMark != line.marks.begin())
    paintChip(QRectF(box.left(), box.top(), 2 * unit, box.height()), "◀", colors_.warning);
  if (mark != line.marks.end() && mark->begin < slice.bytes.end)
    paintChip(QRectF(box.right() - 2 * unit, box.top(), 2 * unit, box.height()), "▶",
              colors_.warning);
}

void LinePainter::paintChip(const QRectF &box, const QString &text, QColor color) {
  painter_.setRenderHint(QPainter::Antialiasing);
  painter_.setPen(Qt::NoPen);
  for (const QColor &layer : {palette_.color(QPalette::Base), withAlpha(color, 40)}) {
    painter_.setBrush(layer);
    painter_.drawRoundedRect(box.adjusted(0, 1, 0, -1), 3, 3);
  }
  painter_.setRenderHint(QPainter::Antialiasing, false);
  painter_.setPen(color);
  painter_.drawText(box, Qt::AlignCenter, text);
}

} // namespace irscope::ui
