#include "core/analysis/Nesting.h"

#include "core/analysis/Finding.h"
#include "core/analysis/llvm/LlvmUnits.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace irscope {
namespace {

using RunList = std::vector<const Run *>;

bool mayHaveChanged(const Run *run) {
  return run->stage->verdict != Verdict::NoOp;
}

/// At module scope, a nested run is known only to lie somewhere in the root.
UnitPath placeOf(const Run &run) {
  return run.isOnRoot() ? UnitPath() : run.path->empty() ? UnitPath{0} : *run.path;
}

/// The last runs of one pass.
RunList tailOf(const RunList &runs) {
  const auto isOther = [&](const Run *run) { return run->stage->pass != runs.back()->stage->pass; };
  return {std::ranges::find_if(runs | std::views::reverse, isOther).base(), runs.end()};
}

/// The runs that follow a unit's last pass and repeat an earlier one.
RunList roundStartsOf(const RunList &runs) {
  std::map<std::pair<Name, Name>, RunList> units;
  for (const Run *run : runs)
    units[{run->stage->operation, run->stage->symbol}].push_back(run);
  RunList starts;
  for (const auto &[name, own] : units) {
    std::set<Name> passes;
    for (size_t i = 0; i < own.size(); ++i)
      if (!passes.insert(own[i]->stage->pass).second &&
          own[i - 1]->stage->pass == own.back()->stage->pass)
        starts.push_back(own[i]);
  }
  return starts;
}

class WrapperAccount {
public:
  WrapperAccount(const Runs &runs, const WrapperTable &wrappers, const std::set<int> &marks,
                 const PieceStore &pieces, TraceContents &contents)
      : runs_(runs), wrappers_(wrappers), marks_(marks), pieces_(pieces), contents_(contents) {}

  Result<void> take(const Run &run) {
    UnitPath place = placeOf(run);
    Scope &scope = scopes_[place];
    if (runs_.isInferred(run))
      TRY(settle(run, scope));
    scope.within.clear();
    if (marks_.contains(run.stage->afterDump)) {
      scope.isMarked = !run.stage->wrapper || kindOf(run) == WrapperKind::Adaptor;
      scope.markedChange = scope.isMarked ? scope.markedChange : nullptr;
    }
    auto inner = scopes_.upper_bound(place);
    while (inner != scopes_.end() && covers(place, inner->first))
      inner = scopes_.erase(inner);

    for (bool isOwn = true; isOwn || !place.empty(); isOwn = false) {
      place.resize(place.size() - (isOwn ? 0 : 1));
      Scope &around = scopes_[place];
      if (!isOwn)
        around.within.push_back(&run);
      if (around.firstChange == nullptr && mayHaveChanged(&run))
        around.firstChange = &run;
      if (around.markedChange == nullptr && around.isMarked && mayHaveChanged(&run))
        around.markedChange = &run;
    }
    if (run.stage->wrapper && kindOf(run) == WrapperKind::RunsAll && !run.path->empty())
      scope.firstChange = nullptr;
    return {};
  }

private:
  /// What has happened to a unit since the last run on a unit around it.
  struct Scope {
    const Run *firstChange = nullptr;
    /// The runs on the units within it, since its own last run.
    RunList within;
    /// It bears a wrapper's mark, so the runs since are surely children.
    bool isMarked = false;
    const Run *markedChange = nullptr;
    /// Its last run showed an edit that it cannot have made, so a wrapper is at work.
    bool hasStrayEdit = false;
  };

  std::optional<WrapperKind> kindOf(const Run &run) const {
    return wrappers_.find(run.stage->pass, run.stage->argument);
  }

  Result<void> settle(const Run &run, Scope &scope) {
    const auto found = std::ranges::find_if(scope.within, mayHaveChanged);
    const Run *nested = found == scope.within.end() ? nullptr : *found;
    std::optional<WrapperKind> kind = kindOf(run);
    if (std::exchange(scope.hasStrayEdit, false) && !kind)
      kind = WrapperKind::Any;
    if (!kind && nested != nullptr && !mayHaveChanged(&run) && TRY(isUneven(run, scope.within)))
      kind = WrapperKind::EditsFirst;
    if (!kind)
      return {};
    const bool isPlaced = run.isOnRoot() || !run.path->empty();
    switch (*kind) {
    case WrapperKind::Any:
      if (scope.markedChange != nullptr && marks_.contains(run.stage->afterDump))
        coverChildren(run, scope.markedChange, true);
      else
        coverChildren(run, scope.firstChange, false);
      break;
    case WrapperKind::RunsAll:
      coverChildren(run, scope.firstChange, !run.path->empty());
      break;
    case WrapperKind::EditsBetweenRounds:
      coverChildren(run, nested, false);
      doubtChildren(run, roundStartsOf(scope.within));
      // At module scope, the next Before dump also shows what the wrapper erases at its end.
      if (runs_.phase == Phase::Before && nested != nullptr && nested->path->empty())
        doubtChildren(run, {tailOf(scope.within).front()});
      break;
    case WrapperKind::EditsFirst:
      coverChildren(run, nested, false);
      doubtChildren(run, tailOf(scope.within));
      break;
    case WrapperKind::Adaptor:
      if (nested != nullptr) {
        // An ordinary pass manager may have run those on containers.
        const bool isLeaf = nested->dump->body->unit && nested->dump->body->unit->children.empty();
        coverChildren(run, nested, isPlaced && isLeaf);
      } else if (isPlaced && run.stage->verdict == Verdict::Changed) {
        runs_.doubt(run, "the IR differs, but by the work of a pass that runs this one",
                    contents_.names);
        scope.hasStrayEdit = true;
      }
      break;
    }
    return {};
  }

