#include "actions/export/HtmlReport.h"
#include "actions/export/PrunedPipeline.h"
#include "actions/export/Reproducer.h"
#include "actions/export/StageFiles.h"
#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "replay/driver/PassNames.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <iostream>

namespace irscope {
namespace {

Json toJson(const PassCommand &command) {
  return {{"command", command.words}, {"warnings", command.warnings}};
}

void printWarnings(const PassCommand &command) {
  for (const std::string &warning : command.warnings)
    printWarning(warning);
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
             "The whole module before this stage, and the command that runs its pass"},
            {"--pipeline", &pipeline_, "The pipeline without the passes that never changed the IR"},
            {"--html", &html_, "One page with the failure, the stages and their diffs"},
            {"-o,--output", &output_, "Write to this file, not to standard output"},
            trace_.inputOption(),
            {"--json", &json_, "With --stages, --reproducer or --pipeline: report as JSON"}};
  }

  Result<int> run() override {
    if (log_ + !folder_.empty() + reproduced_.has_value() + pipeline_ + html_ != 1)
      return fail(ErrorKind::BadInput,
                  "give one of --log, --stages DIR, --reproducer N, --pipeline and --html");
    if (folder_.empty() ? changed_ || whole_ : !output_.empty())
      return fail(ErrorKind::BadInput, "--changed and --whole go with --stages, and -o does not");
    if (const std::string &place = folder_.empty() ? output_ : folder_; !place.empty())
      TRY(OutputFiles(trace_.paths()).check(place));
    // Ordinary output then serves, and keeps control characters from a terminal.
    if (isStandardOutput(output_))
      output_.clear();
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    TRY(log_ ? exportLog(*trace) : !folder_.empty() ? exportStages(*trace) : exportDerived(*trace));
    return 0;
  }

private:
  Result<void> save(const std::function<Result<void>(OutputFiles &, std::stop_token)> &add) const {
    // So that Ctrl-C leaves no drafts.
    const Interruption interruption;
    OutputFiles files(trace_.paths());
    TRY(add(files, interruption.token()));
    return files.commit();
  }

  Result<void> write(std::string_view text) const {
    if (!output_.empty())
      return save([&](OutputFiles &files, const auto &) { return files.add(output_, text); });
    writeOut(text);
    return {};
  }

  static void writeOut(std::string_view bytes) {
    static const bool toTerminal = isatty(STDOUT_FILENO) != 0;
    if (toTerminal)
      printText(bytes);
    else
      std::cout << bytes;
  }

  Result<void> exportLog(const Trace &trace) const {
    if (output_.empty())
      return trace.exportLog(writeOut);
    return save([&](OutputFiles &files, const auto &) {
      return files.addStream(output_, std::bind_front(&Trace::exportLog, &trace));
    });
  }

  Result<void> exportStages(const Trace &trace) const {
    std::vector<std::string> names;
    TRY(save([&](OutputFiles &files, const std::stop_token &stop) -> Result<void> {
      names = TRY(addStageFiles(files, trace, folder_,
                                {changed_, whole_ ? Extent::Whole : Extent::Unit}, stop));
      return {};
    }));
    if (json_)
      printJson({{"folder", folder_}, {"files", names}});
    else
      printText(
          fmt::format("{}: {} file{}\n", folder_, names.size(), names.size() == 1 ? "" : "s"));
    return {};
  }

  Result<void> exportDerived(const Trace &trace) const {
    const History history = TRY(History::of(trace));
    if (html_)
      return write(TRY(makeHtmlReport(trace, history)));
    const PassRuns runs = TRY(PassRuns::of(trace, history, llvmPassNamer({})));
    return pipeline_ ? exportPipelines(TRY(prunePipelines(trace, runs)))
                     : exportReproducer(TRY(makeReproducer(trace, runs, *reproduced_)));
  }

  Result<void> exportReproducer(Reproducer reproducer) const {
    PassCommand &command = reproducer.command;
    printWarnings(command);
    if (!output_.empty() || !json_)
      TRY(write(reproducer.text));
    // So that no tool takes the name for an option.
    if (!output_.empty())
      command.words.push_back(output_.starts_with('-') ? "./" + output_ : output_);
    if (json_) {
      Json document = toJson(command);
      document["text"] = output_.empty() ? Json(reproducer.text) : Json();
      printJson(document);
    } else if (!output_.empty()) {
      printText(command.text() + '\n');
    }
    return {};
  }

  Result<void> exportPipelines(const std::vector<PrunedPipeline> &pipelines) const {
    Json all = Json::array();
    for (const PrunedPipeline &each : pipelines) {
      printWarnings(each.command);
      all.emplace_back(Json{{"compilation", each.compilation},
                            {"pipeline", each.pipeline},
                            {"kept", each.keptPasses},
                            {"dropped", each.droppedPasses}})
          .update(toJson(each.command));
    }
    if (json_)
      printJson({{"pipelines", all}});
    return json_ && output_.empty() ? Result<void>() : write(scriptOf(pipelines));
  }

  TraceArgument trace_;
  bool log_ = false;
  std::string folder_;
  bool changed_ = false;
  bool whole_ = false;
  std::optional<int> reproduced_;
  bool pipeline_ = false;
  bool html_ = false;
  std::string output_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeExportCommand() {
  return std::make_unique<ExportCommand>();
}

} // namespace irscope
