#pragma once

#include <charconv>
#include <string_view>

namespace irscope {

/// The decimal number that starts `text`; 0 where none does, or where it is too large.
inline int leadingNumber(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

} // namespace irscope
