#include "core/query/module/mlir/MlirModuleReader.h"

#include "core/query/module/mlir/MlirText.h"
#include "core/query/module/mlir/ModuleCompletion.h"
#include "core/query/module/mlir/NarrowedModule.h"
#include "core/query/module/mlir/WrapperInput.h"

namespace irscope {
namespace {

/// The last module beside the program, as a program of its own.
Result<ProgramState> nestedProgram(const Trace &trace, const Snapshot &snapshot,
                                   const ProgramState &outer) {
  uint32_t tree = outer.trees().size() - 1;
  while (tree > 0 && !(outer.trees()[tree] && outer.trees()[tree]->isModule()))
    --tree;
  DumpRecord root{.unit = outer.trees()[tree]};
  for (const DumpRecord &dump : TRY(trace.dumpsInForce(snapshot.dump)))
    if (dump.path == UnitPath{tree})
      root.margins = dump.margins;
  ProgramState nested;
  nested.splice(root);
  for (const UnitPtr &unit : std::span(outer.trees()).subspan(tree + 1))
    nested.splice({.unit = unit, .path = {static_cast<uint32_t>(nested.trees().size())}});
  return nested;
}

class MlirModuleReader : public ModuleReader {
public:
  Result<std::string> stageText(const StageSide &at, Extent extent) const override {
    return mlirText(at.trace, at.snapshot(), extent);
  }

  Result<std::string> symbolText(const StageSide &at, const Stage &named) const override {
    const ProgramState state = TRY(programAt(at.trace, at.snapshot()));
    const std::string key = Unit{.operation = named.operation, .symbol = named.symbol}.familyKey();
    const auto isNamed = [&](const UnitPtr &unit) { return unit && unit->familyKey() == key; };
    UnitPtr found = state.at(at.snapshot().path);
    for (const UnitPtr &tree : state.trees())
      if (tree)
        forEachUnit(tree, {}, [&](const UnitPtr &unit, const UnitPath &) {
          found = isNamed(found) ? found : unit;
        });
    return isNamed(found) ? renderWithAliases(at.trace.pieces(), *found, state.margins()) : "";
  }

  Result<ReplayModule> replayModule(const StageSide &at, const std::string &entry) const override {
    ProgramState state = TRY(programAt(at.trace, at.snapshot()));
    if (TRY(startOfNestedCompile(at.trace, at.record.stage.index)) != 0 &&
        std::ranges::none_of(state.at({})->children, [&](const UnitPtr &unit) {
          return !entry.empty() && unit->symbol == entry;
        }))
      state = TRY(nestedProgram(at.trace, at.snapshot(), state));
    return completeModule(at.trace, state, at.snapshot().dump, entry);
  }

  Result<ReplayModule> passInput(const StageSide &at) const override {
    Caveats caveats;
    ReplayModule module =
        TRY(narrowedModule(at.trace, TRY(startOfPass(at.trace, at.record, caveats))));
    addCaveats(module.caveats, caveats);
    return module;
  }
};

} // namespace

const ModuleReader &mlirModuleReader() {
  static const MlirModuleReader reader;
  return reader;
}

} // namespace irscope
