#pragma once

#include "core/support/Result.h"

#include <functional>
#include <thread>

namespace irscope {

/// Calls `work` with each number below `count`, on `width` threads and in no fixed order. After a
/// failure it starts no more.
Result<void> inParallel(size_t count, const std::function<Result<void>(size_t)> &work,
                        size_t width = std::thread::hardware_concurrency());

} // namespace irscope
