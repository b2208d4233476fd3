#include "app/irscope/StageReport.h"
#include "app/irscope/Table.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/query/history/PassTotals.h"

#include <nlohmann/json.hpp>

namespace irscope {
namespace {

Json toJson(const std::vector<PassTotals> &all) {
  Json passes = Json::array();
  for (const PassTotals &totals : all)
    passes.push_back({{"pass", totals.pass},
                      {"argument", stringOrNull(totals.argument)},
                      {"runs", totals.runs},
                      {"noops", totals.noOps},
                      {"changed", totals.changed},
                      {"unknown", totals.unknown},
                      {"failed", totals.failed},
                      {"wrapper", totals.wrapper}});
  return {{"passes", passes}};
}

void print(const std::vector<PassTotals> &all) {
  std::vector<std::vector<std::string>> rows{{"RUNS", "NO-OPS", "CHANGED", "UNKNOWN", "PASS"}};
  int runs = 0;
  int noOps = 0;
  int idlePasses = 0;
  for (const PassTotals &totals : all) {
    rows.push_back(
        {std::to_string(totals.runs), std::to_string(totals.noOps), std::to_string(totals.changed),
         std::to_string(totals.unknown),
         fmt::format("{}{}{}", describePass(totals.pass, totals.argument),
                     totals.wrapper ? ", wrapper" : "", totals.failed > 0 ? ", FAILED" : "")});
    runs += totals.runs;
    noOps += totals.noOps;
    idlePasses += totals.noOps == totals.runs ? 1 : 0;
  }
  printTable("rrrrl", rows);
  printText(fmt::format("\n{} of {} runs did nothing, wrappers and failed runs aside; {} of {} "
                        "passes did nothing in any run\n",
                        noOps, runs, idlePasses, all.size()));
}

class NoopsCommand : public Command {
public:
  std::string name() const override { return "noops"; }
  std::string summary() const override { return "Count each pass's runs and no-ops"; }

  std::vector<Option> options() override {
    return {trace_.option(), trace_.inputOption(), {"--json", &json_, "Print JSON"}};
  }

  Result<int> run() override {
    const std::vector<PassTotals> totals = totalsByPass(TRY(trace_.open())->stages());
    if (json_)
      printJson(toJson(totals));
    else
      print(totals);
    return 0;
  }

private:
  TraceArgument trace_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeNoopsCommand() {
  return std::make_unique<NoopsCommand>();
}

} // namespace irscope
