#include "actions/history/StatsAction.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

namespace irscope {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string signedOrBlank(int change) {
  return change == 0 ? "" : fmt::format("{:+}", change);
}

Rows stageRows(const Trace &trace, const std::vector<StageStats> &stages) {
  Rows rows{{"STAGE", "OPERATIONS", "CHANGE", "PASS", "MOSTLY"}};
  for (const StageStats &stats : stages)
    rows.push_back({std::to_string(stats.stage), std::to_string(stats.total),
                    signedOrBlank(stats.change), shortPassName(trace.stages()[stats.stage - 1]),
                    stats.mix});
  return rows;
}

Rows operationRows(const StageStats &stats) {
  Rows rows{{"COUNT", "CHANGE", "OPERATION"}};
  for (const auto &[name, count, change] : operationsOf(stats))
    rows.push_back({std::to_string(count), signedOrBlank(change), name});
  rows.push_back({std::to_string(stats.total), signedOrBlank(stats.change), "in all"});
  return rows;
}

class StatsCommand : public Command {
public:
  std::string name() const override { return "stats"; }
  std::string summary() const override { return "Count operations and dialects at each stage"; }

  std::vector<Option> options() override {
    return {trace_.option(),
            {"N", &stage_, "List every operation after this stage"},
            {"--all", &all_, "Also list the stages that change no count"},
            trace_.inputOption(),
            {"--json", &json_, "Print JSON, which has every stage"}};
  }

  Result<Status> run() override {
    const LoadedLog log = TRY(trace_.open());
    const bool inFull = json_ || stage_;
    const auto [stages, status, caveats] =
        TRY(countStages(log, {.stage = stage_, .onlyChanges = !inFull && !all_, .inFull = inFull}));
    if (json_)
      printJson(toJson(log.trace(), stages));
    else
      printTable(stage_ ? "rrlll" : "rrrll", stage_ && !stages.empty()
                                                 ? operationRows(stages.front())
                                                 : stageRows(log.trace(), stages));
    return status;
  }

private:
  TraceArgument trace_;
  std::optional<int> stage_;
  bool all_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeStatsCommand() {
  return std::make_unique<StatsCommand>();
}

} // namespace irscope
