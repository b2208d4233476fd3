#pragma once

#include "core/ir/SourceLocation.h"
#include "core/query/module/StageText.h"

namespace irscope {

/// The source locations of the lines of any text of that side of the stage, such as the whole
/// module.
Result<TextLocations> locationsIn(const Trace &trace, int stage, Side side, std::string_view text);

} // namespace irscope
