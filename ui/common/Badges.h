#pragma once

#include "ui/common/Theme.h"

#include <vector>

class QPainter;
class QRect;

namespace irscope::ui {

struct Badge {
  QString text;
  Tone tone;
};

/// Paints badges against the right edge of `box`, in the painter's font, and returns their width.
int paintBadges(QPainter &painter, const QRect &box, const std::vector<Badge> &badges,
                const Colors &colors);

/// Paints one line, shortened to fit `box`, and returns its width.
int paintElided(QPainter &painter, const QRect &box, const QString &text, const QColor &color,
                Qt::TextElideMode elide = Qt::ElideRight, Qt::Alignment alignment = Qt::AlignLeft);

} // namespace irscope::ui
