#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace irscope {

/// The number that is the whole of `text`, if T can hold it. An integer type may be given a base.
template <typename T> std::optional<T> parseNumber(std::string_view text, auto... base) {
  T value{};
  const char *last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value, base...);
  if (error != std::errc() || end != last)
    return std::nullopt;
  return value;
}

} // namespace irscope
