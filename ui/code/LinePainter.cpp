#include "ui/code/LinePainter.h"

#include "ui/code/Highlight.h"
#include "ui/common/PlainText.h"

#include <QLocale>
#include <QWidget>
#include <QtMath>

#include <span>

namespace irscope::ui {
namespace {

constexpr int textMargin = 6;
constexpr size_t blameColumns = 26;

} // namespace

CodeMetrics::CodeMetrics(const QFont &font, const Document &document, bool unified, bool blame,
                         int viewWidth)
    : sideBySide(document.twoSided && !unified),
      digits(std::max<int>(2, std::to_string(document.lastLineNumber).size())) {
  const QFontMetricsF measures(font);
  cellWidth = measures.horizontalAdvance(u'0');
  lineHeight = qCeil(measures.height()) + 2;
  baseline = qRound(measures.ascent()) + 1;
  const int numbers = document.twoSided && unified ? 2 : 1;
  gutterWidth = document.language == Language::Plain && !document.isSource
                    ? 0
                    : qCeil((numbers * (digits + 1) + 2.3) * cellWidth);
  blameWidth = blame ? qCeil(blameColumns * cellWidth) + 2 * textMargin : 0;
  sideWidth = (viewWidth - blameWidth + 1) / (sideBySide ? 2 : 1);
}

size_t CodeMetrics::columns() const {
  return std::max(1, qFloor((sideWidth - gutterWidth - 2 * textMargin) / cellWidth));
}

int CodeMetrics::leftOf(Side side) const {
  return sideBySide && side == Side::Before ? 0 : blameLeft() + blameWidth;
}

int CodeMetrics::textLeftOf(Side side) const {
  return leftOf(side) + gutterWidth + textMargin;
}

ByteRange CodeMetrics::bytesInSight(std::string_view text, const Slice &slice,
                                    size_t firstColumn) const {
  const size_t begin = characterStart(text, slice.bytes.begin + firstColumn);
  const size_t end = characterStart(text, std::min(slice.bytes.end, begin + columns()));
  return {begin, std::max(begin, end)};
}

LinePainter::LinePainter(QWidget &viewport, const Scene &scene)
    : painter_(&viewport), grid_(painter_, scene.metrics.cellWidth), palette_(viewport.palette()),
      colors_(colorsFor(palette_)), width_(viewport.width()), scene_(scene),
      metrics_(scene.metrics) {
  painter_.setLayoutDirection(Qt::LeftToRight);
}

LinePainter::~LinePainter() {
  grid_.draw();
}

void LinePainter::write(qreal left, std::string_view text, const QColor &color) {
  grid_.add({left, qreal(top_ + metrics_.baseline)}, text, color);
}

void LinePainter::paintLine(const ScreenLine &line, bool inCurrentHunk) {
  if (line.kind == ScreenLine::Kind::Fold) {
    paintFold(line);
  } else if (line.kind == ScreenLine::Kind::Note) {
    paintNote(line);
  } else {
    for (const Side side : {Side::Before, Side::After})
      if (line.shows(side))
        paintSide(line, side);
    if (scene_.overlay.blame)
      paintBlame(line);
    if (metrics_.sideBySide)
      painter_.fillRect(boxOf(metrics_.sideWidth, 1), colors_.rule);
    if (inCurrentHunk)
      painter_.fillRect(boxOf(metrics_.leftOf(Side::Before), 2), colors_.info);
  }
  top_ += metrics_.lineHeight;
}

void LinePainter::paintFold(const ScreenLine &line) {
  lastBlamed_ = -1;
  painter_.fillRect(boxOf(0, width_), withAlpha(colors_.info, 18));
  const auto rows = std::span(scene_.document.diff.rows).subspan(line.row, line.foldedRows);
  const QString what = std::ranges::all_of(rows, &DiffRow::isLocationTable)
                           ? counted(rows.size(), "line of locations", "lines of locations")
                           : counted(rows.size(), "unchanged line", "unchanged lines");
  write(metrics_.textLeftOf(Side::Before), "⋯ " + what.toStdString(), colors_.info);
}

void LinePainter::paintNote(const ScreenLine &line) {
  const Note &note = *scene_.note;
  const int left = metrics_.leftOf(note.side);
  const QColor color = colors_.of(note.tone);
  painter_.fillRect(boxOf(left, metrics_.sideWidth), withAlpha(color, 18));
  painter_.fillRect(boxOf(left, 3), color);
  const auto [begin, end] = metrics_.bytesInSight(note.text, line.after, 0);
  write(metrics_.textLeftOf(note.side) + line.after.indent * metrics_.cellWidth,
        std::string_view(note.text).substr(begin, end - begin), color);
}

void LinePainter::paintBlame(const ScreenLine &line) {
  const BlameColumn &blame = *scene_.overlay.blame;
  const int stage = line.shows(Side::After) ? blame.stageOf(line.row) : -1;
  const bool startsRun = std::exchange(lastBlamed_, stage) != stage;
  if (stage < 0)
    return;
  // Neighbouring stages get different colours.
  const size_t rank = std::distance(blame.passes.begin(), blame.passes.find(stage));
  const QColor color = colors_.series[rank % colors_.series.size()];
  const int left = metrics_.blameLeft();
  const int gap = startsRun ? 1 : 0;
  painter_.fillRect(boxOf(left, metrics_.blameWidth).adjusted(0, gap, 0, 0), withAlpha(color, 40));
  painter_.fillRect(boxOf(left + metrics_.blameWidth - 3, 3).adjusted(0, gap, 0, 0), color);
  if (!startsRun)
    return;
  const std::string number = fmt::format("{} ", stage);
  const std::string &pass = blame.passes.at(stage);
  const size_t room = blameColumns - number.size();
  write(left + textMargin, number, colors_.muted);
  write(left + textMargin + number.size() * metrics_.cellWidth,
        pass.size() <= room ? pass : pass.substr(0, characterStart(pass, room - 1)) + "…",
        palette_.color(QPalette::Text));
}

void LinePainter::paintSide(const ScreenLine &line, Side side) {
  const DiffRow &row = scene_.document.diff.rows[line.row];
  const bool before = side == Side::Before;
  const int number = scene_.document.line(line.row, side).number;
  const int left = metrics_.leftOf(side);
  const QRect box = boxOf(left, metrics_.sideWidth);
  if (number == 0) {
    painter_.fillRect(box, colors_.shade);
    return;
  }

  const bool changed = row.kind != RowKind::Same;
  const QColor tint = before ? colors_.removedLine : colors_.addedLine;
  painter_.fillRect(boxOf(left, metrics_.gutterWidth), changed ? tint : colors_.shade);
  if (changed)
    painter_.fillRect(box, tint);
  const auto &selection = scene_.overlay.selection;
  const bool picked = selection && selection->cursor.row == line.row && metrics_.gutterWidth > 0;
  // A unified view shows an unchanged row only once.
  const auto isMeant = [&](Side meant) {
    return meant == side || (!changed && !metrics_.sideBySide);
  };
  const auto lit = std::ranges::equal_range(scene_.overlay.litLines, line.row, {}, &Place::row);
  if (scene_.note && scene_.note->row == line.row && isMeant(scene_.note->side)) {
    painter_.fillRect(box, withAlpha(colors_.of(scene_.note->tone), 36));
    painter_.fillRect(boxOf(left, 3), colors_.of(scene_.note->tone));
  } else if (std::ranges::any_of(lit, isMeant, &Place::side)) {
    painter_.fillRect(box, withAlpha(colors_.info, 44));
    painter_.fillRect(boxOf(left + metrics_.gutterWidth - 1, 3), colors_.info);
  } else if (picked) {
    painter_.fillRect(box, withAlpha(colors_.info, 24));
  }

  if (line.startsRow && metrics_.gutterWidth > 0) {
    const auto column = [&](int shown) {
      return fmt::format("{:>{}}", shown == 0 ? "" : std::to_string(shown), metrics_.digits + 1);
    };
    std::string gutter = column(number);
    if (scene_.document.twoSided && !metrics_.sideBySide)
      gutter = before ? gutter + column(0) : column(changed ? 0 : row.before.number) + gutter;
    const QColor still = picked ? palette_.color(QPalette::Text) : colors_.muted;
    if (changed)
      write(left, gutter + (before ? " -" : " +"), before ? colors_.error : colors_.success);
    else
      write(left, gutter, still);
  }
  paintText(line, side);
}

void LinePainter::paintText(const ScreenLine &line, Side side) {
  const DiffLine &content = scene_.document.line(line.row, side);
  const std::string_view text = content.text;
  const Slice &slice = line.slice(side);
  const ByteRange seen = metrics_.bytesInSight(text, slice, scene_.firstColumn);
  const qreal origin = metrics_.textLeftOf(side) + slice.indent * metrics_.cellWidth;
  const auto xOf = [&](size_t offset) {
    const size_t bytes = std::clamp(offset, seen.begin, seen.end) - seen.begin;
    return origin + cellsIn(text.substr(seen.begin, bytes)) * metrics_.cellWidth;
  };
  const auto fill = [&](ByteRange bytes, const QColor &color, int inset) {
    if (bytes.begin < seen.end && bytes.end > seen.begin)
      painter_.fillRect(QRectF(QPointF(xOf(bytes.begin), top_ + inset),
                               QPointF(xOf(bytes.end), top_ + metrics_.lineHeight - inset)),
                        color);
  };

  const auto firstMark = std::ranges::upper_bound(content.marks, seen.begin, {}, &ByteRange::end);
  auto mark = firstMark;
  for (; mark != content.marks.end() && mark->begin < seen.end; ++mark)
    fill(*mark, side == Side::Before ? colors_.removedMark : colors_.addedMark, 1);
  const Overlay &overlay = scene_.overlay;
  for (const Place &match : std::ranges::equal_range(overlay.matches, line.row, {}, &Place::row))
    if (match.side == side)
      fill(match.bytes, match == overlay.currentMatch ? colors_.foundCurrent : colors_.found, 1);
  if (overlay.selection && overlay.selection->side == side)
    fill(overlay.selection->bytesIn(line.row, text.size()), withAlpha(colors_.info, 70), 0);

  for (const Span &span : highlight(text, seen, scene_.document.language))
    write(xOf(span.bytes.begin), text.substr(span.bytes.begin, span.bytes.end - span.bytes.begin),
          span.color ? colors_.*span.color : palette_.color(QPalette::Text));

  if (slice.hiddenBytes > 0)
    paintElision(xOf(seen.end), slice.hiddenBytes);
  // An unwrapped line points to the changes that are scrolled out of sight.
  if (scene_.firstColumn > 0 && firstMark != content.marks.begin())
    painter_.fillRect(boxOf(metrics_.textLeftOf(side) - textMargin, 3), colors_.warning);
  if (mark != content.marks.end() && mark->begin < slice.bytes.end)
    painter_.fillRect(boxOf(metrics_.leftOf(side) + metrics_.sideWidth - 4, 3), colors_.warning);
}

void LinePainter::paintElision(qreal left, size_t hiddenBytes) {
  const std::string size = "⋯ " + QLocale(QLocale::English)
                                      .formattedDataSize(hiddenBytes, 0, QLocale::DataSizeSIFormat)
                                      .replace("bytes", "B")
                                      .toStdString();
  const qreal cell = metrics_.cellWidth;
  painter_.setRenderHint(QPainter::Antialiasing);
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(withAlpha(colors_.info, 36));
  painter_.drawRoundedRect(
      QRectF(left + cell / 2, top_ + 1, (cellsIn(size) + 1) * cell, metrics_.lineHeight - 2), 3, 3);
  painter_.setRenderHint(QPainter::Antialiasing, false);
  write(left + cell, size, colors_.info);
}

} // namespace irscope::ui
