#include "core/query/module/StageText.h"

#include "core/query/module/llvm/LlvmModule.h"
#include "core/query/module/llvm/LlvmText.h"
#include "core/query/module/llvm/LoopFinder.h"
#include "core/query/module/mlir/MlirText.h"
#include "core/query/module/mlir/ModuleCompletion.h"
#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"

namespace irscope {
namespace {

Result<Snapshot> snapshotOf(const Trace &trace, const StageRecord &record, Side side) {
  const std::optional<Snapshot> &snapshot = side == Side::Before ? record.before : record.after;
  if (snapshot)
    return *snapshot;
  const std::string &reason = record.stage.reason;
  return fail(ErrorKind::Unsupported, "{}: the log does not show the {} of stage {}{}{}",
              trace.sourceName(), side == Side::Before ? "input" : "result", record.stage.index,
              reason.empty() ? "" : ": ", reason);
}

Result<std::string> textOf(const Trace &trace, int stage, Side side, Extent extent, bool forDiff) {
  const StageRecord record = TRY(trace.stageRecord(stage));
  if (side == Side::Before && TRY(translates(trace, stage)))
    return textOf(trace, stage - 1, Side::After, extent, forDiff);
  const Snapshot snapshot = TRY(snapshotOf(trace, record, side));
  if (record.stage.language == Language::Mlir)
    return mlirText(trace, snapshot, extent);
  if (record.stage.language == Language::Ptx)
    return trace.bodyOf(TRY(trace.dump(snapshot.dump)));
  return llvmText(trace, record.stage, snapshot, side, extent, forDiff);
}

} // namespace

Result<bool> translates(const Trace &trace, int stage) {
  if (stage <= 1)
    return false;
  const std::optional<Snapshot> input = TRY(trace.stageRecord(stage)).before;
  const Language own = trace.stages()[stage - 1].language;
  const Language earlier = trace.stages()[stage - 2].language;
  return input && own != earlier && (earlier == Language::Mlir || own == Language::Ptx) &&
         input->dump == TRY(trace.dumpsOf(stage - 1)).after;
}

Result<std::string> stageText(const Trace &trace, int stage, Side side, Extent extent) {
  return textOf(trace, stage, side, extent, false);
}

Result<std::string> comparableText(const Trace &trace, int stage, Side side, Extent extent) {
  const StageRecord record = TRY(trace.stageRecord(stage));
  const Side other = side == Side::Before ? Side::After : Side::Before;
  const auto snapshot = [&](Side which) -> const Snapshot & {
    return which == Side::Before ? *record.before : *record.after;
  };
  const auto showsLoop = [&](Side which) {
    const std::vector<UnitPtr> &units = snapshot(which).units;
    return !units.empty() && units.front()->operation == llvm_unit::loop;
  };
  if (extent == Extent::Whole || record.stage.operation != llvm_unit::loop || !record.before ||
      !record.after || showsLoop(side) || !showsLoop(other))
    return textOf(trace, stage, side, extent, true);

  // Where only one side is a loop's dump, the other is cut down to that loop.
  const auto read = [&]() -> Result<std::shared_ptr<LoopFinder>> {
    return std::make_shared<LoopFinder>(TRY(textOf(trace, stage, side, extent, true)));
  };
  const Snapshot &own = snapshot(side);
  const bool isOneFunction = !own.path.empty() && own.units.size() == 1 &&
                             own.units.front()->operation != llvm_unit::changes;
  const std::shared_ptr<const LoopFinder> finder =
      isOneFunction ? TRY(trace.pieces().derived().get<LoopFinder>(own.units.front()->id, read))
                    : TRY(read());
  return finder->find(TRY(textOf(trace, stage, other, extent, true)));
}

Result<std::string> symbolText(const Trace &trace, int stage, const Stage &named) {
  const StageRecord record = TRY(trace.stageRecord(stage));
  Snapshot snapshot = TRY(snapshotOf(trace, record, Side::After));
  if (record.stage.language == Language::Mlir) {
    const ProgramState state = TRY(programAt(trace, snapshot));
    const std::string key = Unit{.operation = named.operation, .symbol = named.symbol}.familyKey();
    const auto isNamed = [&](const UnitPtr &unit) { return unit && unit->familyKey() == key; };
    UnitPtr found = state.at(snapshot.path);
    for (const UnitPtr &tree : state.trees())
      if (tree)
        forEachUnit(tree, {}, [&](const UnitPtr &unit, const UnitPath &) {
          found = isNamed(found) ? found : unit;
        });
    return isNamed(found) ? renderWithAliases(trace.pieces(), *found, state.margins()) : "";
  }
  const LlvmProgram program = TRY(LlvmProgram::at(trace, snapshot));
  snapshot = {snapshot.dump, {0}, program.machineFunctions};
  if (named.language != Language::Machine) {
    snapshot.units.clear();
    for (const LlvmProgram::Function &function : program.functions)
      snapshot.units.push_back(function.unit);
  }
  std::erase_if(snapshot.units, [&](const UnitPtr &unit) {
    return (", " + named.symbol + ", ").find(", " + unit->symbol + ", ") == std::string::npos;
  });
  return llvmText(trace, record.stage, snapshot, Side::After, Extent::Unit, true);
}

Result<ReplayModule> replayModule(const Trace &trace, int stage, Side side,
                                  const std::string &entry) {
  if (side == Side::Before && TRY(translates(trace, stage)))
    return replayModule(trace, stage - 1, Side::After, entry);
  const StageRecord record = TRY(trace.stageRecord(stage));
  const Snapshot snapshot = TRY(snapshotOf(trace, record, side));
  if (record.stage.language == Language::Mlir)
    return completeModule(trace, TRY(programAt(trace, snapshot)), snapshot.dump, entry);
  if (record.stage.language == Language::Ptx)
    return ReplayModule{TRY(stageText(trace, stage, side, Extent::Whole))};
  if (record.stage.language == Language::Machine)
    return fail(ErrorKind::Unsupported,
                "stage {} is Machine IR, whose dumps LLVM cannot read back; replay a stage before "
                "instruction selection",
                stage);
  const LlvmProgram program = TRY(LlvmProgram::at(trace, snapshot));
  TRY(checkUpToDate(trace.pieces(), program));
  return assembleModule(trace, program, snapshot.dump);
}

Result<std::string> dumpedText(const Trace &trace, int stage, Side side) {
  const StageRecord record = TRY(trace.stageRecord(stage));
  const int dump = side == Side::Before ? record.beforeDump : record.afterDump;
  std::string text = dump == 0 ? "" : TRY(trace.bodyOf(TRY(trace.dump(dump))));
  if (trim(text).empty())
    return stageText(trace, stage, side, Extent::Unit);
  // The blank lines at the end only part one dump from the next.
  const size_t lastLineEnd = text.find('\n', text.find_last_not_of(" \t\r\n"));
  if (lastLineEnd != std::string::npos)
    text.resize(lastLineEnd + 1);
  return text;
}

Result<int> firstStageDefining(const Trace &trace, const std::string &symbol) {
  // An IREE dispatch counts from its HAL executable on, since it has no bindings before.
  int outlined = 0;
  for (const Stage &stage : trace.stages()) {
    const std::optional<Snapshot> result = TRY(trace.stageRecord(stage.index)).after;
    const UnitPtr unit = result ? TRY(trace.dump(result->dump)).unit : nullptr;
    std::string definer;
    if (unit)
      forEachUnit(unit, {}, [&](const UnitPtr &inner, const UnitPath &) {
        if (definer.empty() && inner->symbol == symbol)
          definer = inner->operation;
      });
    if (outlined == 0 &&
        (definer == "flow.executable.export" || definer == "stream.executable.export"))
      outlined = stage.index;
    if (outlined == 0 ? !definer.empty() : definer == "hal.executable.export")
      return stage.index;
  }
  return outlined;
}

} // namespace irscope
