#pragma once

#include "core/store/Stage.h"
#include "ui/common/Theme.h"

#include <vector>

class QPainter;
class QRect;

namespace irscope::ui {

struct Badge {
  QString text;
  Tone tone;
};

/// The verdict, then the flags.
std::vector<Badge> badgesOf(const Stage &stage);

/// `func.func @entry`, or as much of that as the log shows.
QString unitOf(const Stage &stage);

/// Paints badges against the right edge of `box`, in the painter's font, and returns their width.
int paintBadges(QPainter &painter, const QRect &box, const std::vector<Badge> &badges,
                const Colors &colors);

} // namespace irscope::ui
