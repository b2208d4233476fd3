#include "core/query/equivalence/llvm/LlvmDifferences.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/query/equivalence/llvm/QuickDifference.h"
#include "core/support/Hash.h"
#include "core/support/Parallel.h"
#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <array>
#include <utility>

namespace irscope {
namespace {

uint64_t keyOf(const Unit &before, const Unit &after) {
  return uint64_t{before.head} << 32 | after.head;
}

/// A line without the liveness flags that the analyses for register allocation write.
std::string withoutLiveness(std::string_view line) {
  std::string plain(withoutSlotIndex(line));
  for (const std::string_view word : {"killed ", "dead ", "undef ", ", TracksDebugUserValues"})
    for (size_t at = plain.find(word); at != std::string::npos; at = plain.find(word, at))
      plain.erase(at, word.size());
  return plain;
}

/// Those analyses also set debug values aside.
bool sameButForAnalyses(std::vector<std::string_view> a, std::vector<std::string_view> b) {
  for (std::vector<std::string_view> *lines : {&a, &b})
    std::erase_if(*lines, [](std::string_view line) {
      return trim(withoutSlotIndex(line)).starts_with("DBG_");
    });
  return std::ranges::equal(a, b, [](std::string_view x, std::string_view y) {
    return x == y || withoutLiveness(x) == withoutLiveness(y);
  });
}

LlvmDifference ofMachineCode(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> a = splitLines(trim(before));
  const std::vector<std::string_view> b = splitLines(trim(after));
  if (std::ranges::equal(a, b, {}, withoutSlotIndex, withoutSlotIndex))
    return LlvmDifference::None;
  // Those analyses need slot indexes.
  return after.find("\n0B\t") != std::string_view::npos && sameButForAnalyses(a, b)
             ? LlvmDifference::Liveness
             : LlvmDifference::Code;
}

using Step = std::pair<const Unit *, const Unit *>;

/// Each distinct step from one text of a function to its next, in log order.
std::vector<Step> stepsOf(std::span<const UnitPtr> dumps) {
  std::vector<Step> steps;
  FlatMap<uint64_t, bool> listed;
  std::array<FlatMap<uint64_t, const Unit *>, 2> latest;
  const auto follow = [&](const Unit &unit, bool isMachine) {
    const Unit *before = std::exchange(latest[isMachine ? 1 : 0][hashText(unit.symbol)], &unit);
    if (before != nullptr && before != &unit && listed.emplace(keyOf(*before, unit), true).second)
      steps.emplace_back(before, &unit);
  };
  for (const Unit *last = nullptr; const UnitPtr &unit : dumps) {
    if (!unit || std::exchange(last, unit.get()) == unit.get())
      continue;
    if (unit->operation == llvm_unit::machineFunction)
      follow(*unit, true);
    for (const UnitPtr &function : functionsOf(unit))
      follow(*function, false);
  }
  return steps;
}

} // namespace

Result<void> LlvmDifferences::workAhead(std::span<const UnitPtr> dumps,
                                        const std::stop_token &stop) {
  constexpr size_t stepsAtOnce = 256;
  const std::vector<Step> steps = stepsOf(dumps);
  std::vector<LlvmDifference> found(steps.size());
  TRY(inParallel((steps.size() + stepsAtOnce - 1) / stepsAtOnce, [&](size_t turn) -> Result<void> {
    LlvmDifferences own(pieces_);
    for (size_t i = turn * stepsAtOnce; i < std::min(steps.size(), (turn + 1) * stepsAtOnce); ++i) {
      if (stop.stop_requested())
        return fail(ErrorKind::Cancelled, "cancelled");
      found[i] = TRY(own.between(*steps[i].first, *steps[i].second));
    }
    return {};
  }));
  for (size_t i = 0; i < steps.size(); ++i)
    known_.emplace(keyOf(*steps[i].first, *steps[i].second), found[i]);
  return {};
}

Result<LlvmDifference> LlvmDifferences::between(const Unit &before, const Unit &after) {
  if (before.head == after.head)
    return LlvmDifference::None;
  if (const auto found = known_.find(keyOf(before, after)); found != known_.end())
    return found->second;
  const LlvmDifference difference =
      after.operation == llvm_unit::machineFunction
          ? ofMachineCode(TRY(pieces_.read(before.head)), TRY(pieces_.read(after.head)))
          : TRY(ofCode(before.head, after.head));
  return known_[keyOf(before, after)] = difference;
}

Result<LlvmForm> LlvmDifferences::formOf(PieceId piece) {
  if (!forms_.contains(piece))
    forms_.emplace(piece, LlvmForm::of(TRY(pieces_.read(piece))));
  return forms_.at(piece);
}

Result<LlvmDifference> LlvmDifferences::ofCode(PieceId before, PieceId after) {
  std::array texts{TRY(pieces_.read(before)), TRY(pieces_.read(after))};
  // In a module, a blank line follows each function.
  for (std::string &text : texts)
    while (text.ends_with("\n\n"))
      text.pop_back();
  if (texts[0] == texts[1])
    return LlvmDifference::None;
  switch (findQuickDifference(texts[0], texts[1])) {
  case QuickDifference::Code:
    return LlvmDifference::Code;
  case QuickDifference::Numbers:
    return LlvmDifference::Numbers;
  case QuickDifference::LocationNumbers:
    return LlvmDifference::LocationNumbers;
  case QuickDifference::Unclear:
    break;
  }
  const LlvmForm a = TRY(formOf(before));
  const LlvmForm b = TRY(formOf(after));
  if (a.code != b.code)
    return LlvmDifference::Code;
  if (a.names != b.names || a.locations != b.locations)
    return LlvmDifference::Names;
  if (a.numbers != b.numbers)
    return LlvmDifference::Numbers;
  return a == b ? LlvmDifference::None : LlvmDifference::LocationNumbers;
}

} // namespace irscope
