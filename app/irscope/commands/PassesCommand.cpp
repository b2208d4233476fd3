#include "app/irscope/StageReport.h"
#include "app/irscope/Table.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

#include <nlohmann/json.hpp>

#include <map>

namespace irscope {
namespace {

Json diagnosticToJson(const Diagnostic &diagnostic) {
  return {{"severity", diagnostic.severity},
          {"message", diagnostic.message},
          {"stage", diagnostic.stage ? Json(*diagnostic.stage) : Json()},
          {"location", stringOrNull(diagnostic.location)},
          {"line", diagnostic.line}};
}

void printStages(const std::vector<Stage> &stages) {
  std::vector<std::vector<std::string>> rows{{"STAGE", "LINE", "VERDICT", "PASS", "ON"}};
  for (const Stage &stage : stages)
    rows.push_back({std::to_string(stage.index), std::to_string(stage.line), describeVerdict(stage),
                    stage.argument.empty() ? stage.pass : stage.argument, describeUnit(stage)});
  printTable("rrlll", rows);
}

/// Each reason once, with the stages that it holds for.
void printUnknownReasons(const std::vector<Stage> &stages) {
  constexpr size_t listed = 8;
  std::map<std::string, std::vector<int>> byReason;
  for (const Stage &stage : stages)
    if (stage.verdict == Verdict::Unknown)
      byReason[stage.reason].push_back(stage.index);
  for (const auto &[reason, indexes] : byReason) {
    std::string list;
    for (size_t i = 0; i < std::min(indexes.size(), listed); ++i)
      list += fmt::format("{}{}", i == 0 ? "" : ", ", indexes[i]);
    if (indexes.size() > listed)
      list += fmt::format(" and {} more", indexes.size() - listed);
    printText(
        fmt::format("stage{} {}: unknown: {}\n", indexes.size() > 1 ? "s" : "", list, reason));
  }
}

void printErrors(const std::vector<Diagnostic> &diagnostics) {
  constexpr size_t shownBytes = 200;
  for (const Diagnostic &diagnostic : diagnostics)
    if (diagnostic.severity == "error")
      printText(fmt::format("{}: error: {}{}\n",
                            diagnostic.stage ? fmt::format("stage {}", *diagnostic.stage)
                                             : fmt::format("line {}", diagnostic.line),
                            diagnostic.message.substr(0, shownBytes),
                            diagnostic.message.size() > shownBytes ? "..." : ""));
}

class PassesCommand : public Command {
public:
  std::string name() const override { return "passes"; }
  std::string summary() const override { return "List the stages with their verdicts"; }

  std::vector<Option> options() override {
    return {
        trace_.option(),
        {"--hide-noops", &hideNoOps_, "Leave out the no-ops, unless they failed or are wrappers"},
        {"--json", &json_, "Print JSON"}};
  }

  Result<int> run() override {
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    const std::vector<Diagnostic> diagnostics = TRY(trace->diagnostics());
    std::vector<Stage> stages = trace->stages();
    if (hideNoOps_)
      std::erase_if(stages, std::mem_fn(&Stage::didNothing));

    if (json_) {
      Json document{{"stages", Json::array()}, {"diagnostics", Json::array()}};
      for (const Stage &stage : stages)
        document["stages"].push_back(stageToJson(stage));
      for (const Diagnostic &diagnostic : diagnostics)
        document["diagnostics"].push_back(diagnosticToJson(diagnostic));
      printJson(document);
      return 0;
    }
    printStages(stages);
    printText(fmt::format("\n{}\n", describeTotals(trace->stages())));
    printUnknownReasons(stages);
    printErrors(diagnostics);
    return 0;
  }

private:
  TraceArgument trace_;
  bool hideNoOps_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makePassesCommand() {
  return std::make_unique<PassesCommand>();
}

} // namespace irscope
