#include "parser/infer/SavedPhases.h"

#include "core/query/equivalence/mlir/MlirComparer.h"
#include "core/trace/VerdictDraft.h"

namespace irscope {
namespace {

Result<VerdictDraft> verdictOf(const LoggedDump &before, const LoggedDump &after,
                               const PieceStore &pieces) {
  if (!before.body->unit)
    return VerdictDraft::unknown("the file of the phase before it cannot be read");
  if (before.header.language != after.header.language)
    return VerdictDraft::changed("it translates the IR, so its diff compares plain lines");
  const Result<Equivalence> equivalence = MlirComparer(pieces).compare(
      {before.body->unit, before.body->margins}, {after.body->unit, after.body->margins});
  if (!equivalence && equivalence.error().kind == ErrorKind::BadInput)
    return VerdictDraft::unknown(equivalence.error().message);
  if (TRY(equivalence) == Equivalence::FormsDiffer)
    return VerdictDraft::unknown("only one side is in generic form");
  return *equivalence == Equivalence::Same
             ? VerdictDraft()
             : VerdictDraft{Verdict::Changed, {}, *equivalence == Equivalence::LocationsDiffer};
}

} // namespace

Result<void> analyzeSavedPhases(std::span<const LoggedDump> dumps, const PieceStore &pieces,
                                TraceContents &contents) {
  for (int compilation = 0; const LoggedDump &dump : dumps) {
    const DumpHeader &header = dump.header;
    StageDraft &stage = contents.stages.emplace_back(StageDraft{.pass = header.pass,
                                                                .operation = header.operation,
                                                                .symbol = header.symbol,
                                                                .index = dump.number,
                                                                .afterDump = dump.number,
                                                                .language = header.language});
    compilation += dump.followsEnd ? 1 : 0;
    DumpDraft &draft = contents.dumps[dump.number - 1];
    draft.margins = dump.body->margins;
    draft.compilation = compilation;
    if (!dump.body->unit) {
      VerdictDraft::unknown(dump.body->problem).applyTo(stage, contents.names);
      continue;
    }
    draft.unit = dump.body->unit->id;
    stage.after = contents.pack({dump.number});
    if (dump.followsEnd) {
      VerdictDraft::unknown("no file shows the IR before it").applyTo(stage, contents.names);
      continue;
    }
    const LoggedDump &previous = dumps[dump.number - 2];
    TRY(verdictOf(previous, dump, pieces)).applyTo(stage, contents.names);
    if (previous.body->unit)
      stage.before = contents.pack({previous.number});
  }
  return {};
}

} // namespace irscope
