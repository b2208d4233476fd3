#pragma once

#include "core/support/Result.h"

#include <functional>

namespace irscope {

/// Calls `work` with each number below `count`, on all cores and in no fixed order. After a failure
/// it starts no more.
Result<void> inParallel(size_t count, const std::function<Result<void>(size_t)> &work);

} // namespace irscope
