#pragma once

#include "core/support/Result.h"

#include <functional>

namespace irscope {

inline constexpr int allCores = 0;

/// Calls `work` with each number below `count`, on up to `width` threads and in no fixed order.
/// After a failure it starts no more.
Result<void> inParallel(size_t count, const std::function<Result<void>(size_t)> &work,
                        int width = allCores);

} // namespace irscope
