#include "actions/replay/BisectAdvice.h"

#include "actions/replay/LaunchesAction.h"
#include "actions/stages/LogOutline.h"
#include "actions/text/Words.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t listedLimit = 10;

std::string headingOf(const Trace &trace, const std::vector<StageCheck> &stages,
                      const std::vector<PassRange> &ranges) {
  std::vector<std::string> spans;
  std::vector<std::string> names;
  int passCount = 0;
  for (const auto &[range, count, doubt] : ranges) {
    passCount += count;
    spans.push_back(describeRange(range.first, range.last));
    for (auto stage = std::ranges::lower_bound(stages, range.first, {}, &StageCheck::index);
         stage != stages.end() && stage->index <= range.last; ++stage)
      if (const std::string &name = shortPassName(trace.stages()[stage->index - 1]);
          stage->clearance != Clearance::Needless && std::ranges::count(names, name) == 0)
        names.push_back(name);
  }
  if (passCount == 1)
    return fmt::format("Stage {}: {}", spans.front(), names.front());
  return fmt::format("Stages {} ({} passes): {}", listOf(spans, listedLimit), passCount,
                     listOf(names, listedLimit));
}

} // namespace

std::vector<Suspects> suspectsOf(const Trace &trace, const Bisection &bisection) {
  const std::optional<Culprit> &culprit = bisection.entries.front().culprit;
  std::vector<std::vector<PassRange>> groups;
  for (PassRange &range : rangesOf(bisection.stages, Clearance::Unchecked)) {
    if (culprit && range.stages.first > culprit->firstBad)
      break;
    const auto group = std::ranges::find(groups, range.doubt,
                                         [](const auto &ranges) { return ranges.front().doubt; });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(std::move(range));
  }
  std::vector<Suspects> suspects;
  suspects.reserve(groups.size());
  for (const std::vector<PassRange> &ranges : groups)
    suspects.push_back({headingOf(trace, bisection.stages, ranges), ranges.front().doubt});
  return suspects;
}

std::string describeCleared(const Trace &trace, const Bisection &bisection) {
  const std::vector<PassRange> ranges = rangesOf(bisection.stages, Clearance::Cleared);
  return ranges.empty() ? "" : headingOf(trace, bisection.stages, ranges);
}

std::vector<std::string> argumentsOf(const Culprit &culprit) {
  std::vector<std::string> words = optionsOf(culprit.input);
  if (culprit.isUndefined)
    words.emplace_back("--check-undefined");
  return words;
}

std::string describeLaunches(const Trace &trace, const EntryBisection &entry) {
  if (entry.launches.empty())
    return "";
  const std::vector others(entry.launches.begin() + 1, entry.launches.end());
  return summarizeLaunch(trace.launches()[entry.launches.front() - 1]) +
         (others.empty() ? "" : "; also " + listOf(others, listedLimit));
}

InputCounts inputCountsOf(const Bisection &bisection) {
  InputCounts all{.tried = 0};
  for (const EntryBisection &entry : bisection.entries) {
    all.tried += entry.reference ? entry.inputs.tried : 0;
    all.dropped += entry.inputs.dropped;
    all.changedBlocks += entry.inputs.changedBlocks;
    all.reachedBlocks += entry.inputs.reachedBlocks;
  }
  return all;
}

std::string describeInputs(const Bisection &bisection) {
  const InputCounts counts = inputCountsOf(bisection);
  if (counts.tried == 0)
    return "";
  std::string text = fmt::format("{} tried", countOf(counts.tried, "input"));
  if (counts.dropped > 0)
    text += fmt::format(", of which {} dropped as undefined or too slow", counts.dropped);
  if (counts.changedBlocks > 0)
    text += fmt::format("; reached {} of {} of changed code", counts.reachedBlocks,
                        countOf(counts.changedBlocks, "basic block"));
  return text;
}

} // namespace irscope
