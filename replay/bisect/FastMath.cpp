#include "replay/bisect/FastMath.h"

#include <algorithm>
#include <array>

namespace irscope::bisection {

Result<Code> compileWithJitter(EntryCode &code, const ProbePoint &point, bool mapsLoops) {
  // MLIR spells the flags as LLVM does. Looking for them saves most stages a compile.
  constexpr std::array flags{"fast", "reassoc", "contract", "arcp", "afn", "nsz", "fmuladd"};
  Result<Code> jittered = code.moduleAt(point).and_then([&](ReplayModule module) -> Result<Code> {
    if (std::ranges::none_of(
            flags, [&](const char *flag) { return module.text.find(flag) != std::string::npos; }))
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
