#include "ui/common/Badges.h"

#include <QPainter>

namespace irscope::ui {

int paintBadges(QPainter &painter, const QRect &box, const std::vector<Badge> &badges,
                const Colors &colors) {
  constexpr int padding = 6;
  constexpr int gap = 4;
  const QFontMetrics metrics = painter.fontMetrics();
  const int height = metrics.height() + 2;
  int right = box.right() + 1;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  for (size_t index = badges.size(); index-- > 0;) {
    const Badge &badge = badges[index];
    const int width = metrics.horizontalAdvance(badge.text) + 2 * padding;
    const QRect pill(right - width, box.top() + (box.height() - height) / 2, width, height);
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(colors.of(badge.tone), 34));
    painter.drawRoundedRect(pill, height / 2.0, height / 2.0);
    painter.setPen(colors.of(badge.tone));
    painter.drawText(pill, Qt::AlignCenter, badge.text);
    right -= width + gap;
  }
  painter.restore();
  return box.right() + 1 - right;
}

int paintElided(QPainter &painter, const QRect &box, const QString &text, const QColor &color,
                Qt::TextElideMode elide, Qt::Alignment alignment) {
  if (box.width() <= 0 || text.isEmpty())
    return 0;
  QRect used;
  painter.setPen(color);
  painter.drawText(box, (alignment | Qt::AlignVCenter).toInt() | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(text, elide, box.width()), &used);
  return used.width();
}

} // namespace irscope::ui
