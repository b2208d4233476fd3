#include "actions/stages/PassesAction.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/OutlineText.h"

#include <algorithm>
#include <ranges>

namespace irscope {
namespace {

/// A pass stands further in for each wrapper that it ran in.
std::string indentedPass(const Trace &trace, const Stage &stage) {
  std::string text = shortPassName(stage);
  for (const Stage *inner = &stage; inner->parent > inner->index;
       inner = &trace.stages().at(inner->parent - 1))
    text.insert(0, "  ");
  return text;
}

void printStages(const Trace &trace, const std::vector<int> &indexes) {
  const auto stages = std::views::transform(
      indexes, [&](int index) -> const Stage & { return trace.stages()[index - 1]; });
  const bool several =
      std::ranges::any_of(stages, [](const Stage &stage) { return stage.compilation > 1; });
  std::vector<std::vector<std::string>> rows{{"STAGE", "LINE", "VERDICT", "PASS", "ON"}};
  if (several)
    rows.back().insert(rows.back().begin() + 3, "COMPILATION");
  for (const Stage &stage : stages) {
    rows.push_back({std::to_string(stage.index), std::to_string(stage.line), describeVerdict(stage),
                    indentedPass(trace, stage), describeUnit(stage)});
    if (several)
      rows.back().insert(rows.back().begin() + 3, std::to_string(stage.compilation));
  }
  printTable("rrllll", rows);
}

class PassesCommand : public Command {
public:
  std::string name() const override { return "passes"; }
  std::string summary() const override { return "List the stages with their verdicts"; }

  std::vector<Option> options() override {
    return {trace_.option(),
            {"--outline", &outline_, "Sum the stages up by phase, and by function or dispatch"},
            {"--all", &allUnits_, "With --outline, list every function or dispatch"},
            {"--pass", &filter_.passes, "Only this pass, by name or argument; may be repeated"},
            {"--symbol", &filter_.symbols,
             "Only the stages on or within this function, dispatch or module; may be repeated"},
            {"--verdict", &filter_.verdicts, "Only the stages with this verdict; may be repeated",
             false, std::vector<std::string>(verdictWords.begin(), verdictWords.end())},
            {"--from", &filter_.from, "The first stage to list"},
            {"--to", &filter_.to, "The last stage to list"},
            {"--hide-noops", &filter_.hidesNoOps,
             "Leave out the no-ops, unless they failed or are wrappers"},
            trace_.inputOption(),
            {"--json", &json_, "Print JSON"}};
  }

  Result<Status> run() override {
    if (allUnits_ && !outline_)
      return fail(ErrorKind::BadInput, "--all goes with --outline");
    const LoadedLog log = TRY(trace_.open());
    const auto [report, status, caveats] = TRY(listPasses(log, {filter_, outline_}));
    printCaveats(caveats);
    if (json_)
      printJson(toJson(log.trace(), report));
    else
      print(log.trace(), report);
    return status;
  }

private:
  void print(const Trace &trace, const PassesReport &report) const {
    const std::vector<int> &stages = report.selection.stages;
    if (report.outline)
      printOutline(trace, *report.outline, allUnits_);
    else
      printStages(trace, stages);
    printText(fmt::format(
        "\n{}{}\n",
        filter_.narrows() ? fmt::format("The filters leave {}. The log has ", stages.size()) : "",
        describeTotals(trace)));
    if (!report.outline)
      printText(describeUnknowns(trace, report));
    printText(describeErrors(report));
  }

  TraceArgument trace_;
  StageFilter filter_;
  bool outline_ = false;
  bool allUnits_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makePassesCommand() {
  return std::make_unique<PassesCommand>();
}

} // namespace irscope
