#include "core/analysis/Stages.h"

#include "core/analysis/ProgramState.h"

#include <algorithm>
#include <map>

namespace irscope {
namespace {

Stage describe(const LoggedDump &dump) {
  const DumpHeader &header = dump.header;
  Stage stage{.pass = header.pass,
              .argument = header.argument,
              .operation = header.operation,
              .symbol = header.symbol,
              .line = dump.line,
              .failed = header.failed};
  if (const UnitPtr &unit = dump.body.unit; unit && stage.operation.empty()) {
    const bool builtin = unit->operation.find('.') == std::string::npos;
    stage.operation = (builtin ? "builtin." : "") + unit->operation;
    stage.symbol = unit->symbol;
  }
  return stage;
}

} // namespace

std::vector<StageRecord> formStages(std::span<const LoggedDump> dumps,
                                    std::span<const Placement> placements,
                                    const WrapperTable &wrappers) {
  // Threads interleave runs, so a Before dump waits under its unit as well as its pass.
  using Run = std::tuple<std::string, std::string, std::string, UnitPath>;
  std::map<Run, std::vector<int>> waiting;
  std::vector<StageRecord> stages(dumps.size());
  for (int number = 1; number <= std::ssize(dumps); ++number) {
    const LoggedDump &dump = dumps[number - 1];
    StageRecord &record = stages[number - 1];
    record.stage = describe(dump);
    record.stage.wrapper = wrappers.contains(dump.header.pass, dump.header.argument);
    const UnitPath &path = placements[number - 1].path;
    const Run run{dump.header.pass, dump.header.operation, dump.header.symbol, path};
    if (dump.header.phase == Phase::Before) {
      record.beforeDump = number;
      waiting[run].push_back(number);
      continue;
    }
    record.afterDump = number;
    if (const auto open = waiting.find(run); open != waiting.end() && !open->second.empty()) {
      record.beforeDump = open->second.back();
      open->second.pop_back();
    } else if (!dump.body.unit && number > 1 && stages[number - 2].afterDump == 0 &&
               dumps[number - 2].header.pass == dump.header.pass) {
      // A dump that is cut short has no unit to pair by.
      record.beforeDump = number - 1;
    } else {
      continue;
    }
    stages[record.beforeDump - 1].beforeDump = 0;
    const auto between = placements.subspan(record.beforeDump, number - record.beforeDump - 1);
    record.stage.wrapper |= std::ranges::any_of(
        between, [&](const Placement &inner) { return covers(path, inner.path); });
  }
  std::erase_if(stages, [](const StageRecord &record) {
    return record.beforeDump == 0 && record.afterDump == 0;
  });
  for (size_t i = 0; i < stages.size(); ++i)
    stages[i].stage.index = static_cast<int>(i) + 1;
  return stages;
}

void attributeSegments(std::span<Segment> segments, std::span<const StageRecord> stages) {
  std::unordered_map<int, int> openedBy;
  std::unordered_map<int, int> closedBy;
  for (const StageRecord &record : stages) {
    if (record.beforeDump != 0)
      openedBy[record.beforeDump] = record.stage.index;
    if (record.afterDump != 0)
      closedBy[record.afterDump] = record.stage.index;
  }
  const auto lookUp = [](const std::unordered_map<int, int> &stageOf, int dump) {
    const auto found = stageOf.find(dump);
    return found == stageOf.end() ? 0 : found->second;
  };

  // With threads, MLIR holds diagnostics back until all functions are done, so they follow the
  // Failed headers that they explain.
  std::vector<int> unexplainedFailures;
  int lastErrorStage = 0;
  for (Segment &segment : segments) {
    segment.stage = lookUp(openedBy, segment.dump);
    if (segment.stage == 0)
      segment.stage =
          lookUp(closedBy, segment.dump + (segment.kind == Segment::Kind::Dump ? 0 : 1));
    if (segment.kind == Segment::Kind::Dump) {
      if (stages[segment.stage - 1].stage.failed && segment.stage != lastErrorStage &&
          closedBy.contains(segment.dump))
        unexplainedFailures.push_back(segment.stage);
    } else if (segment.severity == "error") {
      if (segment.stage == 0 && !unexplainedFailures.empty()) {
        segment.stage = unexplainedFailures.front();
        if (unexplainedFailures.size() > 1)
          unexplainedFailures.erase(unexplainedFailures.begin());
      }
      lastErrorStage = segment.stage;
    } else if (segment.severity == "note" && segment.stage == 0) {
      segment.stage = lastErrorStage;
    }
  }
}

} // namespace irscope
