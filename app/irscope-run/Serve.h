#pragma once

#include "replay/bundle/Job.h"

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace irscope {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

Result<File> openFile(const std::filesystem::path &path, const char *mode);

struct RunOptions {
  std::string_view deviceName;
  /// None for no limit.
  std::optional<double> timeoutSeconds;
};

/// Opens the device and runs the job. After a Timeout the job is still running, so the process must
/// end without running destructors.
Outcome runOnDevice(Job job, const RunOptions &options);

/// The same for a job that is yet to be read, with any failure of that.
Outcome outcomeOf(const std::function<Result<Job>()> &read, const RunOptions &options);

/// The rest of a stream. `name` is for the error.
Result<std::string> readAll(std::FILE *stream, std::string_view name);

/// Gives a stream of its own for `descriptor`, and from then on sends the process's standard output
/// to its standard error, because the NVIDIA driver may print there. Null on failure.
std::FILE *claimOutput(int descriptor);

/// Reads one job, runs it and writes its Outcome. Fails only where that cannot
/// be written.
Result<void> serveJob(std::FILE *input, int outputDescriptor, const RunOptions &options);

} // namespace irscope
