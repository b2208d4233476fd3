#include "core/query/history/History.h"

#include "core/query/history/PartFollower.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <map>

namespace irscope {

bool Version::isFragment() const {
  return unit && (unit->operation == llvm_unit::loop || unit->operation == llvm_unit::changes);
}

Result<History> History::of(const Trace &trace, const std::stop_token &stop) {
  History history;
  const int stageCount = std::ssize(trace.stages());
  history.subjects_.resize(stageCount + 1);
  history.ownDumps_.resize(stageCount + 1);
  const Result<Stage> input = trace.stage(0);
  std::vector<Sight> sights;
  for (int index = input ? 0 : 1; index <= stageCount; ++index) {
    const StageDumps dumps = TRY(trace.dumpsOf(index));
    history.ownDumps_[index] = dumps.own();
    sights.resize(std::max<size_t>(sights.size(), dumps.own() + 1));
    for (const int dump : {dumps.before, dumps.after})
      sights.at(dump) = {index == 0 ? &*input : &trace.stages()[index - 1], dumps, dump};
  }

  std::map<int, PartFollower> compilations;
  for (int number = 1; number < std::ssize(sights); ++number) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    const Sight &sight = sights[number];
    if (sight.stage == nullptr)
      continue;
    PartFollower &follower =
        compilations.try_emplace(sight.stage->compilation, trace.pieces(), history.parts_)
            .first->second;
    std::vector<PartId> subjects = TRY(follower.take(sight, TRY(trace.dump(number))));
    if (!subjects.empty())
      history.subjects_[sight.stage->index] = std::move(subjects);
  }
  return history;
}

bool History::reaches(int stage, PartId part) const {
  const std::span<const PartId> subjects = subjectsOf(stage);
  for (PartId outer = part; outer != noPart; outer = parts_[outer].parent)
    if (std::ranges::find(subjects, outer) != subjects.end())
      return true;
  return false;
}

size_t History::versionCount(PartId part, int stage) const {
  const std::vector<Version> &versions = parts_[part].versions;
  auto end = std::ranges::upper_bound(versions, ownDumps_.at(stage), {}, &Version::dump);
  // In a log of Before dumps, a later dump shows what the stage did.
  while (end != versions.end() && end->stage <= stage)
    ++end;
  return end - versions.begin();
}

const Version *History::versionAfter(PartId part, int stage) const {
  for (size_t i = versionCount(part, stage); i-- > 0;)
    if (const Version &version = parts_[part].versions[i]; !version.isFragment())
      return &version;
  return nullptr;
}

} // namespace irscope
