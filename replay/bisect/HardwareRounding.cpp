#include "replay/bisect/HardwareRounding.h"

#include "replay/bisect/PermittedDifference.h"

namespace irscope::bisection {
namespace {

/// Each run moves every approximate result by its whole bound, so few are needed.
constexpr uint64_t seedCount = 3;

bool multiplies(const Emulated *code) {
  return code != nullptr && kernelsMention(code->bundle, {"mma.", "mma_async."});
}

bool approximates(const Emulated *code) {
  return code != nullptr && kernelsMention(code->bundle, {".approx", "div.full"});
}

Result<bool> agree(const std::optional<Observed> &a, const std::optional<Observed> &b,
                   OutputOracle &oracle) {
  return a && b && TRY(oracle.compare(*a, *b)).agreement != Agreement::Different;
}

/// The error of tensor cores grows with the length of a sum, so no fixed allowance fits it. With
/// that error taken away, the usual one does, and a fault still shows.
Result<bool> differsBySums(const Observed &wanted, const Emulated *reference,
                           const Observed &actual, const Emulated &stage, bool ranOnGpu,
                           OutputOracle &oracle) {
  const RunControl exactly{.tensorCores = exactSums};
  const std::optional<Observed> earlier =
      multiplies(reference) ? TRY(reference->run(exactly)) : wanted;
  const std::optional<Observed> later = multiplies(&stage) ? TRY(stage.run(exactly)) : actual;
  if (!TRY(agree(earlier, later, oracle)))
    return false;
  // What goes wrong only on the GPU is not to be excused.
  return ranOnGpu ? agree(TRY(stage.run({})), actual, oracle) : true;
}

} // namespace

Result<Excuse> excuseByHardware(const Observed &wanted, const Emulated *reference,
                                const Observed &actual, const Emulated &stage, bool ranOnGpu,
                                OutputOracle &oracle) {
  if ((multiplies(reference) || multiplies(&stage)) &&
      TRY(differsBySums(wanted, reference, actual, stage, ranOnGpu, oracle)))
    return Excuse::TensorCores;
  // The emulator approximates without error, so two of its own runs need no allowance.
  if (reference != nullptr && !ranOnGpu)
    return Excuse::None;
  for (const Emulated *code : {&stage, reference}) {
    const JitterRun jittered = [&](uint64_t seed) { return code->run({.jitterSeed = seed}); };
    if (approximates(code) && TRY(isPermitted(wanted, actual, jittered, oracle, seedCount)))
      return Excuse::Approximations;
  }
  return Excuse::None;
}

} // namespace irscope::bisection
