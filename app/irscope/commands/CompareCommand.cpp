#include "app/irscope/DiffOptions.h"
#include "app/irscope/StageReport.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "report/ExplanationText.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace irscope {
namespace {

std::vector<int> unpaired(const std::vector<int> &partners) {
  std::vector<int> stages;
  for (int stage = 1; stage < std::ssize(partners); ++stage)
    if (partners[stage] == 0)
      stages.push_back(stage);
  return stages;
}

void printUnpaired(std::string_view side, const Trace &trace, const std::vector<int> &stages) {
  constexpr size_t listed = 6;
  for (size_t i = 0; i < std::min(stages.size(), listed); ++i) {
    const Stage &stage = trace.stages()[stages[i] - 1];
    printText(
        fmt::format("  only in {}: {}: {}\n", side, describeStage(stage), describeVerdict(stage)));
  }
  if (stages.size() > listed)
    printText(fmt::format("  only in {}: {} more\n", side, stages.size() - listed));
}

int compilationsIn(const Trace &trace) {
  return std::ranges::max(trace.stages(), {}, &Stage::compilation).compilation;
}

class CompareCommand : public Command {
public:
  std::string name() const override { return "compare"; }
  std::string summary() const override { return "Find where two compiles part"; }

  std::vector<Option> options() override {
    return style_.after({{"A", &paths_[0], "A trace or a log", true},
                         {"B", &paths_[1], "Another", true},
                         {"--json", &json_, "Print JSON"}});
  }

  Result<int> run() override {
    TRY(style_.check());
    const auto [a, b] = TRY(TraceArgument(paths_[0]).openWith(TraceArgument(paths_[1])));
    const History historyOfA = TRY(History::of(*a));
    const History historyOfB = TRY(History::of(*b));
    const CompileComparison comparison = TRY(compareCompiles({*a, historyOfA}, {*b, historyOfB}));
    if (comparison.formsDiffer)
      printWarning("IR that only one log has in generic form was not compared; give both "
                   "compiles --mlir-print-op-generic, or neither");
    if (json_)
      printJson(toJson(comparison));
    else
      print(*a, *b, comparison);
    if (comparison.divergence)
      return 1;
    return comparison.formsDiffer ? exitStatus(ErrorKind::Unsupported) : 0;
  }

private:
  Json toJson(const Divergence &divergence) const {
    constexpr std::array kinds{"result", "first-sight", "only-in-a", "only-in-b", "failure"};
    Json units = Json::array();
    for (const PartDifference &part : divergence.parts)
      units.emplace_back(Json{{"operation", part.operation}, {"symbol", stringOrNull(part.symbol)}})
          .update(style_.toJson(part.diff));
    return {{"kind", kinds[static_cast<size_t>(divergence.kind)]},
            {"endsAlike", divergence.endsAlike},
            {"unitCount", divergence.partCount},
            {"units", units}};
  }

  Json toJson(const CompileComparison &comparison) const {
    const std::optional<Divergence> &divergence = comparison.divergence;
    return {{"diverges", divergence ? Json{{"a", divergence->a}, {"b", divergence->b}} : Json()},
            {"difference", divergence ? toJson(*divergence) : Json()},
            {"onlyInA", unpaired(comparison.alignment.partnersOfA)},
            {"onlyInB", unpaired(comparison.alignment.partnersOfB)}};
  }

  void print(const Trace &a, const Trace &b, const CompileComparison &comparison) const {
    const std::vector<int> onlyInA = unpaired(comparison.alignment.partnersOfA);
    printText(fmt::format("A is {}, B is {}. {} of their {} and {} stages pair up.\n",
                          a.sourceName(), b.sourceName(), a.stages().size() - onlyInA.size(),
                          a.stages().size(), b.stages().size()));
    printUnpaired("A", a, onlyInA);
    printUnpaired("B", b, unpaired(comparison.alignment.partnersOfB));
    if (!comparison.divergence)
      return printText(fmt::format(
          "\nNo difference shows in their IR{}.\n",
          compilationsIn(a) == compilationsIn(b)
              ? ""
              : fmt::format(", as far as both have it: of compilations, A has {} and B has {}",
                            compilationsIn(a), compilationsIn(b))));
    const Divergence &divergence = *comparison.divergence;
    printText('\n' + describeDivergence(a, b, divergence));
    for (const PartDifference &part : divergence.parts) {
      const std::string unit = describeUnit({.operation = part.operation, .symbol = part.symbol});
      printText("\n");
      style_.print(part.diff, fmt::format("A after stage {}: {}", divergence.a, unit),
                   fmt::format("B after stage {}: {}", divergence.b, unit));
    }
    if (divergence.partCount > divergence.parts.size())
      printText(
          fmt::format("\n{} more units differ.\n", divergence.partCount - divergence.parts.size()));
  }

  std::array<std::string, 2> paths_;
  DiffOptions style_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeCompareCommand() {
  return std::make_unique<CompareCommand>();
}

} // namespace irscope
