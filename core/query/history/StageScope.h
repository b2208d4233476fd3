#pragma once

#include "core/query/history/History.h"

namespace irscope {

/// The names of what a stage ran on and of what holds that, innermost first; for a call graph
/// component, of each function. None is there twice. They last as long as `history` and `stage`.
std::vector<std::string_view> scopeOf(const History &history, const Stage &stage);

/// The outermost part around `part` that is not the whole program: a dispatch's executable, a
/// `gpu.module`, or else the part itself.
PartId topLevelOf(const History &history, PartId part);

/// The part's operation after a stage; where it is not there then, the one that it first has.
const std::string &operationAt(const History &history, PartId part, int stage);

} // namespace irscope
