#include "core/analysis/Stages.h"

#include <algorithm>
#include <map>

namespace irscope {
namespace {

Stage describe(const LoggedDump &dump) {
  const DumpHeader &header = dump.header;
  Stage stage{.pass = header.pass,
              .argument = header.argument,
              .options = header.options,
              .operation = header.operation,
              .symbol = header.symbol,
              .line = dump.line,
              .failed = header.failed,
              .language = header.language};
  if (const UnitPtr &unit = dump.body.unit; unit && stage.operation.empty()) {
    const bool builtin =
        header.language == Language::Mlir && unit->operation.find('.') == std::string::npos;
    stage.operation = (builtin ? "builtin." : "") + unit->operation;
    stage.symbol = unit->symbol;
  }
  return stage;
}

/// One record a dump. That of a Before dump is emptied when its After dump takes it over.
std::vector<StageRecord> pairDumps(std::span<const LoggedDump> dumps,
                                   std::span<const Placement> placements) {
  // MLIR's threads interleave runs, so a Before dump waits under its unit as well as its pass.
  using Run = std::tuple<std::string, std::string, std::string, UnitPath>;
  std::map<Run, std::vector<int>> waiting;
  const auto waitingWith = [&](int number) -> std::vector<int> & {
    const DumpHeader &header = dumps[number - 1].header;
    return waiting[header.language == Language::Mlir
                       ? Run{header.pass, header.operation, header.symbol,
                             placements[number - 1].path}
                       : Run{header.pass, {}, {}, {}}];
  };
  std::vector<StageRecord> stages(dumps.size());
  for (int number = 1; number <= std::ssize(dumps); ++number) {
    const DumpHeader &header = dumps[number - 1].header;
    StageRecord &record = stages[number - 1];
    record.stage = describe(dumps[number - 1]);
    std::vector<int> *open = &waitingWith(number);
    if (header.phase == Phase::Before) {
      record.beforeDump = number;
      open->push_back(number);
      continue;
    }
    record.afterDump = number;
    // A dump that is cut short, or whose pass renamed its unit, has nothing else to pair by.
    if (open->empty() && number > 1 && dumps[number - 2].header.phase == Phase::Before &&
        dumps[number - 2].header.pass == header.pass)
      open = &waitingWith(number - 1);
    if (!open->empty()) {
      record.beforeDump = open->back();
      open->pop_back();
      stages[record.beforeDump - 1].beforeDump = 0;
    }
  }
  return stages;
}

/// A run is nested in one that starts before it and ends after it, on a unit that holds its own.
void findParents(std::span<StageRecord> stages, std::span<const Placement> placements) {
  const auto pathOf = [&](const StageRecord &record) -> const UnitPath & {
    return placements[record.ownDump() - 1].path;
  };
  std::vector<StageRecord *> enclosing;
  StageRecord *next = nullptr;
  for (size_t i = stages.size(); i-- > 0; next = &stages[i]) {
    StageRecord &record = stages[i];
    std::erase_if(enclosing,
                  [&](const StageRecord *outer) { return outer->beforeDump > record.ownDump(); });
    StageRecord *parent = nullptr;
    // Each wrapper fails in turn, from the innermost out.
    if (next != nullptr && next->beforeDump == 0 && next->stage.failed && record.stage.failed &&
        next->stage.pass != record.stage.pass && covers(pathOf(*next), pathOf(record)))
      parent = next;
    for (StageRecord *outer : enclosing)
      if (covers(pathOf(*outer), pathOf(record)))
        parent = outer;
    if (parent != nullptr) {
      record.stage.parent = parent->ownDump();
      parent->stage.wrapper = true;
    }
    if (record.beforeDump != 0 && record.afterDump > record.beforeDump + 1)
      enclosing.push_back(&record);
  }
}

} // namespace

std::vector<StageRecord> formStages(std::span<const LoggedDump> dumps,
                                    std::span<const Placement> placements,
                                    const WrapperTable &wrappers) {
  std::vector<StageRecord> stages = pairDumps(dumps, placements);
  std::erase_if(stages, [](const StageRecord &record) { return record.ownDump() == 0; });
  for (StageRecord &record : stages)
    record.stage.wrapper = wrappers.contains(record.stage.pass, record.stage.argument);
  findParents(stages, placements);
  return stages;
}

} // namespace irscope
