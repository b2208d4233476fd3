#include "actions/history/ExplainAction.h"
#include "actions/history/ExplanationText.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

namespace irscope {
namespace {

class ExplainCommand : public Command {
public:
  std::string name() const override { return "explain"; }
  std::string summary() const override { return "Say why the compile failed"; }

  std::vector<Option> options() override {
    return {trace_.option(),
            {"N", &stage_, "Another failed stage than the first"},
            trace_.inputOption(),
            {"--json", &json_, "Print JSON"}};
  }

  Result<Status> run() override {
    const LoadedLog log = TRY(trace_.open());
    const auto [explanation, status, caveats] = TRY(explainCompile(log, stage_));
    if (json_)
      printJson(toJson(explanation));
    else
      printText(TRY(describeExplanation(log.trace(), explanation)));
    return status;
  }

private:
  TraceArgument trace_;
  std::optional<int> stage_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeExplainCommand() {
  return std::make_unique<ExplainCommand>();
}

} // namespace irscope
