#include "actions/replay/OperationWords.h"
#include "actions/replay/OriginAction.h"
#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/StatusLine.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"
#include "core/support/Shortened.h"

namespace irscope {
namespace {

/// A long chain would walk off the screen.
constexpr int deepestIndent = 12;
constexpr size_t longestText = 120;

void printChain(const Chain &chain) {
  printText(summaryOf(chain) + '\n');
  if (chain.guard)
    printText(fmt::format("{}: {}, {}\n", describeGuard(chain.element), describeLine(*chain.guard),
                          describeWhen(*chain.guard)));
  if (!chain.links.empty())
    printText("\n");
  std::string lastWhen;
  for (const auto &[execution, role, depth, count] : chain.links) {
    const std::string indent(std::min(depth, deepestIndent) * size_t{2}, ' ');
    printText(fmt::format(
        "{:>5}  {}{}{}\n", execution.line != 0 ? std::to_string(execution.line) : "-", indent,
        role == Chain::Link::Role::Value ? "" : fmt::format("({}) ", nameOf(role)),
        shortened(execution.text, longestText)));
    std::string facts;
    const std::string when = describeWhen(execution);
    for (const std::string &fact :
         {describeResult(execution), std::exchange(lastWhen, when) == when ? "" : when,
          count > 1 ? fmt::format("the last of {} runs", count) : "", execution.source})
      facts += fact.empty() ? "" : (facts.empty() ? "" : "; ") + fact;
    if (!facts.empty())
      printText(fmt::format("       {}  {}\n", indent, facts));
  }
}

class OriginCommand : public Command {
public:
  std::string name() const override { return "origin"; }
  std::string summary() const override {
    return "Show which thread stored an output element, and the operations behind it";
  }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.options();
    all.insert(all.begin() + 2, {"--element", &element_, "As in arg0[6] or result0[2,3]", true});
    std::ranges::move(inputs_.optionsWithDevice(), std::back_inserter(all));
    return all;
  }

  Result<Status> run() override {
    const auto [report, status, caveats] = TRY(ask());
    printCaveats(caveats);
    if (stage_.json)
      printJson(toJson(report));
    else
      printChain(report.chain);
    return status;
  }

private:
  Result<Answer<OriginReport>> ask() const {
    OriginRequest request{TRY(inputs_.checkedRequest(stage_)), element_};
    const LoadedLog log = TRY(stage_.trace.open());
    const Interruption interruption;
    StatusLine line;
    line.show(fmt::format("replaying stage {}", stage_.request.stage));
    return findOrigin(log.trace(), std::move(request), interruption.token());
  }

  StageOptions stage_;
  InputOptions inputs_;
  std::string element_;
};

} // namespace

std::unique_ptr<Command> makeOriginCommand() {
  return std::make_unique<OriginCommand>();
}

} // namespace irscope
