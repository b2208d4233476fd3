#pragma once

#include <string>
#include <vector>

namespace irscope {

/// Rows in aligned columns under a heading. `alignment` has `l` or `r` for each column.
std::string tableOf(std::string_view alignment, const std::vector<std::vector<std::string>> &rows);

} // namespace irscope
