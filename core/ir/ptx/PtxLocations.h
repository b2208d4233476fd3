#pragma once

#include "core/ir/SourceLocation.h"

namespace irscope {

/// A `.loc` holds for the instructions after it, up to the next or to the end of the function.
TextLocations findPtxLocations(std::string_view text);

} // namespace irscope
