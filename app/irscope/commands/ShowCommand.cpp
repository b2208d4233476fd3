#include "actions/stages/ShowAction.h"
#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/LineText.h"

#include <unistd.h>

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
            {"--locations",
             &locations_,
             "Default auto: resolved on a terminal, else raw as dumped",
             false,
             {"auto", "resolved", "raw"}},
            {"--line", &line_,
             "Print only this line, its source, and its counterparts in other stages"},
            {"--ptx", &ptx_, "With --line: compile the stage, and print the line's PTX too"},
            trace_.inputOption(),
            {"--json", &json_, "Print JSON"}};
  }

  Result<Status> run() override {
    if (line_ ? whole_ || messages_ : ptx_)
      return fail(ErrorKind::BadInput,
                  "--ptx needs --line, which takes neither --whole nor --messages");
    const LoadedLog log = TRY(trace_.open());
    const Side side = before_ ? Side::Before : Side::After;
    if (line_)
      return showLine(log.trace(), side);
    const bool resolves =
        locations_ == "resolved" || (locations_ == "auto" && !json_ && isatty(STDOUT_FILENO) != 0);
    const auto [shown, status, caveats] =
        TRY(showStage(log.trace(), {.stage = stage_,
                                    .side = side,
                                    .extent = whole_ ? Extent::Whole : Extent::Unit,
                                    .messages = messages_,
                                    .resolvesLocations = resolves}));
    if (json_)
      printJson(toJson(shown));
    else
      printText(shown.text);
    return status;
  }

private:
  Result<Status> showLine(const Trace &trace, Side side) const {
    const Interruption interruption;
    const auto [report, status, caveats] =
        TRY(describeLine(trace, {stage_, side, *line_, ptx_}, interruption.token()));
    if (json_)
      printJson(toJson(report));
    else
      printLineReport(trace, report);
    return status;
  }

  TraceArgument trace_;
  int stage_ = 0;
  bool whole_ = false;
  bool before_ = false;
  bool messages_ = false;
  std::string locations_ = "auto";
  std::optional<int> line_;
  bool ptx_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeShowCommand() {
  return std::make_unique<ShowCommand>();
}

} // namespace irscope
