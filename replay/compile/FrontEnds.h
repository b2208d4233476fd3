#pragma once

#include "replay/compile/FrontEnd.h"

#include <string_view>

namespace irscope {

/// The front end of the producer that printed `stage`.
const FrontEnd &frontEndFor(std::string_view stage);

} // namespace irscope
