#pragma once

#include <algorithm>
#include <string_view>

namespace irscope {

/// How many spaces `line` starts with.
inline size_t indentOf(std::string_view line) {
  return std::min(line.find_first_not_of(' '), line.size());
}

} // namespace irscope
