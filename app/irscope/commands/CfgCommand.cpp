#include "actions/stages/FlowAction.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"

namespace irscope {
namespace {

void printBlocks(const StageFlow &flow, bool withCounts) {
  const auto times = [](const std::optional<uint64_t> &count) {
    return count ? std::to_string(*count) : "?";
  };
  std::vector<std::vector<std::string>> successors(flow.blocks.size());
  for (const StageFlow::Edge &edge : flow.edges)
    successors[edge.from].push_back(
        fmt::format("{}{}{}{}{}", edge.label, edge.label.empty() ? "" : ": ",
                    edge.change == FlowChange::Added     ? "+"
                    : edge.change == FlowChange::Removed ? "-"
                                                         : "",
                    edge.to, edge.count ? fmt::format(" (x{})", *edge.count) : ""));
  std::vector<std::vector<std::string>> rows{
      {"BLOCK", "NAME", "CHANGE", "WHERE", "RAN", "SOURCE", "GOES TO"}};
  for (size_t number = 0; const StageFlow::Block &block : flow.blocks) {
    rows.push_back({std::to_string(number), shortened(block.name, 60),
                    std::string(nameOf(block.change)), describeLines(block),
                    block.change == FlowChange::Removed ? "" : times(block.count), block.source,
                    fmt::format("{}", fmt::join(successors[number], "; "))});
    ++number;
  }
  std::string alignment = "rlllrll";
  const auto dropColumn = [&](int column) {
    alignment.erase(column, 1);
    for (std::vector<std::string> &row : rows)
      row.erase(row.begin() + column);
  };
  if (std::ranges::all_of(flow.blocks, &std::string::empty, &StageFlow::Block::source))
    dropColumn(5);
  if (!withCounts)
    dropColumn(4);
  printTable(alignment, rows);
}

class CfgCommand : public Command {
public:
  std::string name() const override { return "cfg"; }
  std::string summary() const override { return "Show a function's control flow, and its changes"; }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.options();
    all.insert(
        all.begin() + 2,
        {{"--function", &function_, "The function (default: the largest that changed)"},
         {"--dot", &dot_, "Print the graph for Graphviz"},
         {"--counts", &counts_, "Run the stage on the emulator, and count blocks and edges"}});
    std::ranges::move(inputs_.options(), std::back_inserter(all));
    return all;
  }

  Result<Status> run() override {
    if (dot_ && stage_.json)
      return fail(ErrorKind::BadInput, "give --dot or --json, and not both");
    const ReplayRequest replay = TRY(inputs_.checkedRequest(stage_));
    const LoadedLog log = TRY(stage_.trace.open());
    const Interruption interruption;
    const auto [report, status, caveats] =
        TRY(findStageFlow(log.trace(),
                          {replay.compile.stage, replay.compile.side, function_,
                           counts_ ? std::optional(replay) : std::nullopt},
                          interruption.token()));
    printCaveats(caveats);
    if (stage_.json)
      printJson(toJson(report));
    else if (dot_)
      printText(toDot(report.flow));
    else
      print(report);
    if (report.runError)
      printError(report.runError->message);
    return status;
  }

private:
  void print(const FlowReport &report) const {
    const StageFlow &flow = report.flow;
    printText(fmt::format("@{} {} stage {}, {}: {}\n", flow.function,
                          stage_.before ? "before" : "after", report.stage.index,
                          shortPassName(report.stage), summarize(flow)));
    printBlocks(flow, counts_);
    std::vector<std::string> others = flow.functions;
    std::erase(others, flow.function);
    if (!others.empty() && function_.empty())
      printText(fmt::format("--function also takes {}\n", listOf(others, 8)));
  }

  StageOptions stage_;
  InputOptions inputs_;
  std::string function_;
  bool dot_ = false;
  bool counts_ = false;
};

} // namespace

std::unique_ptr<Command> makeCfgCommand() {
  return std::make_unique<CfgCommand>();
}

} // namespace irscope
