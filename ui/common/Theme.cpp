#include "ui/common/Theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QSettings>

namespace irscope::ui {
namespace {

const Colors lightColors{
    .muted = 0x636c78,
    .rule = {20, 40, 70, 36},
    .shade = {20, 40, 70, 11},
    .info = 0x1a5fd0,
    .success = 0x17753a,
    .warning = 0x8f5c00,
    .error = 0xc42633,
    .addedLine = {30, 180, 80, 30},
    .addedMark = {30, 190, 80, 84},
    .removedLine = {245, 60, 70, 24},
    .removedMark = {250, 70, 80, 72},
    .operation = 0x7a35c4,
    .value = 0x174f9e,
    .type = 0x08696e,
    .attribute = 0x8a5200,
    .symbol = 0xb01f6b,
    .string = 0x35691a,
    .number = 0xa63d0c,
};

const Colors darkColors{
    .muted = 0x939dac,
    .rule = {200, 215, 240, 34},
    .shade = {200, 215, 240, 10},
    .info = 0x74b0ff,
    .success = 0x63cf84,
    .warning = 0xe6b655,
    .error = 0xff858a,
    .addedLine = {50, 200, 100, 28},
    .addedMark = {50, 200, 100, 72},
    .removedLine = {255, 80, 90, 28},
    .removedMark = {255, 80, 90, 80},
    .operation = 0xcda6ff,
    .value = 0x93c5ff,
    .type = 0x6fd6cf,
    .attribute = 0xe8c57e,
    .symbol = 0xff9ccb,
    .string = 0xaedb8c,
    .number = 0xffad7d,
};

QPalette makePalette(QColor window, QColor base, QColor button, QColor text, const Colors &colors) {
  QPalette palette(button, window);
  palette.setColor(QPalette::Base, base);
  palette.setColor(QPalette::AlternateBase, window);
  palette.setColor(QPalette::Highlight, 0x2f6fdb);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::PlaceholderText, colors.muted);
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, withAlpha(text, 100));
  }
  return palette;
}

QPalette paletteOf(Theme theme) {
  if (theme == Theme::Light)
    return makePalette(0xf3f5f8, 0xffffff, 0xf7f8fa, 0x1e242c, lightColors);
  if (theme == Theme::Dark)
    return makePalette(0x262a32, 0x1a1d23, 0x323743, 0xdce1e8, darkColors);
  // A palette that sets no role takes them all from the desktop.
  QPalette unset;
  unset.setResolveMask(0);
  return unset;
}

} // namespace

QColor Colors::of(Tone tone) const {
  switch (tone) {
  case Tone::Info:
    return info;
  case Tone::Success:
    return success;
  case Tone::Warning:
    return warning;
  case Tone::Error:
    return error;
  case Tone::Neutral:
    break;
  }
  return muted;
}

const Colors &colorsFor(const QPalette &palette) {
  return palette.color(QPalette::Base).lightness() < 128 ? darkColors : lightColors;
}

QColor withAlpha(QColor color, int alpha) {
  color.setAlpha(alpha);
  return color;
}

QFont codeFont() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setStyleHint(QFont::Monospace);
  font.setKerning(false);
  return font;
}

QFont emphasized(QFont font, qreal scale) {
  font.setBold(true);
  font.setPointSizeF(font.pointSizeF() * scale);
  return font;
}

Theme savedTheme() {
  return static_cast<Theme>(QSettings().value("theme").toInt());
}

void chooseTheme(Theme theme) {
  QApplication::setPalette(paletteOf(theme));
  QSettings().setValue("theme", static_cast<int>(theme));
}

} // namespace irscope::ui
