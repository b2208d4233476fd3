#include "actions/history/BlameAction.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/support/Text.h"

#include <set>

namespace irscope {
namespace {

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

  Result<Status> run() override {
    const LoadedLog log = TRY(trace_.open());
    const auto [report, status, caveats] =
        TRY(blameLines(log, {stage_, whole_ ? Extent::Whole : Extent::Unit}));
    if (json_)
      printJson(toJson(report));
    else
      TRY(print(log.trace(), report.blame));
    return status;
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
