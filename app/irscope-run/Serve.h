#pragma once

#include "core/Result.h"

#include <cstdio>
#include <string>
#include <string_view>

namespace irscope {

/// The rest of a stream. `name` is for the error.
Result<std::string> readAll(std::FILE *stream, std::string_view name);

/// Gives a stream of its own for `descriptor`, and from then on sends the process's standard output
/// to its standard error, because the NVIDIA driver may print there. Null on failure.
std::FILE *claimOutput(int descriptor);

/// Reads one job, runs it on the named device and writes its Outcome. Fails only where that cannot
/// be written.
Result<void> serveJob(std::FILE *input, int outputDescriptor, std::string_view deviceName);

} // namespace irscope
