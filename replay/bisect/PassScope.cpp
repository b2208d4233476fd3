#include "replay/bisect/PassScope.h"

#include "core/ir/IrLanguage.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <span>

namespace irscope::bisection {
namespace {

bool holds(const UnitPtr &unit, std::string_view symbol) {
  return unit && (unit->symbol == symbol ||
                  std::ranges::any_of(unit->children,
                                      [&](const UnitPtr &child) { return holds(child, symbol); }));
}

} // namespace

bool PassScope::defines(std::string_view symbol) const {
  return holds(part, symbol);
}

Result<PassScopes> passScopesOf(const Trace &trace, int compilation, int last) {
  PassScopes scopes;
  std::vector<const Stage *> pending;
  bool hasProgram = compilation == 1 && trace.stage(0);
  const std::span stages = std::span(trace.stages()).first(last);
  for (const Stage &stage : std::span(
           std::ranges::lower_bound(stages, compilation, {}, &Stage::compilation), stages.end())) {
    const bool changes = stage.verdict != Verdict::NoOp;
    if (!changes && hasProgram && pending.empty())
      continue;
    const StageRecord record = TRY(trace.stageRecord(stage.index));
    const DumpRecord dump = TRY(trace.dump(record.after ? record.after->dump : record.ownDump()));
    const bool isWhole = dump.path.empty();
    const bool isLoop = dump.unit && dump.unit->operation == llvm_unit::loop;
    // It stands beside the program, and nothing in the program calls it yet.
    const bool isDetached = irLanguage(stage.language).nestsOperations() && hasProgram &&
                            !isWhole && dump.path.front() > 0;

    if (record.after && !isLoop && !isDetached && irLanguage(stage.language).isRunnable)
      std::erase_if(pending, [&](const Stage *earlier) {
        PassScope &scope = scopes[earlier->index];
        if (!scope.dumpsLoop || isWhole || holds(dump.unit, earlier->symbol))
          scope.shownAt = stage.index;
        return scope.shownAt.has_value();
      });
    if (changes) {
      scopes[stage.index] = {.shownAt =
                                 isLoop || isDetached ? std::nullopt : std::optional(stage.index),
                             .dumpsLoop = isLoop,
                             .precedesProgram = !hasProgram,
                             .hasInput = record.before.has_value(),
                             .hasResult = record.after.has_value(),
                             .revealsProgram = isWhole && !hasProgram && record.beforeDump == 0,
                             .part = isWhole ? nullptr : dump.unit};
      if (isLoop || isDetached)
        pending.push_back(&stage);
    }
    hasProgram |= isWhole;
  }
  return scopes;
}

} // namespace irscope::bisection
