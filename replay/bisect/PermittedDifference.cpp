#include "replay/bisect/PermittedDifference.h"

namespace irscope::bisection {

Result<Code> compileWithJitter(EntryCode &code, const ProbePoint &point, bool mapsLoops) {
  Result<Code> jittered = code.moduleAt(point).and_then([&](ReplayModule module) -> Result<Code> {
    if (!floatRulesOf(module.text, {}).hasFastMath)
      return nullptr;
    return code.compile(point, std::move(module), Instrumentation::Jitter, mapsLoops);
  });
  return jittered || jittered.error().kind == ErrorKind::Cancelled ? jittered : nullptr;
}

Result<bool> isPermitted(const Observed &earlier, const Observed &later, const JitterRun &run,
                         OutputOracle &oracle, uint64_t seedCount) {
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
