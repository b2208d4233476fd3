#pragma once

#include "core/analysis/Diff.h"
#include "core/history/StageAlignment.h"

namespace irscope {

struct PartDifference {
  /// `func.func` and `f`.
  std::string operation;
  std::string symbol;
  Language language = Language::Mlir;
  /// From A to B.
  Diff diff;
};

/// Where two compiles first part.
struct Divergence {
  enum class Kind {
    /// The same pass left different IR.
    Result,
    /// These are the first dumps of the IR that differs, so the inputs may have differed already.
    FirstSight,
    /// A pass that the other does not run here changed the IR. The other's stage is its last one
    /// before that point.
    OnlyInA,
    OnlyInB,
    /// The IR is the same, but the pass failed in only one.
    Failure,
  };

  int a = 0;
  int b = 0;
  Kind kind = Kind::Result;
  /// At most 20 of `partCount`.
  std::vector<PartDifference> parts;
  size_t partCount = 0;
  /// Both compiles end with the same IR all the same.
  bool endsAlike = false;
};

struct CompileComparison {
  StageAlignment alignment;
  std::optional<Divergence> divergence;
  /// Some IR was not compared, since only one log has it in generic form.
  bool formsDiffer = false;
};

/// Names, locations, the order of functions, and LLVM's metadata make no difference.
Result<CompileComparison> compareCompiles(const Compile &a, const Compile &b,
                                          const std::stop_token &stop = {});

} // namespace irscope
