#include "actions/replay/BisectOptions.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/StatusLine.h"
#include "app/irscope/commands/BisectText.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"
#include "core/ir/Demangle.h"
#include "core/support/UserFolders.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

class BisectCommand : public Command {
public:
  std::string name() const override { return "bisect"; }
  std::string summary() const override { return "Find the pass that changed the results"; }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.optionsForAllStages();
    std::ranges::move(inputs_.optionsWithDevice(), std::back_inserter(all));
    all.insert(
        all.end(),
        {{"--expect", &expected_,
          "OUTPUT=@FILE: compare with these values, as in result0=@want.npy"},
         {"--rtol", &relative_, "The relative error allowed in floats (default: suits their type)"},
         {"--atol", &absolute_, "The absolute error allowed, on top of that"},
         {"--ulps", &ulps_, "Also allow an error of this many units in the last place"},
         {"--all", &request_.all, "Run every distinct stage, however many there are"},
         {"--by",
          &by_,
          "time finds the pass that made the code slower",
          /*required=*/false,
          {"results", "time"}},
         {"--from", &request_.from, "The first stage to run"},
         {"--to", &request_.to, "The last stage to run"},
         {"--no-cache", &noCache_, "Neither use nor keep compiled stages and results"}});
    return diffOptions_.after(std::move(all));
  }

  Result<int> run() override {
    const Result<Bisection> bisection = search();
    if (!bisection) {
      if (stage_.json)
        printBisectFailureJson(bisection.error());
      return tl::unexpected(bisection.error());
    }
    if (stage_.json)
      printBisectJson(*trace_, *bisection);
    else
      printBisectText(*trace_, *bisection, request_, diffOptions_);
    return bisection->outcome == BisectOutcome::Agree     ? 0
           : bisection->outcome == BisectOutcome::Culprit ? exitStatus(ErrorKind::Fault)
                                                          : exitStatus(ErrorKind::Unsupported);
  }

private:
  Result<Bisection> search() {
    TRY(diffOptions_.check());
    request_.replay = TRY(inputs_.checkedRequest(stage_));
    request_.expected = TRY(loadExpected(expected_));
    request_.tolerance = TRY(parseTolerance(absolute_, relative_, ulps_));
    request_.byTime = by_ == "time";
    if (!noCache_)
      request_.cacheFolder = cacheFolder() / "replays";
    trace_ = TRY(stage_.trace.open());

    const Interruption interruption;
    StatusLine status;
    status.show("bisecting: looking for a stage that runs");
    std::set<std::pair<std::string, int>> checked;
    BisectRequest request = request_;
    request.replay.compile.stop = interruption.token();
    request.onStage = [&](const std::string &entry, const StageCheck &stage) {
      if (stage.index == stage.sameAs && checked.emplace(entry, stage.index).second)
        status.show(fmt::format("bisecting: {} checked; stage {} of {}: {}, in @{}", checked.size(),
                                stage.index, trace_->stages().size(), nameOf(stage.status),
                                demangle(entry)));
    };
    return bisect(*trace_, request);
  }

  StageOptions stage_;
  InputOptions inputs_;
  DiffOptions diffOptions_;
  BisectRequest request_;
  std::vector<std::string> expected_;
  std::string relative_;
  std::string absolute_;
  std::string ulps_;
  std::string by_ = "results";
  bool noCache_ = false;
  std::shared_ptr<const Trace> trace_;
};

} // namespace

std::unique_ptr<Command> makeBisectCommand() {
  return std::make_unique<BisectCommand>();
}

} // namespace irscope
