#pragma once

#include <QIcon>

class QPainter;

namespace irscope::ui {

enum class Icon { Left, Right, Up, Down, Close, Check, Run, Stop, Bisect, Pin };

/// A line drawing that follows the theme and is sharp at any scale.
QIcon iconOf(Icon icon);
void paintIcon(QPainter &painter, const QRectF &box, Icon icon, const QColor &color);

} // namespace irscope::ui
