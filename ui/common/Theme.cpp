#include "ui/common/Theme.h"

#include "ui/common/Settings.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QToolTip>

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
    .found = {255, 200, 0, 90},
    .foundCurrent = {255, 150, 0, 150},
    .series = {0x5b8fe0, 0x4db6a6, 0xe3a64a, 0xa583db, 0x7fb85c, 0xdd82ac, 0x5cb8dc, 0xb8977a},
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
    .found = {240, 190, 40, 64},
    .foundCurrent = {255, 160, 20, 120},
    .series = {0x4f80cc, 0x3d9f92, 0xc9913c, 0x9270c8, 0x6ba04c, 0xc46d96, 0x48a1c4, 0xa08266},
};

QPalette makePalette(QColor window, QColor base, QColor button, QColor text, const Colors &colors) {
  QPalette palette(button, window);
  palette.setColor(QPalette::Base, base);
  palette.setColor(QPalette::AlternateBase, window);
  palette.setColor(QPalette::Highlight, 0x2f6fdb);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::ToolTipBase, button);
  palette.setColor(QPalette::ToolTipText, text);
  palette.setColor(mutedRole, colors.muted);
  palette.setColor(QPalette::PlaceholderText, withAlpha(colors.muted, 160));
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, withAlpha(text, 100));
  }
  return palette;
}

QPalette paletteOf(Theme theme) {
  // Read before any theme has replaced the desktop's palette.
  static const bool desktopIsDark = &colorsFor(QApplication::palette()) == &darkColors;
  if (theme == Theme::Dark || (theme == Theme::System && desktopIsDark))
    return makePalette(0x23272e, 0x1a1d23, 0x2f343e, 0xdce1e8, darkColors);
  return makePalette(0xf3f5f8, 0xffffff, 0xfbfcfd, 0x1e242c, lightColors);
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

QFont scaled(QFont font, qreal scale) {
  font.setPointSizeF(font.pointSizeF() * scale);
  return font;
}

QFont emphasized(QFont font, qreal scale) {
  font.setBold(true);
  return scaled(font, scale);
}

Theme savedTheme() {
  return static_cast<Theme>(savedSetting("theme").toInt());
}

void chooseTheme(Theme theme) {
  QApplication::setPalette(paletteOf(theme));
  QToolTip::setPalette(QApplication::palette());
  saveSetting("theme", static_cast<int>(theme));
}

} // namespace irscope::ui
