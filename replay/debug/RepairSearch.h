#pragma once

#include "replay/debug/Repairs.h"
#include "replay/debug/WrongOperation.h"

namespace irscope {

/// Those that give the right results, of the likeliest that `runner` has room for. `weights` has
/// the lines to try, each with how much it is suspected. The likeliest come first.
Result<std::vector<Repair>> findRepairs(const TappedCode &code,
                                        const std::map<uint32_t, double> &weights,
                                        const Numbers &earlierNumbers, const MutantRunner &runner);

} // namespace irscope
