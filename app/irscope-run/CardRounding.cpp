#include "app/irscope-run/CardRounding.h"

#include "app/irscope-run/Difference.h"
#include "replay/bundle/ArraySpread.h"
#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "replay/run/ptx/PtxInterface.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr uint64_t seedCount = 3;

/// Those of the GPUs that can run the job: first the target's own, then each later kind.
std::vector<std::optional<uint32_t>> tensorCoresFor(const Bundle &bundle) {
  std::vector<std::optional<uint32_t>> all{std::nullopt};
  int newest = 0;
  bool multiplies = false;
  for (const KernelModule &module : bundle.modules) {
    const Result<PtxInterface> interface = readPtxInterface(module.ptx);
    if (!interface || interface->target.ends_with('a') || interface->target.ends_with('f'))
      return all;
    newest = std::max(newest, interface->architecture);
    multiplies |= module.ptx.find("mma.") != std::string::npos;
  }
  for (const int architecture : {75, 90, 120})
    if (multiplies && architecture > newest)
      all.emplace_back(architecture);
  return all;
}

Outcome emulate(Job job, std::optional<uint32_t> tensorCores, uint64_t jitterSeed) {
  job.control.tensorCores = tensorCores;
  job.control.jitterSeed = jitterSeed;
  return runJob(std::move(job), *makeCpuDevice());
}

} // namespace

std::optional<std::string> explainByRounding(const Job &job, const Outcome &expected,
                                             const Outcome &actual) {
  const std::vector<std::optional<uint32_t>> candidates = tensorCoresFor(job.bundle);
  const bool approximates = hasCaveat(expected.caveats, CaveatKind::Bounded);
  if (expected.error || actual.error || (candidates.size() == 1 && !approximates))
    return std::nullopt;
  for (const std::optional<uint32_t> tensorCores : candidates) {
    const Outcome plain = emulate(job, tensorCores, 0);
    if (!tensorCores && findDifference(expected, plain))
      return std::nullopt;
    std::string sums =
        tensorCores ? fmt::format(", with the tensor cores of sm_{}", *tensorCores) : "";
    if (!findDifference(plain, actual))
      return sums;
    Outcome copy = plain;
    const std::vector<Output> still = takeOutputs(copy);
    ArraySpread spread;
    for (uint64_t seed = 1; approximates && seed <= seedCount; ++seed) {
      Outcome moved = emulate(job, tensorCores, seed);
      spread.add(still, takeOutputs(moved));
    }
    if (!findDifference(plain, actual, spread))
      return sums + ", within the bounds of .approx";
  }
  return std::nullopt;
}

} // namespace irscope
