#include "ui/code/MarkedScrollBar.h"

#include "ui/common/Theme.h"

#include <QPainter>

namespace irscope::ui {

void MarkedScrollBar::setMarks(std::vector<RowRange> hunks, std::vector<RowRange> matches,
                               size_t lineCount) {
  hunks_ = std::move(hunks);
  matches_ = std::move(matches);
  lineCount_ = lineCount;
  update();
}

void MarkedScrollBar::paintEvent(QPaintEvent *event) {
  QScrollBar::paintEvent(event);
  if (maximum() == 0)
    return;
  QPainter painter(this);
  const int button = width();
  const auto yOf = [&](size_t line) {
    return button + static_cast<int>((height() - 2 * button) * double(line) / lineCount_);
  };
  const auto paint = [&](const std::vector<RowRange> &marks, int left, const QColor &color) {
    int covered = 0;
    for (const RowRange &mark : marks) {
      const int top = yOf(mark.begin);
      const int bottom = std::max(top + 2, yOf(mark.end));
      if (std::exchange(covered, bottom) != bottom)
        painter.fillRect(left, top, 3, bottom - top, color);
    }
  };
  paint(hunks_, width() - 4, colorsFor(palette()).info);
  paint(matches_, 1, colorsFor(palette()).warning);
}

} // namespace irscope::ui
