#pragma once

#include "replay/bundle/Signature.h"

namespace irscope {

// A compiler may rely on what the IR promises of an argument. A value that breaks the promise would
// make a sound pass look guilty.

/// For an integer Scalar: 1, which is likeliest to be valid as a count, a step, a divisor and an
/// index, or else the least value that keeps the promises. Spelled as for `--arg`.
std::string plainestValueFor(const Parameter &parameter);

/// The promise that the bits of an integer Scalar break, as in `a multiple of 16`; else empty.
std::string promiseBrokenBy(uint64_t bits, const Parameter &parameter);

} // namespace irscope
