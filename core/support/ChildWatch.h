#pragma once

#include "core/support/ChildProcess.h"

#include <functional>

/// Keeps a child process within its limits, however it was started.
namespace irscope {

inline constexpr int childPollMs = 20;

/// Calls `goesOn`, which waits about that long at most, until it gives false. Kills the process
/// once it passes a limit or is to stop.
ChildResult::End watchChild(pid_t process, const ChildLimits &limits,
                            const std::function<bool()> &goesOn,
                            const std::function<uint64_t()> &outputBytes);

std::vector<pid_t> childrenOf(pid_t process);

/// `crashed with signal 11 (...)`.
std::string describeEnd(const ChildResult &result, const ChildLimits &limits);
/// `; it last said: ...`, or empty.
std::string lastLinesOf(std::string_view text);

} // namespace irscope
