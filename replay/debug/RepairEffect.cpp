#include "replay/debug/RepairEffect.h"

#include <algorithm>

namespace irscope {
namespace {

bool isSameThread(const TapValue &one, const TapValue &other) {
  return one.launch == other.launch && one.block == other.block && one.thread == other.thread;
}

/// Reads a run of a line as it is, beside one with a repair. They are alike until that has an
/// effect.
class Divergence {
public:
  Divergence(const TappedCode &code, const Repair &repair, std::span<const TapValue> plain,
             std::span<const TapValue> repaired)
      : code_(code), repair_(repair), plain_(plain), repaired_(repaired) {}

  SuspectOperation explain() const {
    SuspectOperation suspect{code_.text().operationOn(repair_.line), "", repair_.description};
    const std::optional<size_t> at = findFirst();
    if (!at)
      return suspect;
    const TapValue &seen = plain_[*at];
    const Tap &tap = *code_.find(seen.tap);
    Execution &execution = suspect.execution;
    execution.thread = {seen.launch, seen.block, seen.thread};
    execution.iteration = std::ranges::count_if(plain_.first(*at), [&](const TapValue &each) {
      return each.tap == seen.tap && isSameThread(each, seen);
    });
    if (tap.type == Tap::Type::Pointer) {
      const auto distance = static_cast<int64_t>(repaired_[*at].value - seen.value);
      suspect.expected = std::abs(distance) >> 32 != 0
                             ? "an address in another buffer"
                             : fmt::format("an address {} bytes further {}", std::abs(distance),
                                           distance < 0 ? "back" : "on");
    } else {
      execution.value = spellFor(tap, seen.value);
      suspect.expected = spellFor(tap, repaired_[*at].value);
    }
    execution.operands = operandsAt(*at);
    return suspect;
  }

private:
  /// A result of the line where one differs, and else an operand.
  std::optional<size_t> findFirst() const {
    std::optional<size_t> first;
    for (size_t at = 0;
         at < std::min(plain_.size(), repaired_.size()) && plain_[at].tap == repaired_[at].tap;
         ++at) {
      const Tap *tap = code_.find(plain_[at].tap);
      if (tap == nullptr || spellFor(*tap, plain_[at].value) == spellFor(*tap, repaired_[at].value))
        continue;
      if (tap->isFinal && tap->line == repair_.line &&
          code_.text().tokensOn(tap->line).front().kind == TokenKind::Value &&
          !code_.text().opensRegion(tap->line))
        return at;
      first = first.value_or(at);
    }
    return first;
  }

  /// Of a vector or a tile, the elements that went into this one are the nearest before it.
  std::vector<Execution::Operand> operandsAt(size_t at) const {
    const Tap &own = *code_.find(plain_[at].tap);
    const Taps inputs = code_.inputsOf(repair_.line);
    std::vector<Execution::Operand> operands;
    const std::vector<StageCode::Use> uses = code_.text().usesOn(repair_.line);
    for (const auto &[name, definition] : uses) {
      std::set<uint32_t> carriers;
      for (const Tap *tap : inputs)
        if (tap->type != Tap::Type::Pointer && code_.carries(*tap, definition) &&
            (tap->element == own.element || tap->instruction != own.instruction))
          carriers.insert(tap->number);
      // A line that defines several values does not tell which is which.
      const bool isAmbiguous = std::ranges::any_of(uses, [&](const StageCode::Use &other) {
        return other.definition == definition && other.name != name;
      });
      for (size_t back = at + 1;
           !isAmbiguous && std::ranges::count(operands, name, &Execution::Operand::name) == 0 &&
           back-- > 0;)
        if (carriers.contains(plain_[back].tap) && isSameThread(plain_[back], plain_[at]))
          operands.push_back({name, spellFor(*code_.find(plain_[back].tap), plain_[back].value)});
    }
    return operands;
  }

  const TappedCode &code_;
  const Repair &repair_;
  std::span<const TapValue> plain_;
  std::span<const TapValue> repaired_;
};

} // namespace

Result<std::vector<SuspectOperation>> explainRepairs(const TappedCode &code,
                                                     std::span<const Repair> repairs,
                                                     const MutantRunner &runner) {
  std::vector<Mutant> mutants;
  for (const Repair &repair : repairs) {
    std::vector<uint32_t> watched;
    for (const uint32_t line : code.consumersOf(repair.line))
      std::ranges::transform(code.tapsOn(line), std::back_inserter(watched), &Tap::number);
    mutants.push_back({{}, watched});
    mutants.push_back({repair.patches, watched});
  }
  const MutantResults results = TRY(runner.run(std::move(mutants), 0));
  std::vector<SuspectOperation> suspects;
  suspects.reserve(repairs.size());
  for (size_t number = 0; number < repairs.size(); ++number)
    suspects.push_back(Divergence(code, repairs[number], results.mutants[2 * number].values,
                                  results.mutants[(2 * number) + 1].values)
                           .explain());
  return suspects;
}

} // namespace irscope
