#include "actions/stages/NoOpsAction.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

namespace irscope {
namespace {

void print(const NoOpsReport &report) {
  std::vector<std::vector<std::string>> rows{{"RUNS", "NO-OPS", "CHANGED", "UNKNOWN", "PASS"}};
  for (const PassTotals &totals : report.passes)
    rows.push_back(
        {std::to_string(totals.runs), std::to_string(totals.noOps), std::to_string(totals.changed),
         std::to_string(totals.unknown),
         fmt::format("{}{}{}", describePass(totals.pass, totals.argument),
                     totals.wrapper ? ", wrapper" : "", totals.failed > 0 ? ", FAILED" : "")});
  printTable("rrrrl", rows);
  printText(fmt::format("\n{}\n", describeNoOps(report)));
}

class NoopsCommand : public Command {
public:
  std::string name() const override { return "noops"; }
  std::string summary() const override { return "Count each pass's runs and no-ops"; }

  std::vector<Option> options() override {
    return {trace_.option(),
            trace_.inputOption(),
            {"--csv", &csv_, "Print CSV, for a spreadsheet"},
            {"--json", &json_, "Print JSON"}};
  }

  Result<Status> run() override {
    if (json_ && csv_)
      return fail(ErrorKind::BadInput, "give either --csv or --json");
    const auto [report, status, caveats] = countNoOps(TRY(trace_.open()).trace());
    if (json_)
      printJson(toJson(report));
    else if (csv_)
      printText(toCsv(report));
    else
      print(report);
    return status;
  }

private:
  TraceArgument trace_;
  bool csv_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeNoopsCommand() {
  return std::make_unique<NoopsCommand>();
}

} // namespace irscope
