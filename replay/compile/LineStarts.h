#pragma once

#include "core/support/Text.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace irscope {

/// Tells languages apart, which takes no lexer: each has words that start its lines alone.
inline bool someLineStartsWith(std::string_view text,
                               std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(splitLines(text), [&](std::string_view line) {
    return std::ranges::any_of(starts, [&](auto start) { return trim(line).starts_with(start); });
  });
}

} // namespace irscope
