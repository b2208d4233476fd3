#include "actions/stages/LogOutline.h"

#include "actions/text/Words.h"
#include "core/ir/BriefName.h"
#include "core/ir/Demangle.h"
#include "core/ir/IrLanguage.h"
#include "core/query/history/Phases.h"
#include "core/query/history/StageScope.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <climits>
#include <map>
#include <set>
#include <unordered_map>

namespace irscope {
namespace {

using Tally = std::map<std::string_view, int>;

std::string commonestIn(const Tally &tally) {
  return tally.empty()
             ? ""
             : std::string(std::ranges::max_element(tally, {}, &Tally::value_type::second)->first);
}

/// By compilation, the function of the input that outlasts all others, as a kernel does those that
/// are inlined into it; empty where none does.
std::map<int, std::string_view> mainFunctions(const History &history) {
  std::map<int, std::string_view> names;
  std::map<int, int> ends;
  for (SymbolId id = 0; id < history.symbols().size(); ++id) {
    const TrackedSymbol &tracked = history.symbols()[id];
    if (topLevelOf(history, id) != id || !tracked.key.starts_with("func") ||
        tracked.versions.front().cause != Cause::FirstSight)
      continue;
    const int end = tracked.versions.back().unit ? INT_MAX : tracked.versions.back().stage;
    if (int &latest = ends[tracked.compilation]; end >= latest)
      names[tracked.compilation] =
          std::exchange(latest, end) == end ? std::string_view() : tracked.symbol;
  }
  return names;
}

class Outliner {
public:
  Outliner(const Trace &trace, const History &history)
      : trace_(trace), history_(history), mainFunctions_(mainFunctions(history)) {}

  PhaseRow rowOf(const CompilePhase &phase) {
    PhaseRow row{.firstCompilation = stageAt(phase.stages.front()).compilation,
                 .lastCompilation = stageAt(phase.stages.back()).compilation,
                 .dialects = phase.dialects,
                 .wrapper = phase.wrapper};
    Tally operations;
    std::map<std::string_view, std::set<std::string_view>> symbols;
    for (const int index : phase.stages) {
      const Stage &stage = stageAt(index);
      row.counts.add(stage);
      if (history_.subjectsOf(index).empty())
        continue;
      const SymbolId id = topLevelOf(history_, history_.subjectsOf(index).front());
      const TrackedSymbol &unit = history_.symbols()[id];
      const std::string_view operation = stage.operation == llvm_unit::loop
                                             ? llvm_unit::function
                                             : operationAt(history_, id, index);
      ++operations[operation];
      symbols[operation].insert(
          unit.isRoot && unit.symbol.empty() ? mainFunctions_[unit.compilation] : unit.symbol);
    }
    row.operation = commonestIn(operations);
    const std::set<std::string_view> &names = symbols[row.operation];
    row.unitCount = std::ssize(names);
    row.symbol = names.size() == 1 ? *names.begin() : "";
    return row;
  }

  std::vector<UnitRow> unitsOf(std::span<const int> stages) const {
    std::vector<UnitRow> rows;
    std::unordered_map<std::string_view, size_t> places;
    for (const int index : stages)
      for (const SymbolId subject : history_.subjectsOf(index)) {
        const SymbolId id = outermostNamed(subject);
        const TrackedSymbol &unit = history_.symbols()[id];
        if (unit.isRoot || unit.symbol.empty())
          continue;
        const auto [place, isNew] = places.try_emplace(unit.symbol, rows.size());
        if (isNew)
          rows.push_back({.symbol = unit.symbol});
        if (isNew || irLanguage(stageAt(index).language).nestsOperations())
          rows[place->second].operation = operationAt(history_, id, index);
      }

    std::vector<Tally> inner(rows.size());
    for (const int index : stages) {
      const Stage &stage = stageAt(index);
      for (const std::string_view name : scopeOf(history_, stage))
        if (const auto place = places.find(name); place != places.end()) {
          rows[place->second].counts.add(stage);
          if (irLanguage(stage.language).nestsOperations() && !stage.symbol.empty())
            ++inner[place->second][stage.symbol];
        }
    }
    for (size_t i = 0; i < rows.size(); ++i)
      if (std::string name = commonestIn(inner[i]); name != rows[i].symbol)
        rows[i].inner = std::move(name);
    std::ranges::sort(rows, {},
                      [](const UnitRow &row) { return std::tie(row.counts.first, row.symbol); });
    return rows;
  }

private:
  const Stage &stageAt(int index) const { return trace_.stages()[index - 1]; }

  SymbolId outermostNamed(SymbolId tracked) const {
    const std::vector<TrackedSymbol> &symbols = history_.symbols();
    for (SymbolId outer = tracked; outer != noSymbol && !symbols[outer].isRoot;
         outer = symbols[outer].parent)
      tracked = symbols[outer].symbol.empty() ? tracked : outer;
    return tracked;
  }

  const Trace &trace_;
  const History &history_;
  std::map<int, std::string_view> mainFunctions_;
};

std::string nameOfSymbol(const std::string &symbol) {
  constexpr size_t nameBytes = 70;
  // Only the whole name tells overloads apart.
  const std::string whole = demangle(symbol);
  return '@' + (whole.size() <= nameBytes ? whole : shortened(briefName(symbol), nameBytes));
}

} // namespace

void StageCounts::add(const Stage &stage) {
  first = total++ == 0 ? stage.index : first;
  last = stage.index;
  ++(stage.verdict == Verdict::Changed ? changed
     : stage.verdict == Verdict::NoOp  ? noOps
                                       : unknown);
  failed += stage.failed ? 1 : 0;
}

Result<LogOutline> outlineStages(const Trace &trace, const History &history,
                                 std::span<const int> stages, const std::stop_token &stop) {
  Outliner outliner(trace, history);
  LogOutline outline{.units = outliner.unitsOf(stages)};
  for (const CompilePhase &phase : TRY(findPhases(trace, history, stages, stop)))
    outline.phases.push_back(outliner.rowOf(phase));
  return outline;
}

std::string describeRange(int first, int last) {
  return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

std::string describeScope(const Trace &trace, const PhaseRow &phase) {
  if (phase.wrapper != 0)
    return "within " + shortPassName(trace.stages()[phase.wrapper - 1]);
  if (phase.unitCount > 1)
    return fmt::format("{} x {}", phase.unitCount, phase.operation);
  if (phase.symbol.empty())
    return phase.operation;
  return phase.operation + (phase.operation == "module" ? " of " : " ") +
         nameOfSymbol(phase.symbol);
}

std::string describeUnit(const UnitRow &unit) {
  return fmt::format("{} {}{}", unit.operation, nameOfSymbol(unit.symbol),
                     unit.inner.empty() ? "" : " (" + nameOfSymbol(unit.inner) + ')');
}

} // namespace irscope
