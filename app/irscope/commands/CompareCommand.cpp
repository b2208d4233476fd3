#include "actions/history/ComparisonText.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/DiffOptions.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/ir/Demangle.h"

#include <algorithm>
#include <array>

namespace irscope {
namespace {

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

void printRenames(std::span<const Rename> renames, bool all) {
  const size_t listed = all ? renames.size() : std::min<size_t>(renames.size(), 6);
  for (const auto &[operation, symbols] : renames.first(listed))
    printText(fmt::format("  renamed: {} is @{} in B\n",
                          describeUnit({.operation = operation, .symbol = symbols[0]}),
                          demangle(symbols[1])));
  if (renames.size() > listed)
    printText(fmt::format("  renamed: {} more\n", renames.size() - listed));
}

void printPlaces(const Trace &a, const Trace &b, const std::vector<Divergence> &places) {
  std::vector<std::vector<std::string>> rows{{"A", "B", "EVENT", "PASS", "IN"}};
  for (const Divergence &place : places) {
    const Stage &stage = stageOf(a, b, place);
    rows.push_back({std::to_string(place.a), std::to_string(place.b),
                    std::string(describeEvent(place)), shortPassName(stage),
                    describeParts(stage, place)});
  }
  printText("\n");
  printTable("rrlll", rows);
}

class CompareCommand : public Command {
public:
  std::string name() const override { return "compare"; }
  std::string summary() const override { return "Find where two compiles diverge"; }

  std::vector<Option> options() override {
    return style_.after(
        {{"A", &paths_[0], "A trace or a log", true},
         {"B", &paths_[1], "Another", true},
         {"--all", &all_,
          "List every place where a function or dispatch diverges, or converges again"},
         {"--json", &json_, "Print JSON"}});
  }

  Result<Status> run() override {
    TRY(style_.check());
    const auto [a, b] = TRY(TraceArgument(paths_[0]).openWith(TraceArgument(paths_[1])));
    const auto [report, status, caveats] =
        TRY(compareLogs(a, b, all_ ? Divergences::All : Divergences::First));
    printCaveats(caveats);
    if (json_)
      printJson(toJson(report, style_.context()));
    else
      print(a.trace(), b.trace(), report);
    return status;
  }

private:
  void print(const Trace &a, const Trace &b, const CompareReport &report) const {
    const CompileComparison &comparison = report.comparison;
    const auto &[onlyInA, onlyInB] = report.unpaired;
    printText(fmt::format("A is {}, B is {}. {} of their {} and {} stages pair up.\n",
                          a.sourceName(), b.sourceName(), a.stages().size() - onlyInA.size(),
                          a.stages().size(), b.stages().size()));
    printUnpaired("A", a, onlyInA);
    printUnpaired("B", b, onlyInB);
    printRenames(comparison.renames, all_);
    if (!comparison.divergence)
      return printText(fmt::format("\n{}.\n", describeAgreement(report)));
    if (all_)
      printPlaces(a, b, comparison.places);
    print(a, b, *comparison.divergence);
    for (size_t i = 1; i < comparison.places.size(); ++i)
      if (const Divergence &place = comparison.places[i];
          place.kind != Divergence::Kind::Convergence && !place.inherited)
        print(a, b, place);
  }

  void print(const Trace &a, const Trace &b, const Divergence &divergence) const {
    printText('\n' + describeDivergence(a, b, divergence));
    for (const SymbolDifference &tracked : divergence.symbols) {
      const auto heading = [&](char side, int stage, const std::string &symbol) {
        return fmt::format("{} after stage {}: {}", side, stage,
                           describeUnit({.operation = tracked.operation, .symbol = symbol}));
      };
      printText("\n");
      style_.print(tracked.diff, heading('A', divergence.a, tracked.symbol),
                   heading('B', divergence.b, tracked.symbolInB));
    }
    if (divergence.symbolCount > divergence.symbols.size())
      printText(fmt::format("\n{} more units differ.\n",
                            divergence.symbolCount - divergence.symbols.size()));
  }

  std::array<std::string, 2> paths_;
  DiffOptions style_;
  bool all_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeCompareCommand() {
  return std::make_unique<CompareCommand>();
}

} // namespace irscope
