#include "app/irscope/StageReport.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/query/module/StageText.h"

#include <nlohmann/json.hpp>

namespace irscope {
namespace {

class ShowCommand : public Command {
public:
  std::string name() const override { return "show"; }
  std::string summary() const override { return "Print a stage's IR"; }

  std::vector<Option> options() override {
    return {trace_.option(),
            {"N", &stage_, "The stage", true},
            {"--whole", &whole_, "Print the whole module at that stage, not only what was dumped"},
            {"--messages", &messages_, "Print what else the compiler printed while the pass ran"},
            {"--before", &before_, "Print the stage's input instead of its result"},
            trace_.inputOption(),
            {"--json", &json_, "Print JSON"}};
  }

  Result<int> run() override {
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    const Stage stage = TRY(trace->stage(stage_));
    const Side side = before_ ? Side::Before : Side::After;
    const std::string text = TRY(messages_ ? trace->outputOf(stage_)
                                 : whole_  ? stageText(*trace, stage_, side, Extent::Whole)
                                           : dumpedText(*trace, stage_, side));
    if (json_)
      printJson({{"stage", stageToJson(stage)}, {"text", text}});
    else
      printText(text);
    return 0;
  }

private:
  TraceArgument trace_;
  int stage_ = 0;
  bool whole_ = false;
  bool before_ = false;
  bool messages_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeShowCommand() {
  return std::make_unique<ShowCommand>();
}

} // namespace irscope
