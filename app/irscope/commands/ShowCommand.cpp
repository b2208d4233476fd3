#include "actions/stages/ShowAction.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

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

  Result<Status> run() override {
    const LoadedLog log = TRY(trace_.open());
    const auto [shown, status, caveats] =
        TRY(showStage(log.trace(), {.stage = stage_,
                                    .side = before_ ? Side::Before : Side::After,
                                    .extent = whole_ ? Extent::Whole : Extent::Unit,
                                    .messages = messages_}));
    if (json_)
      printJson(toJson(shown));
    else
      printText(shown.text);
    return status;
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
