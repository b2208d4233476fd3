#include "replay/bisect/PassScope.h"

#include "core/ir/IrLanguage.h"
#include "core/trace/LlvmUnits.h"
#include "core/trace/ShippedStage.h"

#include <algorithm>
#include <span>

namespace irscope::bisection {
namespace {

bool holds(const UnitPtr &unit, std::string_view symbol) {
  return unit && (unit->symbol == symbol ||
                  std::ranges::any_of(unit->children,
                                      [&](const UnitPtr &child) { return holds(child, symbol); }));
}

/// A unit that holds one for each function of shipped PTX.
Result<UnitPtr> functionsOf(const Trace &trace, const Stage &shipped, const Unit &text) {
  Unit module;
  for (SymbolEntry &function :
       TRY(irLanguage(shipped.language).listSymbols(TRY(trace.pieces().read(text)))))
    module.children.push_back(
        std::make_shared<const Unit>(Unit{.symbol = std::move(function.symbol)}));
  return std::make_shared<const Unit>(std::move(module));
}

} // namespace

bool PassScope::defines(std::string_view symbol) const {
  return holds(part, symbol);
}

Result<PassScopes> passScopesOf(const Trace &trace, int compilation, int last) {
  PassScopes scopes;
  std::vector<const Stage *> pending;
  std::vector<const Stage *> machinePasses;
  bool hasProgram = compilation == 1 && trace.stage(0);
  const std::span stages = std::span(trace.stages()).first(last);
  for (const Stage &stage : std::span(
           std::ranges::lower_bound(stages, compilation, {}, &Stage::compilation), stages.end())) {
    const bool changes = stage.verdict != Verdict::NoOp;
    if (!changes && hasProgram && pending.empty())
      continue;
    const StageRecord record = TRY(trace.stageRecord(stage.index));
    const DumpRecord dump = TRY(trace.dump(record.after ? record.after->dump : record.ownDump()));
    if (isShipped(stage)) {
      scopes[stage.index] = {.shownAt = stage.index,
                             .hasInput = true,
                             .hasResult = record.after.has_value(),
                             .part =
                                 dump.unit ? TRY(functionsOf(trace, stage, *dump.unit)) : nullptr};
      // It holds all the work of LLVM's passes, which no dump may have shown in a form that runs.
      std::ranges::copy(pending, std::back_inserter(machinePasses));
      for (const Stage *earlier : std::exchange(machinePasses, {}))
        if (earlier->compilation == stage.compilation &&
            !irLanguage(earlier->language).nestsOperations())
          scopes[earlier->index].shownAt = stage.index;
      continue;
    }
    const bool isMachine = !irLanguage(stage.language).isRunnable;
    const bool isWhole = dump.path.empty();
    const bool isLoop = dump.unit && dump.unit->operation == llvm_unit::loop;
    // It stands beside the program, and nothing in the program calls it yet.
    const bool isDetached = irLanguage(stage.language).nestsOperations() && hasProgram &&
                            !isWhole && dump.path.front() > 0;

    if (record.after && !isLoop && !isDetached && !isMachine)
      std::erase_if(pending, [&](const Stage *earlier) {
        PassScope &scope = scopes[earlier->index];
        if (!scope.dumpsLoop || isWhole || holds(dump.unit, earlier->symbol))
          scope.shownAt = stage.index;
        return scope.shownAt.has_value();
      });
    if (changes) {
      scopes[stage.index] = {
          .shownAt = isLoop || isDetached || isMachine ? std::nullopt : std::optional(stage.index),
          .dumpsLoop = isLoop,
          .precedesProgram = !hasProgram,
          .hasInput = record.before.has_value(),
          .hasResult = record.after.has_value(),
          .revealsProgram = isWhole && !hasProgram && record.beforeDump == 0,
          .part = isWhole ? nullptr : dump.unit};
      if (isLoop || isDetached)
        pending.push_back(&stage);
      if (isMachine)
        machinePasses.push_back(&stage);
    }
    hasProgram |= isWhole;
  }
  return scopes;
}

Result<PassScopes> nestedScopesOf(const Trace &trace, int first, int last) {
  PassScopes scopes;
  for (int index = first; index <= last; ++index) {
    const StageRecord record = TRY(trace.stageRecord(index));
    if (record.stage.verdict == Verdict::NoOp)
      continue;
    const DumpRecord dump = TRY(trace.dump(record.after ? record.after->dump : record.ownDump()));
    const bool isWhole = dump.path.size() == 1 && dump.unit && dump.unit->isModule();
    scopes[index] = {.shownAt = index,
                     .precedesProgram = index == first,
                     .hasInput = record.before.has_value(),
                     .hasResult = record.after.has_value(),
                     .part = isWhole ? nullptr : dump.unit};
  }
  return scopes;
}

} // namespace irscope::bisection
