#pragma once

#include "core/query/diff/Diff.h"
#include "core/query/history/StageAlignment.h"
#include "core/query/history/SymbolMap.h"

namespace irscope {

struct SymbolDifference {
  /// `func.func` and `f`.
  std::string operation;
  std::string symbol;
  Language language = Language::Mlir;
  /// From A to B; empty where the two converge.
  Diff diff;
  /// Another than `symbol` for one that was renamed.
  std::string symbolInB;
  /// Whether each compile has it at any stage.
  Both<bool> exists{true, true};
};

/// Where some symbols of two compiles start to differ, or cease to.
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
    /// What differed is the same again, or has gone from both.
    Convergence,
  };

  int a = 0;
  int b = 0;
  Kind kind = Kind::Result;
  /// At most 20 of `symbolCount`.
  std::vector<SymbolDifference> symbols;
  size_t symbolCount = 0;
  /// Both compiles end with the same IR all the same.
  bool endsAlike = false;
  /// The symbols are new, and the pass made them of IR that differed already.
  bool inherited = false;
  /// The pass is that of B's stage, which has no partner.
  bool onlyBRuns = false;
};

struct CompileComparison {
  StageAlignment alignment;
  std::vector<Rename> renames;
  /// The first.
  std::optional<Divergence> divergence;
  /// All, in the order of A's stages, where they were asked for. A symbol is here only where it
  /// starts or ceases to differ, and not where a pass carries its difference into a new symbol.
  std::vector<Divergence> places;
  /// Some IR was not compared, since only one log has it in generic form.
  bool formsDiffer = false;
};

enum class Divergences { First, All };

/// Names of values, locations, the order of functions, LLVM's metadata, and the names of symbols
/// that pairSymbols() pairs up make no difference.
Result<CompileComparison> compareCompiles(const Compile &a, const Compile &b,
                                          Divergences wanted = Divergences::First,
                                          const std::stop_token &stop = {});

} // namespace irscope
