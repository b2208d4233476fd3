#include "app/irscope/commands/OutlineText.h"

#include "actions/text/Words.h"
#include "app/irscope/Console.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace irscope {
namespace {

using Row = std::vector<std::string>;

Row headingWith(const Row &rest) {
  Row row{"STAGES", "CHANGED", "NO-OP", "UNKNOWN", "FAILED"};
  row.insert(row.end(), rest.begin(), rest.end());
  return row;
}

Row rowWith(const StageCounts &counts, const Row &rest) {
  Row row{describeRange(counts.first, counts.last)};
  for (const int count : {counts.changed, counts.noOps, counts.unknown, counts.failed})
    row.push_back(count == 0 ? "." : std::to_string(count));
  row.insert(row.end(), rest.begin(), rest.end());
  return row;
}

void printPhases(const Trace &trace, const std::vector<PhaseRow> &phases) {
  constexpr size_t passBytes = 48;
  const bool several = std::ranges::any_of(phases, [](const PhaseRow &phase) {
    return std::max(phase.firstCompilation, phase.lastCompilation) > 1;
  });
  std::vector<Row> rows{headingWith({"COMPILATION", "MOSTLY ON", "LEAVES", "STARTS WITH"})};
  for (const PhaseRow &phase : phases)
    rows.push_back(
        rowWith(phase.counts,
                {describeRange(phase.firstCompilation, phase.lastCompilation),
                 describeScope(trace, phase), fmt::format("{}", fmt::join(phase.dialects, " ")),
                 shortened(shortPassName(trace.stages()[phase.counts.first - 1]), passBytes)}));
  for (Row &row : rows)
    if (!several)
      row.erase(row.begin() + 5);
  printTable("rrrrrllll", rows);
}

void printUnits(std::vector<UnitRow> units, bool all) {
  constexpr size_t listed = 20;
  const size_t count = units.size();
  if (!all && count > listed) {
    std::ranges::sort(units, {}, [](const UnitRow &unit) {
      return std::tuple(-unit.counts.failed, -unit.counts.changed, unit.counts.first);
    });
    units.resize(listed);
    std::ranges::sort(units, {}, [](const UnitRow &unit) { return unit.counts.first; });
  }
  std::vector<Row> rows{headingWith({"UNIT"})};
  for (const UnitRow &unit : units)
    rows.push_back(rowWith(unit.counts, {describeUnit(unit)}));
  printText("\n");
  printTable("rrrrrl", rows);
  if (units.size() < count)
    printText(fmt::format("These {} failed or changed most; --all lists all {}.\n", listed, count));
}

} // namespace

void printOutline(const Trace &trace, const LogOutline &outline, bool allUnits) {
  printPhases(trace, outline.phases);
  if (!outline.units.empty())
    printUnits(outline.units, allUnits);
  if (outline.phases.empty())
    return;
  const StageCounts &longest =
      std::ranges::max_element(outline.phases, {}, [](const PhaseRow &phase) {
        return phase.counts.total;
      })->counts;
  printText(fmt::format("\nTo look into a row, add --from {} --to {}{}. Without --outline, that "
                        "lists its stages.\n",
                        longest.first, longest.last,
                        outline.units.empty() ? "" : ", or --symbol NAME"));
}

} // namespace irscope
