#include "app/irscope/Console.h"
#include "app/irscope/Table.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/ir/Demangle.h"
#include "core/ir/IrLanguage.h"
#include "core/query/module/StageText.h"

#include <nlohmann/json.hpp>

namespace irscope {
namespace {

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

  Result<int> run() override {
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    const std::vector<SymbolEntry> entries =
        TRY(irLanguage(TRY(trace->stage(stage_)).language)
                .listSymbols(TRY(stageText(*trace, stage_, Side::After, Extent::Whole))));
    Json symbols = Json::array();
    std::vector<std::vector<std::string>> rows{{"LINE", "SYMBOL"}};
    for (const auto &[line, depth, operation, symbol] : entries) {
      symbols.push_back({{"line", line},
                         {"depth", depth},
                         {"operation", operation},
                         {"symbol", stringOrNull(symbol)}});
      rows.push_back(
          {std::to_string(line), fmt::format("{:{}}{}{}{}", "", 2 * depth, operation,
                                             symbol.empty() ? "" : " @", demangle(symbol))});
    }
    if (json_)
      printJson({{"symbols", symbols}});
    else
      printTable("rl", rows);
    return 0;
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
