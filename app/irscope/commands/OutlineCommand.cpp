#include "actions/stages/ShowAction.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/ir/Demangle.h"

namespace irscope {
namespace {

void print(const std::vector<SymbolEntry> &symbols) {
  std::vector<std::vector<std::string>> rows{{"LINE", "SYMBOL"}};
  for (const auto &[line, depth, operation, symbol] : symbols)
    rows.push_back(
        {std::to_string(line), fmt::format("{:{}}{}{}{}", "", 2 * depth, operation,
                                           symbol.empty() ? "" : " @", demangle(symbol))});
  printTable("rl", rows);
}

class OutlineCommand : public Command {
public:
  std::string name() const override { return "outline"; }
  std::string summary() const override {
    return "List the modules, functions and globals at a stage";
  }

  std::vector<Option> options() override {
    return {trace_.option(),
            {"N", &stage_, "The stage (default 1); lines are those of `show N --whole`"},
            trace_.inputOption(),
            {"--json", &json_, "Print JSON"}};
  }

  Result<Status> run() override {
    const auto [symbols, status, caveats] = TRY(outlineStage(TRY(trace_.open()).trace(), stage_));
    if (json_)
      printJson(toJson(symbols));
    else
      print(symbols);
    return status;
  }

private:
  TraceArgument trace_;
  int stage_ = 1;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeOutlineCommand() {
  return std::make_unique<OutlineCommand>();
}

} // namespace irscope
