#pragma once

#include "core/support/Result.h"

#include <stdexcept>

namespace irscope::test {

/// The value of a Result that must hold one. Otherwise the test ends with the error's message.
template <typename T> T must(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().message);
  return detail::takeValue(result);
}

/// The error of a Result that must hold one.
template <typename T> Error mustFail(const Result<T> &result) {
  if (result)
    throw std::runtime_error("expected a failure");
  return result.error();
}

} // namespace irscope::test
