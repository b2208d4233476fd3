#include "parser/infer/llvm/FunctionHistory.h"

namespace irscope {
namespace {

constexpr const char *firstSight =
    "no earlier dump shows this function; add -print-before-all, or give the source with --input";
constexpr const char *loopsInBetween =
    "loop passes have run since the function's last dump, and theirs show only the loop; add "
    "-print-loop-func-scope or -print-module-scope";

} // namespace

Result<VerdictDraft> FunctionHistory::verdictOfFunction(const Unit &dumped, bool neighbours,
                                                        bool loopPassFollowed,
                                                        LlvmComparer &comparer) const {
  if (loop && !loopPassFollowed && doubt.empty() &&
      !TRY(comparer.holdsRenamedBlocks(dumped, *loop)))
    return VerdictDraft::changed(loopVerdict == Verdict::NoOp
                                     ? ""
                                     : "its diff also shows the work of the loop passes before it");
  if (!unit)
    return VerdictDraft::unknown(firstSight);
  VerdictDraft finding = TRY(comparer.compareCode(*unit, dumped, neighbours));
  if (finding.verdict == Verdict::NoOp)
    return loopVerdict == Verdict::Changed ? VerdictDraft::unknown(loopsInBetween) : finding;
  if (!doubt.empty())
    return VerdictDraft::unknown(doubt);
  return loop && (loopVerdict != Verdict::NoOp || loopPassFollowed)
             ? VerdictDraft::unknown(loopsInBetween)
             : finding;
}

Result<VerdictDraft> FunctionHistory::verdictOfLoop(const Unit &dumped,
                                                    LlvmComparer &comparer) const {
  if ((loop && TRY(comparer.holdsBlocks(*loop, dumped))) ||
      (unit && TRY(comparer.holdsBlocks(*unit, dumped))))
    return VerdictDraft();
  if (!unit)
    return VerdictDraft::unknown(firstSight);
  if (!doubt.empty())
    return VerdictDraft::unknown(doubt);
  return loopVerdict == Verdict::NoOp ? VerdictDraft::changed()
                                      : VerdictDraft::unknown(loopsInBetween);
}

} // namespace irscope
