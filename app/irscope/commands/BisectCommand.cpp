#include "actions/export/BugReport.h"
#include "actions/replay/BisectOptions.h"
#include "actions/replay/BisectText.h"
#include "actions/replay/ReplayFiles.h"
#include "actions/text/DiffFormat.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/DiffOptions.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/RecordArguments.h"
#include "app/irscope/StatusLine.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"
#include "core/ir/Demangle.h"

#include <algorithm>
#include <atomic>
#include <iostream>
#include <set>

namespace irscope {
namespace {

class BisectCommand : public Command {
public:
  std::string name() const override { return "bisect"; }
  std::string summary() const override { return "Find the pass that changed the results"; }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.optionsForAllStages();
    all.front() = stage_.trace.option(/*required=*/false);
    std::ranges::move(inputs_.optionsWithDevice(), std::back_inserter(all));
    all.insert(
        all.end(),
        {{"--expect", &settings_.expected,
          "OUTPUT=@FILE: compare with these values, as in result0=@want.npy"},
         {"--rtol", &settings_.relative,
          "The relative error allowed in floats (default: suits their type)"},
         {"--atol", &settings_.absolute, "The absolute error allowed, on top of that"},
         {"--ulps", &settings_.ulps, "Also allow an error of this many units in the last place"},
         {"--search-time", &settings_.searchSeconds,
          "About how many seconds of one core to spend on further inputs (default: 5)"},
         {"--all", &settings_.all, "Run every distinct stage, however many there are"},
         {"--no-operation", &settings_.noOperation,
          "Stop at the pass, and look for no operation in it"},
         {"--by",
          &by_,
          "time finds the pass that made the code slower",
          /*required=*/false,
          {"results", "time"}},
         {"--from", &settings_.from, "The first stage to run"},
         {"--to", &settings_.to, "The last stage to run"},
         {"--jobs", &settings_.jobs,
          "How many replays to keep in flight; with --runner, each in a runner that stays"},
         {"--report", &reports_,
          "Also save the answer as an HTML page for a bug report, or as text where the name ends "
          "in .txt"},
         {"--no-cache", &settings_.noCache, "Neither use nor keep compiled stages and results"}});
    std::ranges::move(recording_.options(/*isOptional=*/true), std::back_inserter(all));
    return diffOptions_.after(std::move(all));
  }

  Result<Status> run() override {
    const Result<Answer<BisectReport>> answer = ask();
    if (!answer) {
      if (stage_.json)
        printJson(failedBisectionToJson(answer.error()));
      return tl::unexpected(answer.error());
    }
    if (stage_.json)
      printJson(toJson(log_.trace(), answer->value));
    else
      std::cout << textOf(
          describeBisection(log_.trace(), answer->value, names_),
          [&](const Diff &diff) { return diffOptions_.format(diff, /*isExcerpt=*/true); });
    std::cout.flush();
    for (const std::string &file : reports_)
      TRY(saveReport(answer->value, {file, readFiles_}));
    return answer->status;
  }

private:
  Result<Answer<BisectReport>> ask() {
    TRY(diffOptions_.check());
    settings_.byTime = by_ == "time";
    BisectRequest request = TRY(bisectRequestOf(TRY(inputs_.checkedRequest(stage_)), settings_));
    recording_.setArchitecture(stage_.request.architecture);
    readFiles_ = withArgumentFiles(stage_.trace.paths(), request.replay);
    for (const std::string &option : settings_.expected)
      readFiles_.emplace_back(option.substr(option.find("=@") + 2));
    for (const std::string &file : reports_)
      TRY(checkDestination({file, recording_.withFilesNamed(readFiles_)}));
    log_ = TRY(recording_.openOrRecord(stage_.trace, stage_.json));
    names_ = {recording_.recordedFile().value_or(stage_.trace.paths().front()),
              stage_.trace.paths().back()};
    readFiles_.emplace_back(names_.trace);
    if (recording_.wasInterrupted())
      return fail(ErrorKind::Cancelled, "stopped");

    const Interruption interruption;
    StatusLine status;
    status.show("bisecting: looking for a stage that runs");
    std::set<std::pair<std::string, int>> checked;
    std::atomic<double> secondsLeft = 0;
    request.onTimeLeft = [&](double seconds) { secondsLeft = seconds; };
    request.onStage = [&](const std::string &entry, const StageCheck &stage) {
      if (stage.index == stage.sameAs && checked.emplace(entry, stage.index).second)
        status.show(fmt::format("bisecting: {} checked{}; stage {} of {}: {}, in @{}",
                                checked.size(), describeTimeLeft(secondsLeft), stage.index,
                                log_.trace().stages().size(), nameOf(stage.status),
                                demangle(entry)));
    };
    return findCulprit(log_.trace(), std::move(request), interruption.token());
  }

  Result<void> saveReport(const BisectReport &report, const Destination &file) const {
    const Interruption interruption;
    if (file.path.extension() != ".txt")
      return saveText(file, TRY(makeBugReport(log_, report, names_, interruption.token())));
    return saveText(
        file, textOf(describeBisection(log_.trace(), report, names_),
                     [](const Diff &diff) { return formatUnified(diff, {.shorten = true}); }));
  }

  StageOptions stage_;
  RecordArguments recording_;
  InputOptions inputs_;
  DiffOptions diffOptions_;
  BisectSettings settings_;
  std::string by_ = "results";
  std::vector<std::string> reports_;
  LoadedLog log_;
  TraceNames names_;
  std::vector<std::filesystem::path> readFiles_;
};

} // namespace

std::unique_ptr<Command> makeBisectCommand() {
  return std::make_unique<BisectCommand>();
}

} // namespace irscope
