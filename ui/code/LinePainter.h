#pragma once

#include "ui/code/Layout.h"
#include "ui/code/Overlay.h"
#include "ui/code/TextGrid.h"
#include "ui/common/Theme.h"

#include <QPainter>
#include <QPalette>

namespace irscope::ui {

/// The measures of a CodeView, in pixels. From the left: the side before, where there are two; the
/// blame; the side after. A side is a gutter and then text.
struct CodeMetrics {
  CodeMetrics(const QFont &font, const Document &document, bool unified, bool blame, int viewWidth);

  /// The whole characters that fit in a side.
  size_t columns() const;
  int leftOf(Side side) const;
  int textLeftOf(Side side) const;
  int blameLeft() const { return sideBySide ? sideWidth : 0; }
  /// The bytes of a slice that are in sight when unwrapped lines are scrolled by `firstColumn`.
  ByteRange bytesInSight(std::string_view text, const Slice &slice, size_t firstColumn) const;

  bool sideBySide;
  qreal cellWidth;
  int lineHeight;
  int baseline;
  /// Of a line number.
  int digits;
  int gutterWidth;
  int blameWidth;
  int sideWidth;
};

/// Paints the screen lines of a document, for the length of one paint event.
class LinePainter {
public:
  struct Scene {
    const Document &document;
    const Overlay &overlay;
    const std::optional<Note> &note;
    CodeMetrics metrics;
    size_t firstColumn;
  };

  LinePainter(QWidget &viewport, const Scene &scene);
  ~LinePainter();

  /// Lines are painted from the top down.
  void paintLine(const ScreenLine &line, bool inCurrentHunk);

private:
  QRect boxOf(int left, int width) const { return {left, top_, width, metrics_.lineHeight}; }
  void write(qreal left, std::string_view text, const QColor &color);
  void paintFold(const ScreenLine &line);
  void paintNote(const ScreenLine &line);
  void paintBlame(const ScreenLine &line);
  void paintSide(const ScreenLine &line, Side side);
  void paintText(const ScreenLine &line, Side side);
  void paintElision(qreal left, size_t hiddenBytes);

  QPainter painter_;
  TextGrid grid_;
  const QPalette palette_;
  const Colors &colors_;
  const int width_;
  const Scene &scene_;
  const CodeMetrics &metrics_;
  int top_ = 0;
  /// A run of lines from one stage is labelled once.
  int lastBlamed_ = -1;
};

} // namespace irscope::ui
