#pragma once

#include "core/query/history/History.h"

namespace irscope {

/// The names of what a stage ran on and of what holds that, innermost first; for a call graph
/// component, of each function. None is there twice. They last as long as `history` and `stage`.
std::vector<std::string_view> scopeOf(const History &history, const Stage &stage);

/// The outermost symbol around `tracked` that is not the whole program: a dispatch's executable, a
/// `gpu.module`, or else the symbol itself.
SymbolId topLevelOf(const History &history, SymbolId tracked);

/// The symbol's operation after a stage; where it is not there then, the one that it first has.
const std::string &operationAt(const History &history, SymbolId tracked, int stage);

} // namespace irscope
