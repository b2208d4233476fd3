#include "actions/history/ExplanationText.h"
#include "app/irscope/StageReport.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

#include <nlohmann/json.hpp>

namespace irscope {
namespace {

Json targetToJson(const DiagnosticTarget &target) {
  Json origins = Json::array();
  for (const LineOrigin origin : target.origins)
    origins.push_back(originToJson(origin));
  return {{"name", target.name},
          {"before", target.side == Side::Before},
          {"line", target.firstLine},
          {"lastLine", target.lastLine},
          {"text", target.text},
          {"enclosing", target.enclosing},
          {"lookalikes", target.lookalikes},
          {"origins", origins},
          {"passedOverBy", target.passedOverBy}};
}

Json breakageToJson(const Breakage &breakage) {
  constexpr std::array doubts{
      "", "broken-input", "unseen-input", "unseen-results", "unseen-passes", "unchecked-rule"};
  return {{"message", stringOrNull(breakage.report.message)},
          {"lines", breakage.report.lines},
          {"function", stringOrNull(breakage.function)},
          {"firstShown", breakage.firstShown ? Json(*breakage.firstShown) : Json()},
          {"suspects", breakage.suspects},
          {"doubt", stringOrNull(doubts.at(static_cast<size_t>(breakage.doubt)))}};
}

Json toJson(const Explanation &explanation) {
  Json diagnostics = Json::array();
  for (const Diagnostic &diagnostic : explanation.diagnostics)
    diagnostics.push_back(diagnosticToJson(diagnostic));
  const auto &crash = explanation.crash;
  const auto &lastGood = explanation.lastGood;
  return {{"failed", explanation.failed ? Json(*explanation.failed) : Json()},
          {"pass", stringOrNull(explanation.pass)},
          {"diagnostics", diagnostics},
          {"history", explanation.history},
          {"wrappers", explanation.wrappers},
          {"operation", explanation.target ? targetToJson(*explanation.target) : Json()},
          {"crash", crash ? Json{{"cause", crash->cause},
                                 {"frames", crash->frames},
                                 {"command", stringOrNull(crash->command)}}
                          : Json()},
          {"verifier", explanation.breakage ? breakageToJson(*explanation.breakage) : Json()},
          {"lastGood",
           lastGood ? Json{{"stage", lastGood->first}, {"before", lastGood->second == Side::Before}}
                    : Json()},
          {"otherFailures", explanation.otherFailures}};
}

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

  Result<int> run() override {
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    const Explanation explanation = TRY(explainFailure(*trace, TRY(History::of(*trace)), stage_));
    if (json_)
      printJson(toJson(explanation));
    else
      printText(TRY(describeExplanation(*trace, explanation)));
    return 0;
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
