#include "ui/code/TextGrid.h"

#include "ui/common/PlainText.h"

#include <QGlyphRun>
#include <QPainter>

namespace irscope::ui {
namespace {

/// A stray byte is a character of its own.
std::string_view takeCharacter(std::string_view &text) {
  size_t size = 1;
  if ((text[0] & 0xC0) == 0xC0)
    while (size < std::min<size_t>(text.size(), 4) && (text[size] & 0xC0) == 0x80)
      ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

size_t cellsOf(std::string_view character) {
  // From U+3000 on.
  return character.size() > 2 && static_cast<unsigned char>(character[0]) >= 0xE3 ? 2 : 1;
}

} // namespace

size_t cellsIn(std::string_view text) {
  size_t cells = 0;
  while (!text.empty())
    cells += cellsOf(takeCharacter(text));
  return cells;
}

size_t byteAtCell(std::string_view text, size_t cell) {
  size_t cells = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t offset = text.size() - rest.size();
    cells += cellsOf(takeCharacter(rest));
    if (cells > cell)
      return offset;
  }
  return text.size();
}

TextGrid::TextGrid(QPainter &painter, qreal cellWidth)
    : painter_(painter), cellWidth_(cellWidth), font_(QRawFont::fromFont(painter.font())) {
  QString ascii;
  for (char c = 0; c <= '~'; ++c)
    ascii += QChar(std::max(c, ' '));
  glyphs_ = font_.glyphIndexesForString(ascii);
}

void TextGrid::add(QPointF origin, std::string_view text, const QColor &color) {
  Run &run = runs_[color.rgba()];
  while (!text.empty()) {
    const std::string_view character = takeCharacter(text);
    const unsigned char code = character[0];
    if (code > ' ' && code < glyphs_.size()) {
      run.glyphs.push_back(glyphs_[code]);
      run.positions.push_back(origin);
    } else if (code != ' ') {
      painter_.setPen(color);
      painter_.drawText(origin, displayText(character));
    }
    origin.rx() += cellsOf(character) * cellWidth_;
  }
}

void TextGrid::draw() {
  for (const auto &[color, run] : runs_) {
    QGlyphRun glyphs;
    glyphs.setRawFont(font_);
    glyphs.setGlyphIndexes(run.glyphs);
    glyphs.setPositions(run.positions);
    painter_.setPen(QColor::fromRgba(color));
    painter_.drawGlyphRun({}, glyphs);
  }
  runs_.clear();
}

} // namespace irscope::ui
