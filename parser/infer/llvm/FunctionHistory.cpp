#include "parser/infer/llvm/FunctionHistory.h"

namespace irscope {
namespace {

constexpr const char *firstSight =
    "no earlier dump shows this function; add -print-before-all, or give the source with --input";
constexpr const char *loopsInBetween =
    "loop passes have run since the function's last dump, and theirs show only the loop; add "
    "-print-loop-func-scope or -print-module-scope";

} // namespace

Result<Finding> FunctionHistory::judgeFunction(const Unit &dumped, bool neighbours,
                                               bool loopPassFollowed,
                                               LlvmComparer &comparer) const {
  if (loop && !loopPassFollowed && doubt.empty() &&
      !TRY(comparer.holdsRenamedBlocks(dumped, *loop)))
    return Finding::changed(loopVerdict == Verdict::NoOp
                                ? ""
                                : "its diff also shows the work of the loop passes before it");
  if (!unit)
    return Finding::unknown(firstSight);
  Finding finding = TRY(comparer.compareCode(*unit, dumped, neighbours));
  if (finding.verdict == Verdict::NoOp)
    return loopVerdict == Verdict::Changed ? Finding::unknown(loopsInBetween) : finding;
  if (!doubt.empty())
    return Finding::unknown(doubt);
  return loop && (loopVerdict != Verdict::NoOp || loopPassFollowed)
             ? Finding::unknown(loopsInBetween)
             : finding;
}

Result<Finding> FunctionHistory::judgeLoop(const Unit &dumped, LlvmComparer &comparer) const {
  if ((loop && TRY(comparer.holdsBlocks(*loop, dumped))) ||
      (unit && TRY(comparer.holdsBlocks(*unit, dumped))))
    return Finding();
  if (!unit)
    return Finding::unknown(firstSight);
  if (!doubt.empty())
    return Finding::unknown(doubt);
  return loopVerdict == Verdict::NoOp ? Finding::changed() : Finding::unknown(loopsInBetween);
}

} // namespace irscope
