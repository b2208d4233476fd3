#include "core/query/module/mlir/WrapperInput.h"

#include "core/producers/Producer.h"

namespace irscope {
namespace {

bool onlyRunsPasses(const Stage &stage) {
  for (const Producer &producer : producers())
    for (const Wrapper &wrapper : producer.wrappers)
      if (wrapper.kind == WrapperKind::OnlyRuns && wrapper.pass == stage.argument)
        return true;
  return false;
}

/// The last dump before the wrapper's children, or 0. They run either all on its own unit or all
/// within that, so the first stage that reaches further is none of them.
Result<int> dumpBeforeChildren(const Trace &trace, const StageRecord &wrapper) {
  const UnitPath &own = wrapper.before->path;
  std::optional<bool> areOnOwnUnit;
  for (int index = wrapper.stage.index - 1; index >= 1; --index) {
    const StageRecord earlier = TRY(trace.stageRecord(index));
    if (!earlier.after || earlier.stage.compilation != wrapper.stage.compilation)
      break;
    const UnitPath &path = earlier.after->path;
    if (!areOnOwnUnit && covers(own, path))
      areOnOwnUnit = path == own;
    if (covers(path, own) && (path != own || !*areOnOwnUnit))
      return earlier.after->dump;
    // Nothing reaches further than the root.
    if (path.size() <= 1 && path == own)
      break;
  }
  return 0;
}

} // namespace

Result<Snapshot> startOfPass(const Trace &trace, const StageRecord &record, Caveats &caveats) {
  if (record.beforeDump != 0)
    return *record.before;
  const auto doubt = [&](std::string_view why) {
    caveats.push_back({CaveatKind::UnseenInput,
                       fmt::format("{}; --mlir-print-ir-before-all would show its input", why)});
  };
  const int dump = onlyRunsPasses(record.stage) ? TRY(dumpBeforeChildren(trace, record)) : 0;
  if (dump != 0) {
    doubt("the pass runs other passes, and where those start is inferred from their order");
    return Snapshot{dump, record.before->path};
  }
  if (record.stage.wrapper)
    doubt("the pass runs other passes, and this is the IR that they left");
  else if (record.stage.verdict == Verdict::Unknown)
    doubt("another pass may have edited the IR since its last dump");
  return *record.before;
}

} // namespace irscope
