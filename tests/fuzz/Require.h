#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

namespace irscope::test {

/// Ends the run as a crash, so that libFuzzer keeps the input.
inline void require(bool holds, std::string_view what) {
  if (holds)
    return;
  fmt::print(stderr, "broken: {}\n", what);
  std::abort();
}

} // namespace irscope::test
