#include "app/irscope-run/RunFile.h"

#include "app/irscope-run/ReadFile.h"
#include "core/support/OutputFiles.h"
#include "core/support/Text.h"
#include "replay/bundle/ExportedGlobals.h"
#include "replay/bundle/LaunchOptions.h"
#include "replay/bundle/Npy.h"
#include "replay/bundle/Summary.h"

namespace irscope {
namespace {

void printRow(std::string_view label, const std::string &text) {
  fmt::print("{:<12} {}\n", label, printable(text));
}

} // namespace

Result<void> runFile(const std::filesystem::path &file, const RunOptions &options,
                     const std::filesystem::path &outputs) {
  Job job = TRY(readDecoded(file, decodeJob));
  OutputFiles files({file});
  if (!outputs.empty())
    TRY(files.addFolder(outputs));
  printRow("Entry", '@' + job.bundle.signature.entry);
  for (const std::string &approximation : messagesOf(job.bundle.caveats))
    printRow("Approximate", approximation);

  const std::vector<GlobalPart> globals = TRY(globalsOf(job.bundle));
  Outcome outcome = runOnDevice(std::move(job), options);
  if (!outcome.device.empty())
    printRow("Device", fmt::format("{} ({})", outcome.device, outcome.deviceDescription));
  for (const std::string &approximation : messagesOf(outcome.caveats))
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
  for (const Output &output : takeArrays(outcome, globals).outputs) {
    printRow(output.name, summarize(output.value));
    if (!outputs.empty())
      TRY(files.add(outputs / (output.name + ".npy"), encodeNpy(output.value)));
  }
  return files.commit();
}

} // namespace irscope
