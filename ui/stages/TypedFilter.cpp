#include "ui/stages/TypedFilter.h"

#include "actions/LoadedLog.h"
#include "actions/stages/StageFilter.h"
#include "core/ir/Demangle.h"
#include "core/support/Text.h"
#include "ui/common/PlainText.h"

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

/// Gives the words that are no option.
std::vector<std::string> parse(const TypedFilter &typed, int lastStage, StageFilter &filter) {
  std::vector<std::string> plain;
  std::istringstream stream(typed.words);
  for (std::string word; stream >> word;) {
    std::string_view value = word;
    std::vector<std::string> *list = takePrefix(value, "@")          ? &filter.symbols
                                     : takePrefix(value, "pass:")    ? &filter.passes
                                     : takePrefix(value, "verdict:") ? &filter.verdicts
                                                                     : &plain;
    if (!value.empty() && !takeRange(word, lastStage, filter))
      list->emplace_back(value);
  }
  filter.hidesNoOps = typed.verdicts == Verdicts::AllButNoOps;
  if (const int chosen = static_cast<int>(typed.verdicts) - static_cast<int>(Verdicts::Changed);
      chosen >= 0)
    filter.verdicts.emplace_back(verdictWords.at(chosen));
  return plain;
}

} // namespace

Result<std::vector<int>> applyFilter(const TypedFilter &typed, LazyHistory &history,
                                     const std::stop_token &stop) {
  const std::vector<Stage> &stages = history.trace().stages();
  StageFilter filter{.takesParts = true};
  const std::vector<std::string> words = parse(typed, std::max<int>(stages.size(), 1), filter);
  std::vector<int> kept =
      TRY(selectStages(history.trace(), filter.symbols.empty() ? nullptr : TRY(history.get(stop)),
                       filter))
          .stages;
  std::unordered_map<std::string_view, std::string> demangled;
  for (const std::string &word : words)
    std::erase_if(kept, [&](int index) {
      const Stage &stage = stages[index - 1];
      const auto [name, isNew] = demangled.try_emplace(stage.symbol);
      if (isNew)
        name->second = demangle(stage.symbol);
      return std::ranges::none_of(
          std::initializer_list<std::string_view>{stage.pass, stage.argument, stage.symbol,
                                                  name->second},
          [&](std::string_view text) { return findTyped(text, word) != std::string_view::npos; });
    });
  return kept;
}

} // namespace irscope::ui
