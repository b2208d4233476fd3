#pragma once

#include "core/support/OutputFiles.h"
#include "replay/driver/Replay.h"

// The files that a replay reads and writes.

namespace irscope {

/// `a.npy` for `@a.npy`; empty for any other value.
std::filesystem::path fileOfArgument(std::string_view value);

/// `files`, and those that the request's arguments and parameters come from.
std::vector<std::filesystem::path> withArgumentFiles(std::vector<std::filesystem::path> files,
                                                     const ReplayRequest &request);

/// Adds `NAME.npy` in `folder` for each output. A tensor argument is saved as it went in, so that
/// the folder is enough to check the results.
Result<void> addArrays(OutputFiles &files, const Replay &replay,
                       const std::filesystem::path &folder);

} // namespace irscope
