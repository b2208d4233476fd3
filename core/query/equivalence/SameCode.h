#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <optional>

namespace irscope {

/// Whether two texts of IR hold the same code, whatever their names, locations and numbering. Where
/// only one is in MLIR's generic form, it cannot tell, and gives nothing.
Result<std::optional<bool>> isSameCode(std::string_view a, std::string_view b, Language language);

} // namespace irscope
