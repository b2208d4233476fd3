#include "actions/history/ComparisonText.h"
#include "actions/history/ExplanationText.h"
#include "app/irscope/DiffOptions.h"
#include "app/irscope/StageReport.h"
#include "app/irscope/Table.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/ir/Demangle.h"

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

int compilationsIn(const Trace &trace) {
  return std::ranges::max(trace.stages(), {}, &Stage::compilation).compilation;
}

class CompareCommand : public Command {
public:
  std::string name() const override { return "compare"; }
  std::string summary() const override { return "Find where two compiles part"; }

  std::vector<Option> options() override {
    return style_.after(
        {{"A", &paths_[0], "A trace or a log", true},
         {"B", &paths_[1], "Another", true},
         {"--all", &all_,
          "List every place where a function or dispatch diverges, or converges again"},
         {"--json", &json_, "Print JSON"}});
  }

  Result<int> run() override {
    TRY(style_.check());
    const auto [a, b] = TRY(TraceArgument(paths_[0]).openWith(TraceArgument(paths_[1])));
    const History historyOfA = TRY(History::of(*a));
    const History historyOfB = TRY(History::of(*b));
    const CompileComparison comparison = TRY(compareCompiles(
        {*a, historyOfA}, {*b, historyOfB}, all_ ? Divergences::All : Divergences::First));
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
  /// Adds the fields that a divergence and a place share.
  Json toJson(const Divergence &divergence, const Json &own) const {
    constexpr std::array kinds{"result",    "first-sight", "only-in-a",
                               "only-in-b", "failure",     "convergence"};
    Json document{{"kind", kinds[static_cast<size_t>(divergence.kind)]}};
    document.update(own);
    document["unitCount"] = divergence.symbolCount;
    Json &units = document["units"] = Json::array();
    for (const SymbolDifference &tracked : divergence.symbols)
      units
          .emplace_back(Json{{"operation", tracked.operation},
                             {"symbol", stringOrNull(tracked.symbol)},
                             {"symbolInB", stringOrNull(tracked.symbolInB)},
                             {"onlyIn", stringOrNull(!tracked.exists[0]   ? "b"
                                                     : !tracked.exists[1] ? "a"
                                                                          : "")}})
          .update(style_.toJson(tracked.diff));
    return document;
  }

  Json toJson(const CompileComparison &comparison) const {
    const std::optional<Divergence> &first = comparison.divergence;
    Json renamed = Json::array();
    for (const auto &[operation, symbols] : comparison.renames)
      renamed.push_back({{"operation", operation}, {"a", symbols[0]}, {"b", symbols[1]}});
    Json places = all_ ? Json::array() : Json();
    for (const Divergence &place : comparison.places)
      places.push_back(
          toJson(place, {{"a", place.a}, {"b", place.b}, {"inherited", place.inherited}}));
    return {{"diverges", first ? Json{{"a", first->a}, {"b", first->b}} : Json()},
            {"difference", first ? toJson(*first, {{"endsAlike", first->endsAlike}}) : Json()},
            {"onlyInA", unpaired(comparison.alignment.partnersOfA)},
            {"onlyInB", unpaired(comparison.alignment.partnersOfB)},
            {"renamed", std::move(renamed)},
            {"places", std::move(places)}};
  }

  void print(const Trace &a, const Trace &b, const CompileComparison &comparison) const {
    const std::vector<int> onlyInA = unpaired(comparison.alignment.partnersOfA);
    printText(fmt::format("A is {}, B is {}. {} of their {} and {} stages pair up.\n",
                          a.sourceName(), b.sourceName(), a.stages().size() - onlyInA.size(),
                          a.stages().size(), b.stages().size()));
    printUnpaired("A", a, onlyInA);
    printUnpaired("B", b, unpaired(comparison.alignment.partnersOfB));
    printRenames(comparison.renames, all_);
    if (!comparison.divergence)
      return printText(fmt::format(
          "\nNo difference shows in their IR{}.\n",
          compilationsIn(a) == compilationsIn(b)
              ? ""
              : fmt::format(", as far as both have it: of compilations, A has {} and B has {}",
                            compilationsIn(a), compilationsIn(b))));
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
