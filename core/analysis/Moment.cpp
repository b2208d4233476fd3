#include "core/analysis/Moment.h"

#include "core/Text.h"
#include "core/analysis/UnitText.h"

#include <algorithm>

namespace irscope {
namespace {

Result<std::string> withinMargins(const PieceStore &pieces, const std::string &text,
                                  const Margins &margins) {
  const std::string epilogue = TRY(pieces.read(margins.epilogue));
  const std::string_view trailer = trim(epilogue);
  return fmt::format("{}{}{}{}", TRY(pieces.read(margins.prologue)), text, trailer,
                     trailer.empty() ? "" : "\n");
}

} // namespace

Result<Moment> momentOf(const Trace &trace, int stage, Side side) {
  const StageRecord record = TRY(trace.stageRecord(stage));
  const std::optional<Snapshot> &snapshot = side == Side::Before ? record.before : record.after;
  if (!snapshot)
    return fail(ErrorKind::Unsupported, "{}: the log does not show the {} of stage {}: {}",
                trace.sourceName(), side == Side::Before ? "input" : "result", stage,
                record.stage.reason);
  Moment moment{.snapshot = *snapshot};
  const std::vector<DumpRecord> dumps = TRY(trace.dumpsInForce(snapshot->dump));
  if (!std::ranges::all_of(dumps,
                           [&](const DumpRecord &dump) { return moment.state.splice(dump); }) ||
      (!snapshot->path.empty() && !moment.state.at(snapshot->path)))
    return fail(ErrorKind::BadInput, "{}: the trace is damaged at stage {}; ingest its log again",
                trace.sourceName(), stage);
  return moment;
}

Result<std::string> renderInModule(const PieceStore &pieces, const std::vector<UnitPtr> &units,
                                   const Margins &margins) {
  // The verifier insists on this attribute wherever a kernel is launched by name.
  const bool holdsKernels = std::ranges::any_of(units, [](const UnitPtr &unit) {
    return unit->operation == "gpu.module" || unit->operation == "gpu.binary";
  });
  std::string text = holdsKernels ? "module attributes {gpu.container_module} {\n" : "module {\n";
  for (const UnitPtr &unit : units)
    text += TRY(renderUnit(pieces, *unit, 1));
  return withinMargins(pieces, text + "}\n", margins);
}

Result<std::string> renderProgram(const PieceStore &pieces, const ProgramState &state) {
  const std::vector<UnitPtr> loose = state.looseUnits();
  if (!state.hasRoot())
    return loose.size() == 1 && loose[0]->isModule() ? renderUnit(pieces, *loose[0])
                                                     : renderInModule(pieces, loose, {});
  Unit root = *state.at({});
  // A symbol that a wrapper has made since the root's dump belongs somewhere in it.
  if (root.has(Unit::Container))
    std::ranges::copy_if(loose, std::back_inserter(root.children),
                         [](const UnitPtr &unit) { return !unit->symbol.empty(); });
  return withinMargins(pieces, TRY(renderUnit(pieces, root)), state.margins());
}

} // namespace irscope
