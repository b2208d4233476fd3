#include "ui/stages/TypedFilter.h"

#include "core/support/Text.h"

#include <QRegularExpression>

#include <algorithm>
#include <sstream>

namespace irscope::ui {
namespace {

using Verdicts = TypedFilter::Verdicts;

/// Takes `12-80` or `12-`. The ends may be half typed, so they are kept within the trace.
bool takeRange(const std::string &word, int lastStage, StageFilter &filter) {
  const QRegularExpressionMatch range =
      QRegularExpression(R"(^(\d{1,9})-(\d{0,9})$)").match(QString::fromStdString(word));
  if (!range.hasMatch())
    return false;
  filter.from = std::clamp(range.captured(1).toInt(), 1, lastStage);
  filter.to = range.captured(2).isEmpty()
                  ? lastStage
                  : std::clamp(range.captured(2).toInt(), *filter.from, lastStage);
  return true;
}

} // namespace

PassesRequest requestOf(const TypedFilter &typed, const Trace &trace) {
  const int lastStage = std::max<int>(trace.stages().size(), 1);
  StageFilter filter{.takesParts = true};
  std::istringstream stream(typed.words);
  for (std::string word; stream >> word;) {
    std::string_view value = word;
    std::vector<std::string> *list = takePrefix(value, "@")          ? &filter.symbols
                                     : takePrefix(value, "pass:")    ? &filter.passes
                                     : takePrefix(value, "verdict:") ? &filter.verdicts
                                                                     : &filter.words;
    if (!value.empty() && !takeRange(word, lastStage, filter))
      list->emplace_back(value);
  }
  filter.hidesNoOps = typed.verdicts == Verdicts::AllButNoOps;
  if (const int chosen = static_cast<int>(typed.verdicts) - static_cast<int>(Verdicts::Changed);
      chosen >= 0)
    filter.verdicts.emplace_back(verdictWords.at(chosen));
  return {.filter = std::move(filter), .withDiagnostics = false};
}

} // namespace irscope::ui
