#pragma once

#include "replay/driver/Comparison.h"

// What users type for a bisection. Each fails with BadInput, naming the option.

namespace irscope {

/// Reads the file of each `OUTPUT=@FILE`.
Result<std::vector<Output>> loadExpected(const std::vector<std::string> &options);

/// An empty text leaves its limit unset.
Result<Tolerance> parseTolerance(const std::string &absolute, const std::string &relative,
                                 const std::string &ulps);

} // namespace irscope
