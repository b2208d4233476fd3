#include "ui/stages/Badges.h"

#include "core/ir/Demangle.h"
#include "ui/common/PlainText.h"

#include <QPainter>

namespace irscope::ui {

std::vector<Badge> badgesOf(const Stage &stage) {
  const Tone tone = stage.verdict == Verdict::Changed ? Tone::Info
                    : stage.verdict == Verdict::NoOp  ? Tone::Neutral
                                                      : Tone::Warning;
  std::vector<Badge> badges{{displayText(nameOf(stage.verdict)), tone}};
  if (stage.cosmetic)
    badges.push_back({"cosmetic", Tone::Neutral});
  if (stage.wrapper)
    badges.push_back({"wrapper", Tone::Neutral});
  if (stage.failed)
    badges.push_back({"failed", Tone::Error});
  return badges;
}

QString unitOf(const Stage &stage) {
  const QString symbol =
      stage.symbol.empty() ? QString() : " @" + displayText(demangle(stage.symbol));
  return (displayText(stage.operation) + symbol).trimmed();
}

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

} // namespace irscope::ui
