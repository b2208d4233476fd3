#pragma once

#include "replay/compile/FrontEnd.h"

#include <span>
#include <string_view>

namespace irscope {

std::span<const FrontEnd *const> allFrontEnds();

/// The front end of the producer that printed `stage`.
const FrontEnd &frontEndFor(std::string_view stage);

} // namespace irscope
