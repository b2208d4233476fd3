#pragma once

#include "replay/bundle/Mutants.h"

namespace irscope::emulator {

/// What a Combine patch makes of two values. What LLVM leaves undefined gives zero, and so does an
/// operation that is not known.
uint64_t combineByPatch(const Patch &patch, uint64_t a, uint64_t b);

} // namespace irscope::emulator
