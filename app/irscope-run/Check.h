#pragma once

#include "core/support/Result.h"

#include <filesystem>
#include <string_view>

namespace irscope {

/// Runs each NAME.job of `cases`, compares its Outcome with NAME.expected and prints a table. Keeps
/// each Outcome as NAME.outcome in `outputs`. Skips a case whose PTX target or version the
/// device cannot run. Gives whether all the others agreed.
Result<bool> checkCases(const std::filesystem::path &cases, const std::filesystem::path &outputs,
                        std::string_view deviceName);

} // namespace irscope
