#pragma once

#include "ui/code/Document.h"

#include <QScrollBar>

namespace irscope::ui {

/// A scroll bar that shows where the hunks and the matches lie.
class MarkedScrollBar : public QScrollBar {
public:
  /// Ranges of screen lines, among `lineCount`.
  void setMarks(std::vector<RowRange> hunks, std::vector<RowRange> matches, size_t lineCount);

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  std::vector<RowRange> hunks_;
  std::vector<RowRange> matches_;
  size_t lineCount_ = 0;
};

} // namespace irscope::ui
