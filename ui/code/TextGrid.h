#pragma once

#include <QColor>
#include <QList>
#include <QPointF>
#include <QRawFont>

#include <map>
#include <string_view>

class QPainter;

namespace irscope::ui {

// Code is set in cells, as in a terminal: one to a character, or two to an East Asian one.

size_t cellsIn(std::string_view text);
/// The byte at which the character in this cell starts; the text's size past its end.
size_t byteAtCell(std::string_view text, size_t cell);

/// Gathers a screenful of text and draws it one colour at a time. Shaping each token apart would
/// take most of a frame.
class TextGrid {
public:
  /// `painter` has the font, and must outlive the grid.
  TextGrid(QPainter &painter, qreal cellWidth);

  /// `origin` is on the baseline.
  void add(QPointF origin, std::string_view text, const QColor &color);
  void draw();

private:
  struct Run {
    QList<quint32> glyphs;
    QList<QPointF> positions;
  };

  QPainter &painter_;
  qreal cellWidth_;
  QRawFont font_;
  /// By ASCII code.
  QList<quint32> glyphs_;
  std::map<QRgb, Run> runs_;
};

} // namespace irscope::ui
