#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <string_view>
#include <vector>

namespace irscope {

/// The line of `to` that holds the operation on `line` of `from`, renamed or edited as it may be; 0
/// where it is gone. Lines count from 1. Costs a diff, unless the texts agree up to that line.
Result<int> followLine(std::string_view from, int line, std::string_view to, Language language);

/// The same for several lines and two texts of one moment, such as a function and the module that
/// holds it, with their locations or without.
Result<std::vector<int>> sameLinesIn(std::string_view from, std::vector<int> lines,
                                     std::string_view to, Language language);

} // namespace irscope