  /// A pass manager runs a nested pass on all units of a kind alike. So where the last one ran on
  /// only some of them, something else ran it.
  Result<bool> isUneven(const Run &run, const RunList &within) const {
    const StageDraft &last = *within.back()->stage;
    const bool isMlir = last.language == Language::Mlir;
    // LLVM walks its call graph in no fixed way, and its older headers do not give the scope.
    const auto obscures = [&](const Run *each) {
      return each->stage->wrapper || each->stage->failed ||
             (!isMlir && each->stage->operation == llvm_unit::scc);
    };
    if (!run.dump->body->unit || last.symbol.empty() || std::ranges::any_of(within, obscures) ||
        (!isMlir && within.back()->dump->header.operation != llvm_unit::function))
      return false;
    std::map<std::string_view, size_t> counts;
    for (const Run *each : within)
      if (each->stage->pass == last.pass && each->stage->operation == last.operation)
        ++counts[each->stage->symbol];
    const auto isOfKind = [&](const UnitPtr &unit) {
      return !unit->symbol.empty() && last.operation.str().ends_with(unit->operation);
    };
    std::vector<UnitPtr> parents;
    std::multiset<std::string_view> symbols;
    forEachUnit(run.dump->body->unit, {}, [&](const UnitPtr &unit, const UnitPath &) {
      for (const UnitPtr &child : unit->children | std::views::filter(isOfKind)) {
        symbols.insert(child->symbol);
        if (child->symbol == last.symbol.str())
          parents.push_back(unit);
      }
    });
    if (parents.size() != 1)
      return false;
    for (const UnitPtr &sibling : parents.front()->children | std::views::filter(isOfKind)) {
      const size_t count = counts[sibling->symbol];
      // LLVM repeats some passes on some functions, and skips those that are `optnone`.
      if (isMlir ? count != counts[last.symbol] && symbols.count(sibling->symbol) == 1
                 : count == 0 && TRY(pieces_.read(*sibling)).find(" optnone") == std::string::npos)
        return true;
    }
    return false;
  }

  /// A wrapper's verdict covers its children, even where its dump shows nothing new. `change` is
  /// the first run that may be a child and may have changed something, or null.
  void coverChildren(const Run &wrapper, const Run *change, bool isSurelyChild) {
    StageDraft &stage = *wrapper.stage;
    stage.wrapper |= change != nullptr;
    if (change == nullptr || stage.verdict != Verdict::NoOp)
      return;
    if (!isSurelyChild || change->stage->verdict != Verdict::Changed ||
        runs_.phase != Phase::After) {
      runs_.doubt(wrapper, "it runs other passes, and the log does not show which",
                  contents_.names);
      return;
    }
    Finding::changed("the change is that of the passes that it ran")
        .applyTo(stage, contents_.names);
    stage.before = contents_.pack({change->stage->before.dump, *wrapper.path});
  }

  void doubtChildren(const Run &wrapper, const RunList &children) {
    for (const Run *child : children)
      if (child->stage->verdict == Verdict::Changed && runs_.isInferred(*child))
        runs_.doubt(*child,
                    fmt::format("the IR differs, but that may be the work of {}, which seems to "
                                "have run this pass",
                                wrapper.stage->pass.str()),
                    contents_.names);
  }

  const Runs &runs_;
  const WrapperTable &wrappers_;
  const std::set<int> &marks_;
  const PieceStore &pieces_;
  TraceContents &contents_;
  std::map<UnitPath, Scope> scopes_;
};

} // namespace

Result<void> accountForWrappers(const Runs &runs, const WrapperTable &wrappers,
                                const std::set<int> &marks, const PieceStore &pieces,
                                TraceContents &contents) {
  WrapperAccount account(runs, wrappers, marks, pieces, contents);
  for (const Run &run : runs.all)
    TRY(account.take(run));
  return {};
}

std::set<int> findWrapperMarks(const Runs &runs) {
  struct Container {
    RunList runs;
    /// The last of them with each head and tail.
    std::map<std::pair<PieceId, PieceId>, size_t> lastWith;
  };
  std::map<UnitPath, Container> containers;
  std::set<int> marks;
  for (const Run &run : runs.all) {
    const UnitPtr &unit = run.dump->body->unit;
    if (!unit || !unit->has(Unit::Container))
      continue;
    Container &container = containers[*run.path];
    const size_t place = container.runs.size();
    const auto [last, isNew] = container.lastWith.try_emplace({unit->head, unit->tail}, place);
    // The wrapper has put back attributes that the container last had before these runs.
    const size_t first = std::exchange(last->second, place) + 1;
    container.runs.push_back(&run);
    for (size_t i = first; run.stage->wrapper && first < place && i <= place; ++i)
      if (i == place || container.runs[i]->stage->pass == container.runs[first]->stage->pass)
        marks.insert(container.runs[i]->stage->afterDump);
  }
  return marks;
}

} // namespace irscope
