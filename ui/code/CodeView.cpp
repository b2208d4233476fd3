#include "ui/code/CodeView.h"

#include "ui/code/LinePainter.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QScrollBar>

namespace irscope::ui {

/// A scroll bar that shows where the hunks lie.
class HunkScrollBar : public QScrollBar {
public:
  /// Each hunk's first screen line and the one after its last, among `lineCount`.
  void setHunks(std::vector<RowRange> hunks, size_t lineCount) {
    hunks_ = std::move(hunks);
    lineCount_ = lineCount;
    update();
  }

protected:
  void paintEvent(QPaintEvent *event) override {
    QScrollBar::paintEvent(event);
    if (maximum() == 0)
      return;
    QPainter painter(this);
    const int button = width();
    const auto yOf = [&](size_t line) {
      return button + static_cast<int>((height() - 2 * button) * double(line) / lineCount_);
    };
    for (const RowRange &hunk : hunks_) {
      painter.fillRect(width() - 4, yOf(hunk.begin), 3,
                       std::max(2, yOf(hunk.end) - yOf(hunk.begin)), colorsFor(palette()).info);
    }
  }

private:
  std::vector<RowRange> hunks_;
  size_t lineCount_ = 0;
};

CodeView::CodeView(const char *name) : scrollBar_(new HunkScrollBar) {
  setObjectName(name);
  setFont(codeFont());
  setFrameShape(QFrame::NoFrame);
  setVerticalScrollBar(scrollBar_);
  // A bar that came and went would change the wrapping that decides whether it is needed.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  viewport()->setMouseTracking(true);
  setDocument(nullptr);
}

void CodeView::setDocument(SharedDocument document) {
  document_ = document ? std::move(document) : std::make_shared<const Document>();
  options_.openedRows.clear();
  selection_.reset();
  lines_.clear();
  layOutLines();
  horizontalScrollBar()->setValue(0);
  showHunk(0);
}

void CodeView::setWrapping(bool wrap) {
  wrap_ = wrap;
  layOutLines();
  showHunk(currentHunk_);
}

void CodeView::setFolding(bool fold) {
  options_.fold = fold;
  options_.openedRows.clear();
  layOutLines();
  showHunk(currentHunk_);
}

CodeMetrics CodeView::metrics() const {
  return {font(), *document_, viewport()->width()};
}

std::span<const ScreenLine> CodeView::linesOnScreen() const {
  const auto below =
      std::span(lines_).subspan(std::min<size_t>(scrollBar_->value(), lines_.size()));
  return below.first(std::min<size_t>(below.size(), scrollBar_->pageStep() + 1));
}

size_t CodeView::firstLineOf(size_t row) const {
  return std::ranges::lower_bound(lines_, row, {}, &ScreenLine::row) - lines_.begin();
}

void CodeView::layOutLines() {
  const size_t topRow = linesOnScreen().empty() ? 0 : linesOnScreen().front().row;
  options_.columns = wrap_ ? metrics().columns() : 0;
  lines_ = layOut(*document_, options_);
  std::vector<RowRange> hunks;
  for (const RowRange &hunk : document_->hunks)
    hunks.push_back({firstLineOf(hunk.begin), firstLineOf(hunk.end)});
  scrollBar_->setHunks(std::move(hunks), lines_.size());
  updateScrollBars();
  scrollBar_->setValue(firstLineOf(topRow));
  viewport()->update();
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
  showHunk(std::clamp<ptrdiff_t>(target, 0, std::ssize(hunks) - 1));
}

void CodeView::showHunk(size_t hunk) {
  currentHunk_ = hunk;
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
  const size_t column = marks.empty() ? 0 : marks.front().begin;
  const size_t columns = horizontalScrollBar()->pageStep();
  horizontalScrollBar()->setValue(column < columns * 3 / 4 ? 0 : column - columns / 3);
}

void CodeView::paintEvent(QPaintEvent * /*event*/) {
  const CodeMetrics measures = metrics();
  LinePainter painter(*viewport(), *document_, measures, horizontalScrollBar()->value());
  const auto holds = [](RowRange rows, size_t row) { return row >= rows.begin && row < rows.end; };
  int top = 0;
  for (const ScreenLine &line : linesOnScreen()) {
    const auto paintSide = [&](Side side) {
      painter.paintSide(line, side, top,
                        selection_ && selection_->side == side &&
                            holds(selection_->rows(), line.row));
    };
    if (line.foldedRows > 0) {
      painter.paintFold(line, top);
    } else {
      if (document_->twoSided)
        paintSide(Side::Before);
      paintSide(Side::After);
    }
    if (document_->hunks.size() > 1 && holds(document_->hunks[currentHunk_], line.row))
      painter.paintCurrentHunkBar(top);
    top += measures.lineHeight;
  }
}

void CodeView::resizeEvent(QResizeEvent * /*event*/) {
  if (wrap_ && options_.columns != metrics().columns())
    layOutLines();
  else
    updateScrollBars();
}

void CodeView::keyPressEvent(QKeyEvent *event) {
  if (event->matches(QKeySequence::Copy)) {
    copySelection();
  } else if (event->matches(QKeySequence::SelectAll) && !lines_.empty()) {
    selection_ = {selection_ ? selection_->side : Side::After, 0, document_->diff.rows.size() - 1};
    viewport()->update();
  } else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End) {
    scrollBar_->setValue(event->key() == Qt::Key_Home ? 0 : scrollBar_->maximum());
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

const ScreenLine *CodeView::lineAt(QPoint position) const {
  const size_t line = std::max(0, scrollBar_->value() + position.y() / metrics().lineHeight);
  return line < lines_.size() ? &lines_[line] : nullptr;
}

Side CodeView::sideAt(QPoint position) const {
  return document_->twoSided && position.x() < metrics().sideWidth ? Side::Before : Side::After;
}

bool CodeView::opensAt(QPoint position) const {
  const ScreenLine *line = lineAt(position);
  return line && (line->foldedRows > 0 ||
                  (sideAt(position) == Side::Before ? line->before : line->after).hiddenBytes > 0);
}

void CodeView::mousePressEvent(QMouseEvent *event) {
  if (event->button() != Qt::LeftButton)
    return;
  const ScreenLine *line = lineAt(event->pos());
  selection_.reset();
  if (opensAt(event->pos())) {
    options_.openedRows.insert(line->row);
    layOutLines();
  } else if (line) {
    selection_ = {sideAt(event->pos()), line->row, line->row};
  }
  viewport()->update();
}

void CodeView::mouseMoveEvent(QMouseEvent *event) {
  viewport()->setCursor(opensAt(event->pos()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
  const ScreenLine *line = lineAt(event->pos());
  if (!line || !selection_ || !event->buttons().testFlag(Qt::LeftButton))
    return;
  selection_->cursor = line->row;
  if (event->pos().y() < 0 || event->pos().y() > viewport()->height())
    scrollBar_->setValue(scrollBar_->value() + (event->pos().y() < 0 ? -1 : 1));
  viewport()->update();
}

void CodeView::copySelection() const {
  if (!selection_)
    return;
  std::string text;
  for (size_t index = selection_->rows().begin; index < selection_->rows().end; ++index) {
    const DiffRow &row = document_->diff.rows[index];
    const DiffLine &line = selection_->side == Side::Before ? row.before : row.after;
    if (line.number != 0)
      text.append(line.text).push_back('\n');
  }
  QGuiApplication::clipboard()->setText(QString::fromStdString(text));
}

} // namespace irscope::ui
