#include "actions/export/Exports.h"
#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/support/Plural.h"

#include <unistd.h>

#include <iostream>

namespace irscope {
namespace {

void writeOut(std::string_view bytes) {
  static const bool toTerminal = isatty(STDOUT_FILENO) != 0;
  if (toTerminal)
    printText(bytes);
  else
    std::cout << bytes;
}

class ExportCommand : public Command {
public:
  std::string name() const override { return "export"; }
  std::string summary() const override {
    return "Write the log, the stages, a reproducer, a shorter pipeline or a report";
  }

  std::vector<Option> options() override {
    return {trace_.option(),
            {"--log", &log_, "The log; only what saving added, such as colours, is gone"},
            {"--stages", &folder_, "One file for each stage, in this folder"},
            {"--changed", &changed_, "With --stages: leave out the no-ops"},
            {"--whole", &whole_, "With --stages: the whole module, not only what was dumped"},
            {"--reproducer", &reproduced_,
             "What this stage's pass needs of its input, and the command that runs it"},
            {"--pipeline", &pipeline_, "The pipeline without the passes that never changed the IR"},
            {"--html", &html_, "One page with the failure, the stages and their diffs"},
            {"--without-tensors", &withoutTensors_,
             "With -o: a copy of the trace without the tensors that it recorded"},
            {"-o,--output", &output_, "Write to this file, not to standard output"},
            trace_.inputOption(),
            {"--json", &json_, "With --stages, --reproducer or --pipeline: report as JSON"}};
  }

  Result<Status> run() override {
    if (log_ + !folder_.empty() + reproduced_.has_value() + pipeline_ + html_ + withoutTensors_ !=
        1)
      return fail(ErrorKind::BadInput, "give one of --log, --stages DIR, --reproducer N, "
                                       "--pipeline, --html and --without-tensors");
    if (withoutTensors_ && output_.empty())
      return fail(ErrorKind::BadInput, "--without-tensors needs -o FILE");
    if (folder_.empty() ? changed_ || whole_ : !output_.empty())
      return fail(ErrorKind::BadInput, "--changed and --whole go with --stages, and -o does not");
    if (const std::string &place = folder_.empty() ? output_ : folder_; !place.empty())
      TRY(checkDestination({place, trace_.paths()}));
    if (withoutTensors_)
      return writeTrace(TRY(trace_.open()).trace());
    // Ordinary output then serves, and keeps control characters from a terminal.
    if (isStandardOutput(output_))
      output_.clear();
    const LoadedLog log = TRY(trace_.open());
    if (log_)
      return writeLog(log.trace());
    if (!folder_.empty())
      return writeStages(log.trace());
    if (html_)
      return writeHtml(log);
    return pipeline_ ? writePipelines(log) : writeReproducer(log);
  }

private:
  // An Interruption spans each write to a file, so that Ctrl-C leaves no drafts.

  Result<void> write(std::string_view text) const {
    if (output_.empty()) {
      writeOut(text);
      return {};
    }
    const Interruption interruption;
    return saveText({output_, trace_.paths()}, text);
  }

  Result<Status> writeLog(const Trace &trace) const {
    if (output_.empty()) {
      TRY(trace.exportLog(writeOut));
      return Status::Done;
    }
    const Interruption interruption;
    return TRY(exportLog(trace, {output_, trace_.paths()})).status;
  }

  Result<Status> writeTrace(const Trace &trace) const {
    const Interruption interruption;
    return TRY(exportWithoutTensors(trace, {output_, trace_.paths()})).status;
  }

  Result<Status> writeStages(const Trace &trace) const {
    const auto save = [&] {
      const Interruption interruption;
      return exportStages(trace, {changed_, whole_ ? Extent::Whole : Extent::Unit},
                          {folder_, trace_.paths()}, interruption.token());
    };
    const auto [exported, status, caveats] = TRY(save());
    if (json_)
      printJson(toJson(exported));
    else
      printText(fmt::format("{}: {}\n", folder_, countOf(exported.files.size(), "file")));
    return status;
  }

  Result<Status> writeHtml(const LoadedLog &log) const {
    const auto [page, status, caveats] = TRY(exportHtml(log));
    TRY(write(page));
    return status;
  }

  Result<Status> writeReproducer(const LoadedLog &log) const {
    const auto [exported, status, caveats] = TRY(exportReproducer(log, {*reproduced_, output_}));
    printCaveats(caveats);
    if (!output_.empty() || !json_)
      TRY(write(exported.reproducer.text));
    if (json_)
      printJson(toJson(exported));
    else if (!output_.empty())
      printText(exported.reproducer.command.text() + '\n');
    return status;
  }

  Result<Status> writePipelines(const LoadedLog &log) const {
    const auto [pipelines, status, caveats] = TRY(exportPipelines(log));
    printCaveats(caveats);
    if (json_)
      printJson(toJson(pipelines));
    if (!output_.empty() || !json_)
      TRY(write(scriptOf(pipelines)));
    return status;
  }

  TraceArgument trace_;
  bool log_ = false;
  std::string folder_;
  bool changed_ = false;
  bool whole_ = false;
  std::optional<int> reproduced_;
  bool pipeline_ = false;
  bool html_ = false;
  bool withoutTensors_ = false;
  std::string output_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeExportCommand() {
  return std::make_unique<ExportCommand>();
}

} // namespace irscope
