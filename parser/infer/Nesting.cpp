#include "parser/infer/Nesting.h"

#include "core/ir/IrLanguage.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

namespace irscope {
namespace {

bool mayHaveChanged(const PassRun *run) {
  return run->stage->verdict != Verdict::NoOp;
}

/// At module scope, a nested run is known only to lie somewhere in the root.
UnitPath placeOf(const PassRun &run) {
  return run.isOnRoot() ? UnitPath() : run.path->empty() ? UnitPath{0} : *run.path;
}

/// The last runs of one pass.
RunList tailOf(const RunList &runs) {
  const auto isOther = [&](const PassRun *run) {
    return run->stage->pass != runs.back()->stage->pass;
  };
  return {std::ranges::find_if(runs | std::views::reverse, isOther).base(), runs.end()};
}

/// The runs that follow a unit's last pass and repeat an earlier one.
RunList roundStartsOf(const RunList &runs) {
  RunList starts;
  for (const auto &[name, own] : groupByUnit(runs)) {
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
  WrapperAccount(const RunSequence &runs, const WrapperTable &wrappers, const PieceStore &pieces,
                 NamePool &names)
      : runs_(runs), wrappers_(wrappers), pieces_(pieces), names_(names) {}

  Result<void> take(const PassRun &run) {
    UnitPath place = placeOf(run);
    Scope &scope = scopes_[place];
    if (runs_.isInferred(run))
      TRY(settle(run, scope));
    scope.within.clear();
    scope.mayHaveChanged |= mayHaveChanged(&run);
    auto inner = scopes_.upper_bound(place);
    while (inner != scopes_.end() && covers(place, inner->first))
      inner = scopes_.erase(inner);
    while (!place.empty()) {
      place.pop_back();
      Scope &around = scopes_[place];
      around.within.push_back(&run);
      around.mayHaveChanged |= mayHaveChanged(&run);
    }
    return {};
  }

private:
  /// What has happened to a unit since the last run on a unit around it.
  struct Scope {
    bool mayHaveChanged = false;
    /// The runs on the units within it, since its own last run.
    RunList within;
    /// Its last run showed an edit that it cannot have made, so a wrapper is at work.
    bool hasStrayEdit = false;
  };

  Result<void> settle(const PassRun &run, Scope &scope) {
    const bool hasNestedChange = std::ranges::any_of(scope.within, mayHaveChanged);
    std::optional<WrapperKind> kind = wrappers_.find(run.stage->pass, run.stage->argument);
    if (std::exchange(scope.hasStrayEdit, false) && !kind)
      kind = WrapperKind::Any;
    if (!kind && hasNestedChange && !mayHaveChanged(&run) && TRY(isUneven(run, scope.within)))
      kind = WrapperKind::EditsFirst;
    if (!kind)
      return {};
    const bool runsOnOwnUnit = *kind == WrapperKind::Any || *kind == WrapperKind::OnlyRuns;
    if (runsOnOwnUnit ? scope.mayHaveChanged : hasNestedChange)
      qualify(run, *kind);
    if (*kind == WrapperKind::EditsFirst)
      doubtChildren(run, tailOf(scope.within));
    if (*kind == WrapperKind::EditsBetweenRounds) {
      doubtChildren(run, roundStartsOf(scope.within));
      // At module scope, the next Before dump also shows what the wrapper erases at its end.
      if (runs_.phase == Phase::Before && hasNestedChange && scope.within.back()->path->empty())
        doubtChildren(run, {tailOf(scope.within).front()});
    }
    if (*kind == WrapperKind::Adaptor && !hasNestedChange &&
        run.stage->verdict == Verdict::Changed && run.stage->reason.empty() &&
        (run.isOnRoot() || !run.path->empty())) {
      runs_.doubt(run, "the IR differs, but by the work of a pass that runs this one", names_);
      scope.hasStrayEdit = true;
    }
    return {};
  }

  /// A pass manager runs a nested pass on all units of a kind alike. So where the last one ran on
  /// only some of them, something else ran it.
  Result<bool> isUneven(const PassRun &run, const RunList &within) const {
    const StageDraft &last = *within.back()->stage;
    const bool nests = irLanguage(last.language).nestsOperations();
    // LLVM walks its call graph in no fixed way, and its older headers do not give the scope.
    const auto obscures = [&](const PassRun *each) {
      return each->stage->wrapper || each->stage->failed ||
             (!nests && each->stage->operation == llvm_unit::scc);
    };
    if (!run.dump->body->unit || last.symbol.empty() || std::ranges::any_of(within, obscures) ||
        (!nests && within.back()->dump->header.operation != llvm_unit::function))
      return false;
    std::map<std::string_view, size_t> counts;
    for (const PassRun *each : within)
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
      if (nests ? count != counts[last.symbol] && symbols.count(sibling->symbol) == 1
                : count == 0 && TRY(pieces_.read(*sibling)).find(" optnone") == std::string::npos)
        return true;
    }
    return false;
  }

  /// For a wrapper that follows changes which may be its children's.
  void qualify(const PassRun &wrapper, WrapperKind kind) {
    wrapper.stage->wrapper = true;
    if (wrapper.stage->verdict != Verdict::NoOp)
      return;
    if (kind == WrapperKind::OnlyRuns || kind == WrapperKind::Adaptor)
      wrapper.stage->reason =
          names_.of("it only runs other passes, whose changes have stages of their own");
    else
      runs_.doubt(wrapper, "it runs other passes, under which its own edits may show", names_);
  }

  void doubtChildren(const PassRun &wrapper, const RunList &children) {
    for (const PassRun *child : children)
      if (child->stage->verdict == Verdict::Changed && runs_.isInferred(*child))
        runs_.doubt(*child,
                    fmt::format("the IR differs, but that may be the work of {}, which seems to "
                                "have run this pass",
                                wrapper.stage->pass.str()),
                    names_);
  }

  const RunSequence &runs_;
  const WrapperTable &wrappers_;
  const PieceStore &pieces_;
  NamePool &names_;
  std::map<UnitPath, Scope> scopes_;
};

/// A wrapper may set an attribute on its container for the time that it runs. That shows as a
/// change under the first child of each round, and again where the wrapper removes it.
void noteMarks(const RunSequence &runs, NamePool &names) {
  struct Container {
    RunList runs;
    /// The last of them with each head and tail.
    std::map<std::pair<PieceId, PieceId>, size_t> lastWith;
  };
  std::map<UnitPath, Container> containers;
  for (const PassRun &run : runs.all) {
    const UnitPtr &unit = run.dump->body->unit;
    if (!unit || !unit->has(Unit::Container) || !irLanguage(run.stage->language).nestsOperations())
      continue;
    Container &container = containers[*run.path];
    const size_t place = container.runs.size();
    const auto last = container.lastWith.try_emplace({unit->head, unit->tail}, place).first;
    // The wrapper has put back attributes that the container last had before these runs.
    const size_t first = std::exchange(last->second, place) + 1;
    container.runs.push_back(&run);
    for (size_t i = first; run.stage->wrapper && first < place && i <= place; ++i) {
      StageDraft &stage = *container.runs[i]->stage;
      if ((i == place || stage.pass == container.runs[first]->stage->pass) &&
          stage.verdict == Verdict::Changed && runs.isInferred(*container.runs[i]))
        stage.reason =
            names.of(fmt::format("its diff shows an attribute that {} sets while it runs, "
                                 "which may be all that changed",
                                 run.stage->pass.str()));
    }
  }
}

} // namespace

Result<void> accountForWrappers(const RunSequence &runs, const WrapperTable &wrappers,
                                const PieceStore &pieces, NamePool &names) {
  noteMarks(runs, names);
  WrapperAccount account(runs, wrappers, pieces, names);
  for (const PassRun &run : runs.all)
    TRY(account.take(run));
  return {};
}

} // namespace irscope
