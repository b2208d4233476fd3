#include "app/irscope-run/Serve.h"

#include "replay/run/devices/Devices.h"
#include "replay/run/host/RunJob.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <new>

namespace irscope {
namespace {

Result<Outcome> readAndRun(std::FILE *input, std::string_view deviceName) {
  Job job = TRY(decodeJob(TRY(readAll(input, "the job"))));
  const std::unique_ptr<Device> device = TRY(openDevice(deviceName));
  return runJob(std::move(job), *device);
}

std::string encodedOutcome(std::FILE *input, std::string_view deviceName) {
  try {
    const Result<Outcome> outcome = readAndRun(input, deviceName);
    return outcome ? encodeOutcome(*outcome) : encodeOutcome({.error = outcome.error()});
  } catch (const std::bad_alloc &) {
    return encodeOutcome({.error = Error{ErrorKind::Environment,
                                         "the job does not fit in memory; try smaller arguments"}});
  }
}

} // namespace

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

Result<void> serveJob(std::FILE *input, int outputDescriptor, std::string_view deviceName) {
  if (std::FILE *output = claimOutput(outputDescriptor)) {
    const std::string bytes = encodedOutcome(input, deviceName);
    const bool written = std::fwrite(bytes.data(), 1, bytes.size(), output) == bytes.size();
    if (std::fclose(output) == 0 && written)
      return {};
  }
  return fail(ErrorKind::Environment, "cannot write the outcome: {}", std::strerror(errno));
}

} // namespace irscope
