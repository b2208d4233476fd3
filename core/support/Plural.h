#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace irscope {

/// `stage` for 1, and else `stages`.
inline std::string pluralOf(uint64_t count, std::string_view noun) {
  return std::string(noun) + (count == 1 ? "" : "s");
}

/// `1 stage`, `3 stages`.
inline std::string countOf(uint64_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + pluralOf(count, noun);
}

} // namespace irscope
