#include "app/irscope/StageReport.h"
#include "app/irscope/Table.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/support/Text.h"

#include <nlohmann/json.hpp>

#include <set>

namespace irscope {
namespace {

Json toJson(const Blame &blame) {
  Json lines = Json::array();
  for (size_t i = 0; const std::string_view text : splitLines(blame.text)) {
    const LineHistory &history = blame.lines[i++];
    Json origins = Json::array();
    for (const LineOrigin origin : history)
      origins.push_back(originToJson(origin));
    lines.push_back({{"line", i},
                     {"text", text},
                     {"introduced", history.empty() ? Json() : Json(history.front().stage)},
                     {"changed", history.empty() ? Json() : Json(history.back().stage)},
                     {"origins", origins}});
  }
  return lines;
}

Result<void> print(const Trace &trace, const Blame &blame) {
  std::vector<std::vector<std::string>> rows{{"MADE", "CHANGED", "LINE", ""}};
  std::set<int> named;
  for (size_t i = 0; const std::string_view text : splitLines(blame.text)) {
    const LineHistory &history = blame.lines[i++];
    rows.push_back({history.empty() ? "" : describeOrigin(history.front()),
                    history.size() < 2 ? "" : describeOrigin(history.back()), std::to_string(i),
                    std::string(text)});
    if (!history.empty())
      named.insert({history.front().stage, history.back().stage});
  }
  printTable("rrrl", rows);
  printText("\n");
  for (const int stage : named)
    printText(describeStage(TRY(trace.stage(stage))) + '\n');
  return {};
}

class BlameCommand : public Command {
public:
  std::string name() const override { return "blame"; }
  std::string summary() const override {
    return "Give each line the stage that made it, and the one that last changed it";
  }

  std::vector<Option> options() override {
    return {trace_.option(),
            {"N", &stage_, "The stage", true},
            {"--whole", &whole_, "Take the whole module, not only what was dumped"},
            trace_.inputOption(),
            {"--json", &json_, "Print JSON"}};
  }

  Result<int> run() override {
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    const Blame blame = TRY(blameStage(*trace, TRY(History::of(*trace)), stage_,
                                       whole_ ? Extent::Whole : Extent::Unit));
    if (json_)
      printJson({{"stage", stageToJson(TRY(trace->stage(stage_)))}, {"lines", toJson(blame)}});
    else
      TRY(print(*trace, blame));
    return 0;
  }

private:
  TraceArgument trace_;
  int stage_ = 0;
  bool whole_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeBlameCommand() {
  return std::make_unique<BlameCommand>();
}

} // namespace irscope
