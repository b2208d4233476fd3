#pragma once

#include "core/query/diff/LinePairing.h"

namespace irscope {

/// The row for a pair of code lines: Same, or Modified with the changed tokens marked.
DiffRow comparePair(const CanonicalText &beforeSide, const CanonicalText &afterSide,
                    const LinePairing &pairing, Match pair);

} // namespace irscope
