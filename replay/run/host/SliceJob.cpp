#include "replay/run/host/SliceJob.h"

#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"

#include <algorithm>

namespace irscope {
namespace {

using emulator::Episode;

constexpr int runLimit = 6;
/// A third run and later ones must fit in half of the first's steps, or else in this many.
constexpr uint64_t freeSteps = 50'000'000;
constexpr size_t newEpisodeLimit = 64;
/// What a stretch of the host reads is likeliest to come from those just before it.
constexpr ptrdiff_t earlierHostEpisodes = 128;

emulator::SliceStart startOf(const SliceCriterion &criterion, const SlicedRun &run) {
  switch (criterion.kind) {
  case SliceCriterion::Kind::Element:
    return {.memory = run.element};
  case SliceCriterion::Kind::Printed:
    return {.event = run.recorder.printer};
  case SliceCriterion::Kind::Fault:
    break;
  }
  return {.event = run.recorder.failure, .lane = run.recorder.failedLane};
}

/// The latest of the missing ones lie nearest to the criterion.
std::set<Episode> nextWanted(const emulator::LoggedSlice &made, const std::vector<Episode> &host) {
  std::set<Episode> wanted = made.used;
  size_t count = 0;
  for (auto next = made.missing.rbegin(); next != made.missing.rend() && count++ < newEpisodeLimit;
       ++next) {
    wanted.insert(*next);
    if (const auto at = std::ranges::lower_bound(host, *next); at != host.end() && *at == *next)
      wanted.insert(at - std::min(at - host.begin(), count == 1 ? earlierHostEpisodes : 1), at);
  }
  // Most programs prepare their launches before they first loop.
  wanted.insert(0);
  return wanted;
}

} // namespace

Outcome sliceJob(const Job &job) {
  const SliceCriterion &criterion = *job.control.slice;
  Outcome first;
  std::optional<emulator::ByteRange> element;
  std::set<Episode> wanted;
  uint64_t furtherSteps = 0;
  for (int count = 0; count < runLimit; ++count) {
    // The log points into the code of both.
    Job own = job;
    const std::unique_ptr<Device> device = makeCpuDevice();
    if (own.control.schedule == Schedule::Parallel)
      own.control.schedule = Schedule::Forward;
    SlicedRun run{count == 0 ? emulator::Recorder() : emulator::Recorder(wanted), element};
    if (criterion.kind == SliceCriterion::Kind::Printed)
      run.recorder.printedOffset = criterion.index;
    Outcome outcome = runOnce(own, *device, &run);
    const uint64_t steps = outcome.steps;
    if (count == 0)
      first = std::move(outcome);
    else
      furtherSteps += steps;
    element = run.element;
    if (criterion.kind == SliceCriterion::Kind::Element && !element && !first.error)
      first.error = {ErrorKind::BadInput, fmt::format("the run has no output {} with an element {}",
                                                      criterion.output, criterion.index)};

    const emulator::LoggedSlice made =
        sliceOf(run.recorder, startOf(criterion, run), run.arguments);
    first.slice = encodeSlice(made.slice);
    std::set<Episode> next = nextWanted(made, run.recorder.hostEpisodes());
    const bool hasTimedOut = first.error && first.error->kind == ErrorKind::Timeout;
    if (std::ranges::includes(wanted, made.missing) || run.recorder.hasForgotten() || hasTimedOut ||
        (count > 0 && furtherSteps + steps > std::max(first.steps / 2, freeSteps)))
      break;
    wanted.merge(next);
  }
  return first;
}

} // namespace irscope
