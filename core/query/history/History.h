#pragma once

#include "core/trace/Trace.h"

#include <span>
#include <stop_token>

namespace irscope {

/// Why a symbol's text differs from what it was.
enum class Cause {
  /// No earlier dump shows the symbol, so it was there by this stage.
  FirstSight,
  Pass,
  /// The stage's verdict is unknown, so passes before it may have done this.
  Doubt,
  /// The stage did nothing, and printed the symbol another way.
  Spelling,
};

/// The text of a symbol from one dump on.
struct Version {
  int stage = 0;
  int dump = 0;
  Cause cause = Cause::FirstSight;
  /// Null once the symbol has gone. Only its head and tail are the symbol's own.
  UnitPtr unit;
  PrologueEpilogue margins;

  /// It shows only one of the function's loops, or only changed lines.
  bool isFragment() const;
};

using SymbolId = uint32_t;
inline constexpr SymbolId noSymbol = UINT32_MAX;

/// A function, a global, or a module without what it holds, followed through a compilation.
struct TrackedSymbol {
  /// See Unit::familyKey().
  std::string key;
  std::string symbol;
  int compilation = 1;
  Language language = Language::Mlir;
  /// What holds it, where any dump shows that.
  SymbolId parent = noSymbol;
  /// It is the whole program.
  bool isRoot = false;
  /// In log order; never empty.
  std::vector<Version> versions;
};

/// A trace turned on its side: for each symbol, the stages at which its text changed.
/// It holds no text, and costs a step for each dump and each distinct unit.
class History {
public:
  static Result<History> of(const Trace &trace, const std::stop_token &stop = {});

  const std::vector<TrackedSymbol> &symbols() const { return symbols_; }

  /// What the stage's pass ran on: one symbol, several for a call graph component, or none where
  /// the log does not show it.
  std::span<const SymbolId> subjectsOf(int stage) const { return subjects_.at(stage); }
  /// Whether the stage's pass ran on the symbol, or on something that holds it.
  bool reaches(int stage, SymbolId tracked) const;

  /// How many of the symbol's versions there were once the stage had run.
  size_t versionCount(SymbolId tracked, int stage) const;
  /// The last of those that is no fragment; null where there is none.
  const Version *versionAfter(SymbolId tracked, int stage) const;

private:
  std::vector<TrackedSymbol> symbols_;
  std::vector<std::vector<SymbolId>> subjects_;
  std::vector<int> ownDumps_;
};

} // namespace irscope
