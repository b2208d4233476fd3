#include "core/analysis/StageText.h"

#include "core/analysis/Moment.h"
#include "core/analysis/UnitText.h"

namespace irscope {

Result<std::string> stageText(const Trace &trace, int stage, Side side, Extent extent) {
  const auto [state, snapshot] = TRY(momentOf(trace, stage, side));
  if (extent == Extent::Whole || snapshot.path.empty())
    return renderProgram(trace.pieces(), state);
  const UnitPtr unit = state.at(snapshot.path);
  const std::string text = TRY(renderUnit(trace.pieces(), *unit));
  if (!unit->has(Unit::UsesAliases))
    return text;
  return TRY(MarginDefinitions::read(trace.pieces(), state.margins()))
             ->get()
             .aliasesNeededBy(text) +
         text;
}

Result<std::string> dumpedText(const Trace &trace, int stage, Side side) {
  const StageRecord record = TRY(trace.stageRecord(stage));
  const int dump = side == Side::Before ? record.beforeDump : record.afterDump;
  if (dump == 0)
    return stageText(trace, stage, side, Extent::Unit);
  std::string text = TRY(trace.bodyOf(TRY(trace.dump(dump))));
  // The blank lines at the end only part one dump from the next.
  const size_t lastLineEnd = text.find('\n', text.find_last_not_of(" \t\r\n"));
  if (lastLineEnd != std::string::npos)
    text.resize(lastLineEnd + 1);
  return text;
}

Result<int> firstStageDefining(const Trace &trace, const std::string &symbol) {
  for (const Stage &stage : trace.stages()) {
    const std::optional<Snapshot> result = TRY(trace.stageRecord(stage.index)).after;
    const UnitPtr unit = result ? TRY(trace.dump(result->dump)).unit : nullptr;
    bool found = false;
    if (unit)
      forEachUnit(unit, {}, [&](const UnitPtr &inner, const UnitPath &) {
        found |= inner->symbol == symbol;
      });
    if (found)
      return stage.index;
  }
  return 0;
}

} // namespace irscope
