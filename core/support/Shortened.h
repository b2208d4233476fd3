#pragma once

#include <string>
#include <string_view>

namespace irscope {

/// `text`, cut with `...` where it is longer than so many bytes.
inline std::string shortened(std::string_view text, size_t bytes) {
  if (text.size() <= bytes)
    return std::string(text);
  // The later bytes of a UTF-8 character start with the bits 10.
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80)
    --bytes;
  return std::string(text.substr(0, bytes)) + "...";
}

} // namespace irscope
