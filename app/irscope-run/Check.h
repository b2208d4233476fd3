#pragma once

#include "core/support/Result.h"

#include <filesystem>
#include <string_view>

namespace irscope {

/// Runs each NAME.job of `cases`, compares its Outcome with NAME.expected and prints a table. Keeps
/// each Outcome as NAME.outcome in `outputs`. Gives whether all agreed.
Result<bool> checkCases(const std::filesystem::path &cases, const std::filesystem::path &outputs,
                        std::string_view deviceName);

} // namespace irscope
