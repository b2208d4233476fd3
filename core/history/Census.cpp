#include "core/history/Census.h"

#include "core/history/PartText.h"
#include "core/ir/OperationNames.h"

namespace irscope {
namespace {

struct Difference {
  Language language = Language::Mlir;
  bool isFirstSight = false;
  std::vector<std::pair<std::string, int>> operations;
};

void add(std::map<std::string, int> &counts, const std::string &name, int count) {
  int &total = counts[name];
  total += count;
  if (total == 0)
    counts.erase(name);
}

/// Adds what each version changes to the list of its stage.
Result<void> follow(const Part &part, const PartText &text,
                    std::vector<std::vector<Difference>> &byStage) {
  std::map<std::string, int> counts;
  for (const Version &version : part.versions) {
    if (version.isFragment())
      continue;
    std::map<std::string, int> now;
    if (version.unit)
      now = TRY(countOperations(TRY(text.own(*version.unit)), part.language));
    std::map<std::string, int> gained = now;
    for (const auto &[name, count] : counts)
      add(gained, name, -count);
    if (!gained.empty())
      byStage[std::max(version.stage, 1)].push_back(
          {part.language, version.cause == Cause::FirstSight, {gained.begin(), gained.end()}});
    counts = std::move(now);
  }
  return {};
}

} // namespace

Result<void> takeCensus(const Trace &trace, const History &history,
                        const std::function<void(const Stage &, const Census &)> &visit,
                        const std::stop_token &stop, const std::vector<bool> &counted) {
  const PartText text(trace.pieces());
  std::vector<std::vector<Difference>> byStage(trace.stages().size() + 1);
  for (PartId id = 0; id < history.parts().size(); ++id) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    if (counted.empty() || counted[id])
      TRY(follow(history.parts()[id], text, byStage));
  }

  std::map<int, Census> compilations;
  for (const Stage &stage : trace.stages()) {
    Census &census = compilations[stage.compilation];
    census.firstShown.clear();
    for (const auto &[language, isFirstSight, operations] : byStage[stage.index])
      for (const auto &[name, count] : operations) {
        census.total += count;
        add(census.operations, name, count);
        add(census.firstShown, name, isFirstSight ? count : 0);
        add(census.dialects,
            language == Language::Mlir ? name.substr(0, name.find('.'))
                                       : std::string(nameOf(language)),
            count);
      }
    visit(stage, census);
  }
  return {};
}

} // namespace irscope
