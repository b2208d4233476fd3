#include "app/irscope/RecordArguments.h"

#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/StatusLine.h"
#include "core/support/Text.h"

#include <iostream>

namespace irscope {

std::vector<Option> RecordArguments::options(bool isOptional) {
  return {{std::string(commandOption), &options_.command,
           isOptional ? "In place of TRACE: a compile or a script to record first"
                      : "The compile, or a script that launches Triton kernels",
           !isOptional},
          {"-o,--output", &output_,
           isOptional ? "Where to keep the recording (default: in the cache)"
                      : "The trace to write, usually NAME.irdb",
           !isOptional},
          {"--compiler", &options_.compiler,
           "Whose flags the command takes, where it is not recognised",
           /*required=*/false, recordedKinds()},
          {"--launches", &options_.launchesPerKernel,
           fmt::format("The most launches to keep of each kernel (default: {})",
                       options_.launchesPerKernel)},
          {"--tensor-limit", &tensorMiB_,
           fmt::format("The most MiB of tensors to keep (default: {})", tensorMiB_)},
          {"--interpret", &options_.interprets,
           "Also run each launch in Triton's interpreter, as a reference"}};
}

Option RecordArguments::architectureOption() {
  return {"--arch", &options_.architecture,
          "The GPU to compile a script's kernels for where there is none (default: sm_80)"};
}

Result<Answer<RecordedRun>> RecordArguments::record(bool json) {
  if (options_.launchesPerKernel < 0)
    return fail(ErrorKind::BadInput, "--launches {}: expected 0 or more",
                options_.launchesPerKernel);
  options_.tensorBytes = std::min(tensorMiB_, UINT64_MAX >> 20) << 20;
  std::optional<StatusLine> status;
  bool hasPrinted = false;
  RecordOptions options = options_;
  // The user's own command prints this, as it would have without irscope.
  options.onErrors = [&](std::string_view text) {
    status.reset();
    hasPrinted = true;
    std::cerr << text;
  };
  if (json)
    options.onOutput = options.onErrors;
  // A line of progress would write over what a command prints on the same terminal.
  options.onProgress = [&](uint64_t dumpCount, uint64_t logBytes) {
    if (!hasPrinted && logBytes >> 20 > 16)
      (status ? *status : status.emplace())
          .show(fmt::format("recording: {} dumps, {} MiB", dumpCount, logBytes >> 20));
  };
  Interruption interruption;
  options.stop = interruption.token();
  Result<Answer<RecordedRun>> run = recordRun(options, output_);
  wasInterrupted_ = interruption.dismiss();
  status.reset();
  if (run) {
    printCaveats(run->caveats);
    recordedFile_ = run->value.file;
  }
  return run;
}

std::vector<std::filesystem::path>
RecordArguments::withFilesNamed(std::vector<std::filesystem::path> files) const {
  std::error_code absent;
  for (const std::string &word : options_.command)
    if (std::filesystem::is_regular_file(word, absent))
      files.emplace_back(word);
  files.emplace_back(output_);
  return files;
}

Result<LoadedLog> RecordArguments::openOrRecord(const TraceArgument &trace, bool json) {
  if (options_.command.empty() == trace.paths().front().empty())
    return fail(ErrorKind::BadInput, "give either TRACE or, after --, a command to record");
  if (options_.command.empty() &&
      (!output_.empty() || !options_.compiler.empty() || options_.interprets))
    return fail(ErrorKind::BadInput, "-o, --compiler and --interpret go with a command after --");
  if (options_.command.empty())
    return trace.open();
  if (!trace.paths().back().empty())
    return fail(ErrorKind::BadInput, "--input goes with a log; a recording holds its input");
  const RecordedRun run = TRY(record(json)).value;
  std::cerr << "irscope: recorded " << printable(describeRecording(run));
  return run.log;
}

} // namespace irscope
