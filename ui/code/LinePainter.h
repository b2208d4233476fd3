#pragma once

#include "core/analysis/StageText.h"
#include "ui/code/Layout.h"
#include "ui/common/Theme.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QPalette>

namespace irscope::ui {

/// The measures of a CodeView, in pixels.
struct CodeMetrics {
  CodeMetrics(const QFont &font, const Document &document, int viewWidth);

  /// The whole characters that fit in a side.
  size_t columns() const;

  QFontMetricsF font;
  qreal characterWidth;
  int lineHeight;
  int gutterWidth;
  int sideWidth;
};

/// Paints the screen lines of a document, for the length of one paint event.
class LinePainter {
public:
  /// Unwrapped lines are scrolled left by `firstColumn`.
  LinePainter(QWidget &viewport, const Document &document, const CodeMetrics &metrics,
              size_t firstColumn);

  void paintFold(const ScreenLine &line, int top);
  void paintSide(const ScreenLine &line, Side side, int top, bool selected);
  void paintCurrentHunkBar(int top);

private:
  void paintText(const DiffLine &line, const Slice &slice, const QRect &box, QColor markColor);
  void paintChip(const QRectF &box, const QString &text, QColor color);

  QPainter painter_;
  const QPalette palette_;
  const Colors &colors_;
  const int width_;
  const Document &document_;
  const CodeMetrics &metrics_;
  const size_t firstColumn_;
};

} // namespace irscope::ui
