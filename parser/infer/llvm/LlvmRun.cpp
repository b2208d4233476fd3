#include "parser/infer/llvm/LlvmRun.h"

namespace irscope {

void LlvmRun::note(const VerdictDraft &part, const UnitPtr &input, const UnitPtr &result) {
  finding.merge(part);
  if (input && !whole)
    inputs.push_back(input);
  if (result && (!whole || (resultDump == inputDump && result != input)))
    results.push_back(result);
}

void LlvmRun::finish(TraceContents &contents) {
  if (openParts > 0)
    finding.merge(VerdictDraft::unknown("no later dump shows its result; add -print-after-all"));
  finding.applyTo(*stage, contents.names);
  const UnitPath path = whole ? UnitPath() : UnitPath{0};
  if (inputDump != 0 && (whole || !inputs.empty()))
    stage->before = contents.pack({inputDump, path, std::move(inputs)});
  const bool shown = stage->afterDump != 0 || finding.verdict != Verdict::Unknown;
  if (resultDump != 0 && shown && (whole || !results.empty()))
    stage->after = contents.pack({resultDump, path, std::move(results)});
}

} // namespace irscope
