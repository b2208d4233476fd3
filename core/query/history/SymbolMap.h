#pragma once

#include "core/query/history/PartPairing.h"

#include <map>

namespace irscope {

/// A part that has one symbol in A and another in B.
struct Rename {
  std::string operation;
  Both<std::string> symbols;
};

/// Gives B's text A's symbols, so that only a reference to something else is a difference.
class SymbolMap {
public:
  /// `b`'s history must outlive it.
  SymbolMap(const Compile &a, const Compile &b, const PartPairing &pairing);

  /// Each pair of names once, in the order of A.
  const std::vector<Rename> &renames() const { return renames_; }

  /// What A calls that which has this symbol in this part of B.
  std::string_view nameInA(std::string_view symbol, PartId part) const;
  /// The same for all the symbols in a text of that part.
  std::string apply(std::string_view text, PartId part) const;

private:
  using Names = std::map<std::string, std::string, std::less<>>;

  const History &history_;
  std::vector<Rename> renames_;
  /// B's symbols to A's, by top-level part, since two dispatches may each have a `@scratch_0`.
  std::map<PartId, Names> local_;
  /// The same by compilation.
  std::map<int, Names> global_;
};

} // namespace irscope
