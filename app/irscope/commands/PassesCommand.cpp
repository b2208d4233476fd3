#include "actions/stages/StageFilter.h"
#include "app/irscope/StageReport.h"
#include "app/irscope/Table.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/OutlineText.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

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

void printStages(const Trace &trace, const std::vector<Stage> &stages) {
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

/// The commonest reasons, each once, with the stages that it holds for.
void printUnknownReasons(const std::vector<Stage> &stages) {
  constexpr size_t listed = 8;
  std::map<std::string, std::vector<int>> byReason;
  for (const Stage &stage : stages)
    if (stage.verdict == Verdict::Unknown)
      byReason[stage.reason].push_back(stage.index);
  std::vector<std::pair<std::string, std::vector<int>>> commonest(byReason.begin(), byReason.end());
  std::ranges::sort(commonest, {}, [](const auto &each) {
    return std::pair(-std::ssize(each.second), each.second.front());
  });
  commonest.resize(std::min(commonest.size(), listed));
  for (const auto &[reason, indexes] : commonest) {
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
  constexpr size_t shownBytes = 400;
  for (const Diagnostic &diagnostic : diagnostics)
    if (diagnostic.severity == "error" || diagnostic.severity == "crash")
      printText(fmt::format("{}: {}: {}\n",
                            diagnostic.stage ? fmt::format("stage {}", *diagnostic.stage)
                                             : fmt::format("line {}", diagnostic.line),
                            diagnostic.severity, shortened(diagnostic.message, shownBytes)));
}

Json messagesToJson(const Trace &trace, const std::vector<Diagnostic> &diagnostics) {
  Json document{{"diagnostics", Json::array()}, {"warnings", Json::array()}};
  for (const Diagnostic &diagnostic : diagnostics)
    document["diagnostics"].push_back(diagnosticToJson(diagnostic));
  for (const Warning &warning : trace.warnings())
    document["warnings"].push_back(
        {{"line", warning.line == 0 ? Json() : Json(warning.line)}, {"message", warning.message}});
  return document;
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

  Result<int> run() override {
    if (allUnits_ && !outline_)
      return fail(ErrorKind::BadInput, "--all goes with --outline");
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    const std::vector<Diagnostic> diagnostics = TRY(trace->diagnostics());
    const History history =
        outline_ || !filter_.symbols.empty() ? TRY(History::of(*trace)) : History();
    const StageSelection selection = TRY(selectStages(*trace, &history, filter_));
    for (const std::string &hint : selection.hints)
      printWarning(hint);
    std::optional<LogOutline> outline;
    std::vector<Stage> stages;
    if (outline_)
      outline = TRY(outlineStages(*trace, history, selection.stages));
    else
      for (const int index : selection.stages)
        stages.push_back(trace->stages()[index - 1]);

    if (json_) {
      Json document = outline ? outlineToJson(*trace, *outline) : Json{{"stages", Json::array()}};
      for (const Stage &stage : stages)
        document["stages"].push_back(stageToJson(stage));
      document.update(messagesToJson(*trace, diagnostics));
      document["hints"] = selection.hints;
      printJson(document);
      return 0;
    }
    if (outline)
      printOutline(*trace, *outline, allUnits_);
    else
      printStages(*trace, stages);
    printText(fmt::format("\n{}{}\n",
                          filter_.narrows() ? fmt::format("The filters leave {}. The log has ",
                                                          selection.stages.size())
                                            : "",
                          describeTotals(*trace)));
    printUnknownReasons(stages);
    printErrors(diagnostics);
    return 0;
  }

private:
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
