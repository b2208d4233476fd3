#include "app/irscope-run/RunFile.h"

#include "core/Text.h"
#include "replay/bundle/LaunchOptions.h"
#include "replay/bundle/Outputs.h"
#include "replay/bundle/Summary.h"

namespace irscope {
namespace {

Result<Job> readJob(const std::filesystem::path &file) {
  Result<Job> job = decodeJob(TRY(readAll(TRY(openFile(file, "rb")).get(), file.string())));
  if (!job)
    return fail(ErrorKind::BadInput, "{}: {}", file.string(), job.error().message);
  return job;
}

void printRow(std::string_view label, const std::string &text) {
  fmt::print("{:<12} {}\n", label, printable(text));
}

} // namespace

Result<void> runFile(const std::filesystem::path &file, const RunOptions &options,
                     const std::filesystem::path &outputs) {
  Job job = TRY(readJob(file));
  std::error_code error;
  if (!outputs.empty())
    std::filesystem::create_directories(outputs, error);
  if (error)
    return fail(ErrorKind::BadInput, "cannot create {}: {}", outputs.string(), error.message());
  printRow("Entry", '@' + job.bundle.signature.entry);
  for (const std::string &approximation : job.bundle.approximations)
    printRow("Approximate", approximation);

  Outcome outcome = runOnDevice(std::move(job), options);
  if (!outcome.device.empty())
    printRow("Device", fmt::format("{} ({})", outcome.device, outcome.deviceDescription));
  for (const std::string &approximation : outcome.approximations)
    printRow("Approximate", approximation);
  for (const Launch &launch : outcome.launches)
    printRow("Launch",
             fmt::format("{}  grid {}  block {}  {:.3f} ms {}", launch.kernel,
                         formatDim3(launch.grid), formatDim3(launch.block), launch.milliseconds,
                         outcome.device == "cuda" ? "on the GPU" : "of emulation"));
  if (!outcome.printed.empty())
    printRow("Printed", outcome.printed);
  if (outcome.error)
    return tl::unexpected(*outcome.error);
  for (const Output &output : takeOutputs(outcome)) {
    printRow(output.name, summarize(output.value));
    if (!outputs.empty())
      TRY(saveOutput(output, outputs));
  }
  return {};
}

} // namespace irscope
