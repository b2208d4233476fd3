#pragma once

#include "core/query/history/History.h"

#include <array>

namespace irscope {

/// A trace with its history. Both must outlive it.
struct Compile {
  const Trace &trace;
  const History &history;
};

/// One thing of A, and one of B.
template <typename T> using Both = std::array<T, 2>;

/// For each symbol of either compile, its counterpart in the other, or `noSymbol`.
using SymbolPairing = Both<std::vector<SymbolId>>;

/// Symbols pair up by name, within holders that do. Where a name is numbered, as `main_dispatch_3`
/// is, or a pass made it up, the other compile may have given it to something else; such symbols
/// pair up by their first text, by the rest of their names, and by their order. A function that is
/// only declared is never renamed, since its name is all that says what it does.
Result<SymbolPairing> pairSymbols(const Compile &a, const Compile &b);

} // namespace irscope
