#pragma once

#include "parser/infer/RunSequence.h"

namespace irscope {

/// A pass may build a module of its own, run the compiler's pipeline on it and erase it, as IREE
/// does to evaluate constants. Given After dumps, this makes those runs that pass's children.
void nestInnerCompiles(const RunSequence &runs, NamePool &names);

} // namespace irscope
