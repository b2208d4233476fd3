#pragma once

#include "actions/Status.h"

#include <QColor>
#include <QFont>
#include <QPalette>

#include <array>

namespace irscope::ui {

/// What a badge or a banner means.
enum class Tone { Neutral, Info, Success, Warning, Error };

/// Green and blue go only with the exit status 0, and amber only with 2 and 3.
constexpr Tone toneOf(Status status) {
  switch (status) {
  case Status::Done:
    return Tone::Success;
  case Status::Qualified:
    return Tone::Info;
  case Status::BadInput:
  case Status::Incomplete:
    return Tone::Warning;
  case Status::CompileFailed:
  case Status::Finding:
  case Status::Failed:
    break;
  }
  return Tone::Error;
}

/// The colours that a palette has no role for. Tints are translucent, to suit any background.
struct Colors {
  QColor muted, rule, shade;
  QColor info, success, warning, error;
  QColor addedLine, addedMark, removedLine, removedMark;
  QColor operation, value, type, attribute, symbol, string, number;

  QColor found, foundCurrent;
  /// For things that differ in kind and not in worth, such as dialects.
  std::array<QColor, 8> series;

  QColor of(Tone tone) const;
};

/// The light or the dark set, by the palette's background.
const Colors &colorsFor(const QPalette &palette);

/// Stands for Colors::muted in the palette, so that a label follows the theme. Qt has no role for
/// that, and the window no use for this one.
inline constexpr QPalette::ColorRole mutedRole = QPalette::LinkVisited;

QColor withAlpha(QColor color, int alpha);

QFont codeFont();
QFont scaled(QFont font, qreal scale);
QFont emphasized(QFont font, qreal scale = 1);

/// System is whichever of the two is nearer to the desktop's colours.
enum class Theme { System, Light, Dark };

/// The theme that the user last chose.
Theme savedTheme();
/// Applies a theme to the whole application, and saves the choice.
void chooseTheme(Theme theme);

} // namespace irscope::ui
