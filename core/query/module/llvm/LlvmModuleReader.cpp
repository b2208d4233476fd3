#include "core/query/module/llvm/LlvmModuleReader.h"

#include "core/query/module/llvm/LlvmModule.h"
#include "core/query/module/llvm/LlvmText.h"
#include "core/query/module/llvm/LoopFinder.h"
#include "core/trace/LlvmUnits.h"

namespace irscope {
namespace {

bool showsLoop(const Snapshot &snapshot) {
  return !snapshot.units.empty() && snapshot.units.front()->operation == llvm_unit::loop;
}

Result<std::string> textOf(const StageSide &at, Extent extent, bool forDiff) {
  return llvmText(at.trace, at.record.stage, at.snapshot(), at.side, extent, forDiff);
}

class LlvmModuleReader : public ModuleReader {
public:
  Result<std::string> stageText(const StageSide &at, Extent extent) const override {
    return textOf(at, extent, false);
  }

  Result<std::string> comparableText(const StageSide &at, Extent extent) const override {
    const StageRecord &record = at.record;
    const StageSide other{at.trace, record, at.side == Side::Before ? Side::After : Side::Before};
    const Snapshot &own = at.snapshot();
    if (extent == Extent::Whole || record.stage.operation != llvm_unit::loop || !record.before ||
        !record.after || showsLoop(own) || !showsLoop(other.snapshot()))
      return textOf(at, extent, true);

    // Where only one side is a loop's dump, the other is cut down to that loop.
    const auto read = [&]() -> Result<std::shared_ptr<LoopFinder>> {
      return std::make_shared<LoopFinder>(TRY(textOf(at, extent, true)));
    };
    const bool isOneFunction = !own.path.empty() && own.units.size() == 1 &&
                               own.units.front()->operation != llvm_unit::changes;
    const std::shared_ptr<const LoopFinder> finder =
        isOneFunction
            ? TRY(at.trace.pieces().derived().get<LoopFinder>(own.units.front()->id, read))
            : TRY(read());
    return finder->find(TRY(textOf(other, extent, true)));
  }

  Result<std::string> symbolText(const StageSide &at, const Stage &named) const override {
    const LlvmProgram program = TRY(LlvmProgram::at(at.trace, at.snapshot()));
    Snapshot snapshot{at.snapshot().dump, {0}, program.machineFunctions};
    if (named.language != Language::Machine) {
      snapshot.units.clear();
      for (const LlvmProgram::Function &function : program.functions)
        snapshot.units.push_back(function.unit);
    }
    std::erase_if(snapshot.units, [&](const UnitPtr &unit) {
      return (", " + named.symbol + ", ").find(", " + unit->symbol + ", ") == std::string::npos;
    });
    return llvmText(at.trace, at.record.stage, snapshot, at.side, Extent::Unit, true);
  }

  Result<ReplayModule> replayModule(const StageSide &at,
                                    const std::string & /*entry*/) const override {
    if (at.record.stage.language == Language::Machine)
      return fail(
          ErrorKind::Unsupported,
          "stage {} is Machine IR, whose dumps LLVM cannot read back; replay a stage before "
          "instruction selection",
          at.record.stage.index);
    const LlvmProgram program = TRY(LlvmProgram::at(at.trace, at.snapshot()));
    TRY(checkUpToDate(at.trace.pieces(), program));
    return assembleModule(at.trace, program, at.snapshot().dump);
  }
};

} // namespace

const ModuleReader &llvmModuleReader() {
  static const LlvmModuleReader reader;
  return reader;
}

} // namespace irscope
