#pragma once

#include "core/trace/VerdictDraft.h"

namespace irscope {

/// Gathers what dumps show of one run of an LLVM pass. With only a Before dump, the results for the
/// parts of its unit may come from several later dumps.
struct LlvmRun {
  StageDraft *stage = nullptr;
  VerdictDraft finding;
  /// The parts whose result no dump has shown yet.
  size_t openParts = 0;
  std::vector<UnitPtr> inputs;
  std::vector<UnitPtr> results;
  /// It is of the whole module, so `inputs` do not matter.
  bool whole = false;
  /// The log shows its input or result as the state after this dump; 0 where it does not.
  int inputDump = 0;
  int resultDump = 0;

  /// Either unit may be null.
  void note(const VerdictDraft &part, const UnitPtr &input, const UnitPtr &result);
  /// Writes the verdict and both snapshots to the stage.
  void finish(TraceContents &contents);
};

} // namespace irscope
