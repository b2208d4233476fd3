#pragma once

#include <algorithm>
#include <string_view>

namespace irscope {

/// Where what the user typed next occurs in `text`. Case matters only if `typed` has a capital.
inline size_t findTyped(std::string_view text, std::string_view typed, size_t from = 0) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c; };
  if (!std::ranges::equal(typed, typed, {}, lower))
    return text.find(typed, from);
  const auto found = std::ranges::search(text.substr(from), typed, {}, lower);
  return found.empty() ? std::string_view::npos : found.begin() - text.begin();
}

} // namespace irscope
