#pragma once

#include "core/ir/SourceLocation.h"
#include "core/support/Result.h"

namespace irscope {

/// An operation's location holds for all its own lines, those between its regions too. Of a fused
/// location, the first part that names a file counts.
Result<TextLocations> findMlirLocations(std::string_view text);

} // namespace irscope
