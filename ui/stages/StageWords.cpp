#include "ui/stages/StageWords.h"

#include "core/ir/BriefName.h"
#include "core/ir/Demangle.h"
#include "core/query/module/StageText.h"
#include "ui/common/PlainText.h"

#include <QStringList>

namespace irscope::ui {

std::vector<Badge> badgesOf(const Stage &stage) {
  if (isInput(stage))
    return {{"source", Tone::Neutral}};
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

Badge mainBadgeOf(const Stage &stage) {
  const std::vector<Badge> badges = badgesOf(stage);
  return stage.failed || stage.cosmetic || stage.verdict == Verdict::NoOp ? badges.back()
                                                                          : badges.front();
}

QString symbolOf(const Stage &stage) {
  return stage.symbol.empty() ? QString() : '@' + displayText(briefName(stage.symbol));
}

QString unitOf(const Stage &stage) {
  return (displayText(stage.operation) + ' ' + symbolOf(stage)).trimmed();
}

QString fullUnitOf(const Stage &stage) {
  return displayText(stage.operation + (stage.symbol.empty() ? "" : " @" + demangle(stage.symbol)),
                     800);
}

QString passOf(const Stage &stage) {
  return isInput(stage) ? "Input" : displayText(stage.pass);
}

QString describe(const Stage &stage) {
  QStringList verdict;
  for (const Badge &badge : badgesOf(stage))
    verdict << badge.text;
  QStringList lines{QString::number(stage.index) + "  " + passOf(stage),
                    displayText(stage.argument), fullUnitOf(stage), verdict.join(", "),
                    sentence(stage.reason)};
  lines.removeAll(QString());
  return lines.join('\n');
}

} // namespace irscope::ui
