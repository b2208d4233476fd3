#include "app/irscope-run/Serve.h"

#include "replay/run/devices/Devices.h"
#include "replay/run/host/RunJob.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <future>
#include <new>
#include <thread>

namespace irscope {
namespace {

/// About 30 years, which a clock's 64 bits of nanoseconds still hold.
constexpr double longestTimeoutSeconds = 1e9;

} // namespace

Result<File> openFile(const std::filesystem::path &path, const char *mode) {
  File file(std::fopen(path.c_str(), mode), std::fclose);
  if (!file)
    return fail(ErrorKind::BadInput, "cannot open {}: {}", path.string(), std::strerror(errno));
  return file;
}

Outcome runOnDevice(Job job, const RunOptions &options) {
  std::promise<Outcome> opened;
  std::future<Outcome> named = opened.get_future();
  // A CUDA context belongs to the thread that made it.
  std::packaged_task<Outcome()> task([opened = std::move(opened), job = std::move(job),
                                      name = options.deviceName]() mutable -> Outcome {
    const Result<std::unique_ptr<Device>> device = openDeviceFor(job.bundle, name);
    if (!device) {
      opened.set_value({});
      return {.error = device.error()};
    }
    opened.set_value({.device = std::string((*device)->name()),
                      .deviceDescription = std::string((*device)->description())});
    return runJob(std::move(job), **device);
  });
  std::future<Outcome> finished = task.get_future();
  std::thread(std::move(task)).detach();

  // The time counts from when the device is open.
  named.wait();
  const std::chrono::duration<double> limit(
      std::min(options.timeoutSeconds.value_or(longestTimeoutSeconds), longestTimeoutSeconds));
  if (finished.wait_for(limit) == std::future_status::ready)
    return finished.get();
  Outcome outcome = named.get();
  outcome.error = {ErrorKind::Timeout,
                   fmt::format("the replayed code did not end within {:g} s; it may loop for ever, "
                               "or need a longer --timeout",
                               limit.count())};
  return outcome;
}

Outcome outcomeOf(const std::function<Result<Job>()> &read, const RunOptions &options) {
  try {
    Result<Job> job = read();
    return job ? runOnDevice(std::move(*job), options) : Outcome{.error = job.error()};
  } catch (const std::bad_alloc &) {
    return {.error = Error{ErrorKind::Environment,
                           "the job does not fit in memory; try smaller arguments"}};
  }
}

Result<std::string> readAll(std::FILE *stream, std::string_view name) {
  std::string bytes;
  std::array<char, 65536> chunk{};
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), stream))
    bytes.append(chunk.data(), count);
  if (std::ferror(stream))
    return fail(ErrorKind::BadInput, "cannot read {}: {}", name, std::strerror(errno));
  return bytes;
}

std::FILE *claimOutput(int descriptor) {
  std::FILE *output = fdopen(dup(descriptor), "wb");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return output;
}

Result<void> serveJob(std::FILE *input, int outputDescriptor, const RunOptions &options) {
  if (std::FILE *output = claimOutput(outputDescriptor)) {
    const std::string bytes = encodeOutcome(outcomeOf(
        [&]() -> Result<Job> { return decodeJob(TRY(readAll(input, "the job"))); }, options));
    const bool written = std::fwrite(bytes.data(), 1, bytes.size(), output) == bytes.size();
    if (std::fclose(output) == 0 && written)
      return {};
  }
  return fail(ErrorKind::Environment, "cannot write the outcome: {}", std::strerror(errno));
}

} // namespace irscope
