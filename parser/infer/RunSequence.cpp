#include "parser/infer/RunSequence.h"

#include "core/ir/IrLanguage.h"

#include <algorithm>

namespace irscope {

bool PassRun::isOnRoot() const {
  const DumpHeader &header = dump->header;
  if (!irLanguage(header.language).nestsOperations())
    return stage->operation == "module";
  // At module scope the header names the pass's own unit.
  const UnitPtr &root = dump->body->unit;
  return root && path->empty() &&
         (header.operation.empty() ||
          (header.operation.str().ends_with(root->operation) && header.symbol == root->symbol));
}

UnitKey unitOf(const PassRun *run) {
  return {run->stage->operation, run->stage->symbol};
}

std::map<UnitKey, RunList> groupByUnit(const RunList &runs) {
  std::map<UnitKey, RunList> units;
  for (const PassRun *run : runs)
    units[unitOf(run)].push_back(run);
  return units;
}

RunSequence RunSequence::of(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                            const PathOf &pathOf, int compilation, Phase phase) {
  RunSequence runs{.phase = phase, .advice = Advice(dumps)};
  for (StageDraft &stage : stages)
    if (const LoggedDump &dump = dumps[stage.ownDump() - 1]; dump.isRun())
      runs.all.push_back({&stage, &dump, &pathOf(stage.ownDump()), compilation});
  if (std::ranges::none_of(runs.all, [&](const PassRun &run) { return runs.isInferred(run); }))
    runs.all.clear();
  if (phase == Phase::Before)
    std::ranges::reverse(runs.all);
  return runs;
}

void RunSequence::doubt(const PassRun &run, std::string_view why, NamePool &names) const {
  const PassManager &manager = irLanguage(run.stage->language).passManager;
  const std::string remedy =
      fmt::format("add {}", phase == Phase::After ? manager.printBefore : manager.printAfter);
  advice.unknown(why, remedy).applyTo(*run.stage, names);
}

} // namespace irscope
