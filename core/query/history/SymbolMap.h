#pragma once

#include "core/query/history/SymbolPairing.h"

#include <map>

namespace irscope {

/// What has one name in A and another in B.
struct Rename {
  std::string operation;
  Both<std::string> symbols;
};

/// Gives B's text A's symbols, so that only a reference to something else is a difference.
class SymbolMap {
public:
  /// `b`'s history must outlive it.
  SymbolMap(const Compile &a, const Compile &b, const SymbolPairing &pairing);

  /// Each pair of names once, in the order of A.
  const std::vector<Rename> &renames() const { return renames_; }

  /// What A calls that which has this name within `tracked` of B.
  std::string_view nameInA(std::string_view symbol, SymbolId tracked) const;
  /// The same for all the symbols in a text within it.
  std::string apply(std::string_view text, SymbolId tracked) const;

private:
  using Names = std::map<std::string, std::string, std::less<>>;

  const History &history_;
  std::vector<Rename> renames_;
  /// B's symbols to A's, by top-level symbol, since two dispatches may each have a `@scratch_0`.
  std::map<SymbolId, Names> local_;
  /// The same by compilation.
  std::map<int, Names> global_;
};

} // namespace irscope
