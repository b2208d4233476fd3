#pragma once

#include <string>
#include <vector>

namespace irscope {

/// Prints rows in aligned columns under a heading. `alignment` has `l` or `r` for each column.
void printTable(std::string_view alignment, const std::vector<std::vector<std::string>> &rows);

} // namespace irscope
