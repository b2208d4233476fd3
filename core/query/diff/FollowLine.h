#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <string_view>

namespace irscope {

/// The line of `to` that holds the operation on `line` of `from`, renamed or edited as it may be; 0
/// where it is gone. Lines count from 1. Costs a diff, unless the texts agree up to that line.
Result<int> followLine(std::string_view from, int line, std::string_view to, Language language);

} // namespace irscope
