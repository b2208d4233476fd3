#pragma once

#include "core/query/equivalence/llvm/LlvmComparer.h"

namespace irscope {

/// What the dumps so far show of one LLVM function, and so what a new one says of the passes since.
struct FunctionHistory {
  /// Its last dump in full; null where there is none.
  UnitPtr unit;
  int shownAt = 0;
  /// Why a difference from `unit` may not be the next pass's doing; else empty.
  std::string doubt;

  /// The last dump of one of its loops since, and what all of those came to.
  UnitPtr loop;
  Verdict loopVerdict = Verdict::NoOp;

  /// Judges a dump of the function. `loopPassFollowed` says that a loop pass ran after `loop`.
  Result<VerdictDraft> verdictOfFunction(const Unit &dumped, bool neighbours, bool loopPassFollowed,
                                         LlvmComparer &comparer) const;
  /// Judges the first dump of a loop in a run of loop passes.
  Result<VerdictDraft> verdictOfLoop(const Unit &dumped, LlvmComparer &comparer) const;
};

} // namespace irscope
