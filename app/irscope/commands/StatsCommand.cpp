#include "actions/history/StatsAction.h"
#include "app/irscope/StageReport.h"
#include "app/irscope/Table.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace irscope {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::vector<std::pair<std::string, int>> commonestFirst(const std::map<std::string, int> &counts) {
  std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, {},
                    [](const auto &each) { return std::pair(-each.second, each.first); });
  return sorted;
}

std::string signedOrBlank(int change) {
  return change == 0 ? "" : fmt::format("{:+}", change);
}

/// Its dialects; for LLVM, which has none, its opcodes.
std::string describeMix(const Stage &stage, const OpCounts &counts) {
  constexpr size_t listed = 6;
  const auto kinds =
      commonestFirst(stage.language == Language::Mlir ? counts.dialects : counts.operations);
  std::string text;
  for (const auto &[name, count] : std::span(kinds).first(std::min(kinds.size(), listed)))
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, count);
  return kinds.size() > listed ? text + ", ..." : text;
}

std::string describeChange(const OpCounts &before, const OpCounts &after) {
  int change = after.total - before.total;
  for (const auto &[name, count] : after.firstShown)
    change -= count;
  return signedOrBlank(change);
}

Rows operationRows(const OpCounts &before, const OpCounts &after) {
  Rows rows{{"COUNT", "CHANGE", "OPERATION"}};
  for (const auto &[name, count, change] : countOperations(before, after))
    rows.push_back({std::to_string(count), signedOrBlank(change), name});
  rows.push_back({std::to_string(after.total), describeChange(before, after), "in all"});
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

  Result<int> run() override {
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    if (stage_)
      TRY(trace->stage(*stage_));
    Json stages = Json::array();
    Rows rows{{"STAGE", "OPERATIONS", "CHANGE", "PASS", "MOSTLY"}};
    std::map<int, OpCounts> previous;
    TRY(countOperations(
        *trace, TRY(History::of(*trace)), [&](const Stage &stage, const OpCounts &counts) {
          OpCounts &before = previous[stage.compilation];
          const bool differs = before.operations != counts.operations;
          if (json_ && stage_.value_or(stage.index) == stage.index)
            stages.push_back({{"index", stage.index},
                              {"pass", stage.pass},
                              {"total", counts.total},
                              {"dialects", counts.dialects},
                              {"operations", counts.operations}});
          else if (stage_ == stage.index)
            rows = operationRows(before, counts);
          else if (!stage_ && (differs || all_))
            rows.push_back({std::to_string(stage.index), std::to_string(counts.total),
                            describeChange(before, counts), shortPassName(stage),
                            describeMix(stage, counts)});
          if (differs)
            before = counts;
        }));
    if (json_)
      printJson({{"stages", stages}});
    else
      printTable(stage_ ? "rrlll" : "rrrll", rows);
    return 0;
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
