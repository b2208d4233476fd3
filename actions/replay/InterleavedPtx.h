#pragma once

#include "replay/driver/StageWording.h"

namespace irscope {

/// Adds comments to a bundle's PTX: above each run of instructions the operation that it comes
/// from, and its line of the source where that changes. ptxas still reads the result.
std::string interleave(std::string_view ptx, const StageWording &wording, const Trace &trace);

} // namespace irscope
