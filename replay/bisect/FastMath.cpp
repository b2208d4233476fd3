#include "replay/bisect/FastMath.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

bool hasAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

/// MLIR spells the flags as LLVM does.
bool mayHaveFastMath(std::string_view text) {
  return hasAnyOf(text, {"fast ", "fast>", "reassoc", "contract", "arcp", "afn", "nsz"});
}

} // namespace

bool fixesSignOfZero(std::string_view text, const Bundle &bundle) {
  return bundle.modules.empty() && !mayHaveFastMath(text) &&
         !hasAnyOf(text, {"minnum", "maxnum", "imumnum", "fmin", "fmax", "reduc", "scan", "tensor<",
                          "memref<"});
}

bool reducesByComparing(std::string_view text) {
  return hasAnyOf(text, {"reduc", "scan", "sort", "topk"}) && hasAnyOf(text, {"cmpf"});
}

Result<Code> compileWithJitter(EntryCode &code, const ProbePoint &point, bool mapsLoops) {
  Result<Code> jittered = code.moduleAt(point).and_then([&](ReplayModule module) -> Result<Code> {
    if (!mayHaveFastMath(module.text) && !hasAnyOf(module.text, {"fmuladd"}))
      return nullptr;
    return code.compile(point, std::move(module), Instrumentation::Jitter, mapsLoops);
  });
  return jittered || jittered.error().kind == ErrorKind::Cancelled ? jittered : nullptr;
}

Result<bool> isPermitted(const Observed &earlier, const Observed &later, const JitterRun &run,
                         OutputOracle &oracle) {
  constexpr uint64_t seedCount = 12;
  const std::optional<Observed> still = TRY(run(0));
  Spread spread;
  for (uint64_t seed = 1; still && seed <= seedCount; ++seed) {
    if (const std::optional<Observed> moved = TRY(run(seed)))
      spread.add(*still, *moved);
    if (!spread.isEmpty() &&
        TRY(oracle.compare(earlier, spread.excuse(earlier, later))).agreement !=
            Agreement::Different)
      return true;
  }
  return false;
}

} // namespace irscope::bisection
