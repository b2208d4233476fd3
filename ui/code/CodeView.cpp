#include "ui/code/CodeView.h"

#include "ui/code/LinePainter.h"
#include "ui/code/MarkedScrollBar.h"

namespace irscope::ui {

CodeView::CodeView(const char *name) : scrollBar_(new MarkedScrollBar) {
  setObjectName(name);
  setFont(codeFont());
  setFrameShape(QFrame::NoFrame);
  setVerticalScrollBar(scrollBar_);
  // A bar that came and went would change the wrapping that decides whether it is needed.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  viewport()->setMouseTracking(true);
  connect(scrollBar_, &QScrollBar::actionTriggered, this, [this] { scrolledByUser_ = true; });
  setDocument(nullptr);
}

void CodeView::setDocument(SharedDocument document, const std::optional<Anchor> &anchor,
                           std::optional<Note> note) {
  document_ = document ? std::move(document) : std::make_shared<const Document>();
  options_.openedRows.clear();
  options_.keptRows.clear();
  options_.note = std::move(note);
  if (anchor)
    options_.keptRows.push_back(withContext({anchor->row, anchor->row + 1}));
  if (options_.note)
    options_.keptRows.push_back(withContext({options_.note->row, options_.note->row + 1}));
  overlay_ = {.blame = overlay_.blame ? std::optional(BlameColumn()) : std::nullopt};
  dragging_ = false;
  layOutLines();
  scrollBar_->setValue(0);
  horizontalScrollBar()->setValue(0);
  showHunk(0);

  if (anchor) {
    scrollBar_->setValue(static_cast<int>(firstLineOf(anchor->row)) -
                         std::clamp(anchor->linesAbove, 0, scrollBar_->pageStep() - 1));
    scrolledByUser_ = anchor->hold == Anchor::Hold::Scrolled;
    if (anchor->hold == Anchor::Hold::Picked)
      pick({anchor->row, anchor->side});
  } else if (options_.note) {
    scrollBar_->setValue(static_cast<int>(firstLineOf(options_.note->row)) -
                         scrollBar_->pageStep() / 3);
    pick({options_.note->row, options_.note->side});
    pickedForNote_ = true;
  }
  Q_EMIT documentChanged();
}

std::optional<Anchor> CodeView::anchor() const {
  const auto screen = linesOnScreen();
  if (screen.empty())
    return std::nullopt;
  const auto anchorAt = [&](size_t row, Anchor::Hold hold) {
    return Anchor{document_, row, static_cast<int>(firstLineOf(row)) - scrollBar_->value(), hold};
  };
  const RowRange rows{screen.front().row, screen.back().row + 1};
  if (overlay_.selection && rows.holds(overlay_.selection->cursor.row))
    return anchorAt(overlay_.selection->cursor.row,
                    pickedForNote_ ? Anchor::Hold::Loose : Anchor::Hold::Picked);
  if (scrollBar_->value() == 0 && document_->hunks.empty())
    return std::nullopt;
  const Anchor::Hold hold = scrolledByUser_ ? Anchor::Hold::Scrolled : Anchor::Hold::Loose;
  if (!scrolledByUser_ && !document_->hunks.empty())
    return anchorAt(document_->hunks[currentHunk_].begin, hold);
  return anchorAt(screen[screen.size() / 4].row, hold);
}

void CodeView::setWrapping(bool wrap) {
  wrap_ = wrap;
  reflow();
}

void CodeView::setFolding(bool fold) {
  options_.fold = fold;
  options_.openedRows.clear();
  options_.keptRows.clear();
  if (options_.note)
    options_.keptRows.push_back(withContext({options_.note->row, options_.note->row + 1}));
  reflow();
}

void CodeView::setUnified(bool unified) {
  unified_ = unified;
  reflow();
}

void CodeView::setBlame(std::optional<BlameColumn> blame) {
  const bool changesWidth = blame.has_value() != overlay_.blame.has_value();
  overlay_.blame = std::move(blame);
  if (changesWidth)
    reflow();
  viewport()->update();
}

void CodeView::setMatches(std::vector<Place> matches) {
  overlay_.matches = std::move(matches);
  overlay_.currentMatch.reset();
  markScrollBar();
  viewport()->update();
}

void CodeView::lightLines(const std::vector<int> &numbers, Side side, bool scrolls) {
  const std::set<int> wanted(numbers.begin(), numbers.end());
  std::vector<Place> &lit = overlay_.litLines;
  lit.clear();
  bool isFolded = false;
  for (size_t row = 0; row < document_->diff.rows.size() && !wanted.empty(); ++row)
    if (const int number = document_->line(row, side).number;
        number != 0 && wanted.contains(number)) {
      lit.push_back({row, side});
      if (lines_[firstLineOf(row)].kind == ScreenLine::Kind::Fold) {
        options_.keptRows.push_back({row, row + 1});
        isFolded = true;
      }
    }
  if (isFolded)
    reflow();
  const int page = scrollBar_->pageStep();
  if (const int first = lit.empty() ? 0 : static_cast<int>(firstLineOf(lit.front().row));
      scrolls && !lit.empty() &&
      (first < scrollBar_->value() || first >= scrollBar_->value() + page))
    scrollBar_->setValue(first - page / 3);
  markScrollBar();
  viewport()->update();
}

std::optional<Place> CodeView::pickedLine() const {
  if (!overlay_.selection)
    return std::nullopt;
  Place place{overlay_.selection->anchor.row, overlay_.selection->side};
  if (document_->line(place.row, place.side).number == 0)
    place.side = place.side == Side::After ? Side::Before : Side::After;
  return place;
}

CodeMetrics CodeView::metrics() const {
  // Two narrower sides would be all wrapping.
  constexpr size_t fewestColumnsOfASide = 44;
  const auto measure = [this](bool unified) {
    return CodeMetrics(font(), *document_, unified, overlay_.blame.has_value(),
                       viewport()->width());
  };
  const CodeMetrics chosen = measure(unified_);
  return chosen.columns() < fewestColumnsOfASide ? measure(true) : chosen;
}

std::span<const ScreenLine> CodeView::linesOnScreen() const {
  const auto below =
      std::span(lines_).subspan(std::min<size_t>(scrollBar_->value(), lines_.size()));
  return below.first(std::min<size_t>(below.size(), scrollBar_->pageStep() + 1));
}

size_t CodeView::firstLineOf(size_t row) const {
  const auto line = std::ranges::lower_bound(lines_, row, {}, &ScreenLine::row);
  const bool folded = line != lines_.begin() && line[-1].row + line[-1].foldedRows > row;
  return line - lines_.begin() - (folded ? 1 : 0);
}

void CodeView::reflow() {
  const std::optional<Anchor> kept = anchor();
  layOutLines();
  if (!kept)
    return;
  scrollBar_->setValue(static_cast<int>(firstLineOf(kept->row)) - kept->linesAbove);
  if (kept->hold == Anchor::Hold::Loose && !options_.note)
    showHunk(currentHunk_);
}

void CodeView::layOutLines() {
  options_.unified = !metrics().sideBySide;
  options_.columns = wrap_ ? metrics().columns() : 0;
  lines_ = layOut(*document_, options_);
  markScrollBar();
  updateScrollBars();
  viewport()->update();
}

void CodeView::markScrollBar() {
  std::vector<RowRange> hunks;
  hunks.reserve(document_->hunks.size());
  for (const RowRange &hunk : document_->hunks)
    hunks.push_back({firstLineOf(hunk.begin), firstLineOf(hunk.end)});
  std::vector<RowRange> matches;
  matches.reserve(overlay_.matches.size());
  for (const Place &match : overlay_.matches.empty() ? overlay_.litLines : overlay_.matches)
    matches.push_back({firstLineOf(match.row), firstLineOf(match.row) + 1});
  scrollBar_->setMarks(std::move(hunks), std::move(matches), lines_.size());
}

void CodeView::updateScrollBars() {
  const auto fit = [](QScrollBar *bar, size_t total, size_t page) {
    bar->setPageStep(page);
    bar->setRange(0, std::min<size_t>(total - std::min(total, page), INT_MAX));
  };
  const CodeMetrics measures = metrics();
  fit(scrollBar_, lines_.size(), std::max(1, viewport()->height() / measures.lineHeight));
  fit(horizontalScrollBar(), wrap_ ? 0 : document_->longestLineBytes, measures.columns());
  horizontalScrollBar()->setSingleStep(4);
}

void CodeView::stepHunk(int direction) {
  const std::vector<RowRange> &hunks = document_->hunks;
  if (hunks.empty())
    return;
  const auto screen = linesOnScreen();
  const RowRange &current = hunks[currentHunk_];
  ptrdiff_t target = static_cast<ptrdiff_t>(currentHunk_) + direction;
  if (current.end <= screen.front().row || current.begin > screen.back().row) {
    target = std::ranges::lower_bound(hunks, screen.front().row, {}, &RowRange::begin) -
             hunks.begin() - (direction < 0 ? 1 : 0);
  }
  clearSelection();
  showHunk(std::clamp<ptrdiff_t>(target, 0, std::ssize(hunks) - 1));
}

void CodeView::showHunk(size_t hunk) {
  currentHunk_ = hunk;
  scrolledByUser_ = false;
  Q_EMIT currentHunkChanged();
  viewport()->update();
  if (document_->hunks.empty())
    return;
  const RowRange rows = document_->hunks[hunk];
  const int first = firstLineOf(rows.begin);
  const int last = firstLineOf(rows.end);
  const int page = scrollBar_->pageStep();
  if (first < scrollBar_->value() || last > scrollBar_->value() + page) {
    // A hunk near the start is shown together with the start.
    scrollBar_->setValue(first <= page / 2 ? 0 : first - page / 4);
  }

  const DiffRow &row = document_->diff.rows[rows.begin];
  const auto &marks = row.after.marks.empty() ? row.before.marks : row.after.marks;
  scrollToColumn(marks.empty() ? 0 : marks.front().begin);
}

void CodeView::scrollToColumn(size_t column) {
  const size_t columns = horizontalScrollBar()->pageStep();
  horizontalScrollBar()->setValue(column < columns * 3 / 4 ? 0 : column - columns / 3);
}

std::optional<size_t> CodeView::lineShowing(const Place &place) const {
  for (size_t line = firstLineOf(place.row); line < lines_.size() && lines_[line].row == place.row;
       ++line) {
    const ByteRange bytes = lines_[line].slice(place.side).bytes;
    if (lines_[line].shows(place.side) && place.bytes.begin >= bytes.begin &&
        place.bytes.begin < bytes.end)
      return line;
  }
  return std::nullopt;
}

void CodeView::pick(const Place &place) {
  const Caret caret{place.row, place.bytes.begin};
  overlay_.selection = {place.side, caret, caret};
  pickedForNote_ = false;
  viewport()->update();
  Q_EMIT linePicked();
}

void CodeView::reveal(const Place &place) {
  if (!lineShowing(place)) {
    options_.keptRows.push_back(withContext({place.row, place.row + 1}));
    if (place.bytes.begin > 0)
      options_.openedRows.insert(place.row);
    layOutLines();
  }
  const int line = lineShowing(place).value_or(firstLineOf(place.row));
  if (line < scrollBar_->value() || line >= scrollBar_->value() + scrollBar_->pageStep())
    scrollBar_->setValue(line - scrollBar_->pageStep() / 3);
  scrollToColumn(place.bytes.begin);
  overlay_.currentMatch = place;
  pick(place);
}

std::optional<QPoint> CodeView::positionOf(const Place &place) const {
  const std::optional<size_t> line = lineShowing(place);
  const int linesAbove = static_cast<int>(line.value_or(0)) - scrollBar_->value();
  if (!line || linesAbove < 0 || linesAbove >= scrollBar_->pageStep())
    return std::nullopt;
  const CodeMetrics measures = metrics();
  const std::string_view text = document_->line(place.row, place.side).text;
  const Slice &slice = lines_[*line].slice(place.side);
  const ByteRange seen = measures.bytesInSight(text, slice, horizontalScrollBar()->value());
  if (place.bytes.begin < seen.begin || place.bytes.begin >= seen.end)
    return std::nullopt;
  const size_t cell =
      slice.indent + cellsIn(text.substr(seen.begin, place.bytes.begin - seen.begin));
  return QPoint(measures.textLeftOf(place.side) + (cell + 0.5) * measures.cellWidth,
                (linesAbove + 0.5) * measures.lineHeight);
}

void CodeView::paintEvent(QPaintEvent * /*event*/) {
  const LinePainter::Scene scene{*document_, overlay_, options_.note, metrics(),
                                 static_cast<size_t>(horizontalScrollBar()->value())};
  LinePainter painter(*viewport(), scene);
  const std::vector<RowRange> &hunks = document_->hunks;
  for (const ScreenLine &line : linesOnScreen())
    painter.paintLine(line, hunks.size() > 1 && hunks[currentHunk_].holds(line.row));
}

void CodeView::changeEvent(QEvent *event) {
  QAbstractScrollArea::changeEvent(event);
  if (event->type() == QEvent::FontChange && document_)
    reflow();
}

void CodeView::resizeEvent(QResizeEvent * /*event*/) {
  if (options_.unified == metrics().sideBySide ||
      (wrap_ && options_.columns != metrics().columns()))
    reflow();
  else
    updateScrollBars();
}

} // namespace irscope::ui
