#include "parser/infer/Restarts.h"

#include "core/ir/IrLanguage.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <map>
#include <set>

namespace irscope {
namespace {

/// A pipeline that is itself one list of passes more than so many times is not looked for.
constexpr size_t maxRepeatsInPipeline = 8;

/// A place in a pipeline: a pass, and the kind of unit that it runs on.
struct Step {
  Name pass, options, operation;

  explicit Step(const PassRun *run)
      : pass(run->stage->pass), options(run->stage->options), operation(run->stage->operation) {}
  auto operator<=>(const Step &) const = default;
};

/// The lengths of the pipelines that would give these runs if they ran at least twice. The last
/// time may be unfinished where the log `isCut`.
template <typename Same>
std::vector<size_t> periodsOf(const RunList &runs, bool isCut, const Same &same) {
  // For each prefix, the longest shorter one that it ends with.
  std::vector<size_t> border(runs.size());
  for (size_t i = 1; i < runs.size(); ++i) {
    size_t length = border[i - 1];
    while (length > 0 && !same(runs[i], runs[length]))
      length = border[length - 1];
    border[i] = length + (same(runs[i], runs[length]) ? 1 : 0);
  }
  std::vector<size_t> periods;
  const size_t shortest = runs.empty() ? 1 : runs.size() - border.back();
  for (size_t period = shortest; period < runs.size() && period <= maxRepeatsInPipeline * shortest;
       period += shortest)
    if (runs.size() % period == 0 || (isCut && runs.size() >= period + 2))
      periods.push_back(period);
  return periods;
}

bool isSameStep(const PassRun *a, const PassRun *b) {
  return Step(a) == Step(b);
}

/// For a log with no run on the root, where each unit's own runs are all that there is to go by.
RunList restartsOfUnits(const RunList &runs, bool isCut) {
  const auto isSameRun = [](const PassRun *a, const PassRun *b) {
    return isSameStep(a, b) && unitOf(a) == unitOf(b);
  };
  // LLVM has no split input, and often runs one list of passes twice on a function.
  if (!irLanguage(runs.front()->stage->language).nestsOperations() &&
      periodsOf(runs, isCut, isSameRun).empty())
    return {};
  const std::map<UnitKey, RunList> units = groupByUnit(runs);
  RunList found;
  for (const auto &[name, own] : units) {
    const std::vector<size_t> periods = periodsOf(own, isCut, isSameStep);
    // A wrapper's children differ from one program to the next.
    const bool endsInWrapper = own.back()->stage->wrapper;
    for (size_t i = 1; i < own.size(); ++i)
      if (periods.empty() ? endsInWrapper && isSameStep(own[i - 1], own.back())
                          : i % periods.front() == 0)
        found.push_back(own[i]);
  }
  // At module scope, a unit's first dump is compared too.
  if (!found.empty())
    for (const auto &[name, own] : units)
      if (own.front() != runs.front() && own.front()->path->empty())
        found.push_back(own.front());
  return found;
}

/// The runs on the root, and the nested runs before, between and after them. The number of those
/// varies with the program.
class RootRuns {
public:
  explicit RootRuns(const RunList &runs) : gaps_(1) {
    for (const PassRun *run : runs) {
      (run->isOnRoot() ? roots_ : gaps_.back().runs).push_back(run);
      if (run->isOnRoot())
        gaps_.emplace_back();
      else
        gaps_.back().steps.emplace(run);
    }
    for (Gap *end : {&gaps_.front(), &gaps_.back()})
      end->mostOnOneUnit = mostOnOneUnit(end->runs);
  }

  bool empty() const { return roots_.empty(); }

  RunList restarts(bool isCut) const {
    for (const size_t period : periodsOf(roots_, isCut, isSameStep))
      if (fits(period, isCut))
        return restartsEvery(period);
    return {};
  }

private:
  struct Gap {
    RunList runs;
    std::set<Step> steps;
    /// Only of the first and the last.
    size_t mostOnOneUnit = 0;
  };

  /// Whether the step would have found a unit to run on.
  static bool reaches(const Step &step, const PassRun *root) {
    const UnitPtr &module = root->dump->body->unit;
    bool found = !module;
    if (module)
      forEachUnit(module, {}, [&](const UnitPtr &unit, const UnitPath &path) {
        found |= irLanguage(root->stage->language).nestsOperations()
                     ? !path.empty() && step.operation.str().ends_with(unit->operation)
                     : unit->operation == llvm_unit::function;
      });
    return found;
  }

  /// Whether the steps of one gap ran in another, as far as they would have on `root`.
  bool recur(size_t gap, size_t other, const PassRun *root) const {
    return precedesWrapper(gap) || std::ranges::all_of(gaps_[gap].steps, [&](const Step &step) {
             return gaps_[other].steps.contains(step) || !reaches(step, root);
           });
  }

  bool precedesWrapper(size_t gap) const {
    return gap < roots_.size() && roots_[gap]->stage->wrapper;
  }

  /// Whether the step ran before the first run on the root, or after the last.
  bool isAtAnEnd(const Step &step) const {
    return gaps_.front().steps.contains(step) || gaps_.back().steps.contains(step);
  }

  /// Whether the nested runs repeat too. At a boundary, one program's last meet the next's first.
  bool fits(size_t period, bool isCut) const {
    const bool showsBothEnds = !isCut || roots_.size() <= 2 * period;
    const auto ranNowhereElse = [&](const Step &step) {
      return !isAtAnEnd(step) && reaches(step, roots_.front()) && reaches(step, roots_.back());
    };
    for (size_t gap = period; gap < roots_.size(); ++gap) {
      const size_t first = gap % period;
      if (first != 0 &&
          !(recur(gap, first, roots_[first - 1]) && recur(first, gap, roots_[gap - 1])))
        return false;
      if (first == 0 && showsBothEnds && !precedesWrapper(gap) &&
          (!recur(0, gap, roots_[gap]) || !recur(roots_.size(), gap, roots_[gap - 1]) ||
           std::ranges::any_of(gaps_[gap].steps, ranNowhereElse)))
        return false;
    }
    return true;
  }

  static size_t mostOnOneUnit(const RunList &runs) {
    std::map<UnitKey, size_t> counts;
    size_t most = 0;
    for (const PassRun *run : runs)
      most = std::max(most, ++counts[unitOf(run)]);
    return most;
  }

  /// Whether other evidence has parted two compilations in this gap, just where the log's own ends
  /// say that one pipeline ends and the next starts.
  bool isPartedInPlace(size_t gap) const {
    const int next = roots_[gap]->compilation;
    const RunList &runs = gaps_[gap].runs;
    const auto cut = std::ranges::find(runs, next, &PassRun::compilation);
    const auto isLike = [](const Gap &end, const RunList &own) {
      return mostOnOneUnit(own) <= end.mostOnOneUnit &&
             std::ranges::all_of(own,
                                 [&](const PassRun *run) { return end.steps.contains(Step(run)); });
    };
    return roots_[gap - 1]->compilation != next && isLike(gaps_.back(), {runs.begin(), cut}) &&
           isLike(gaps_.front(), {cut, runs.end()});
  }

  RunList restartsEvery(size_t period) const {
    std::set<UnitKey> seen;
    std::set<Step> opening;
    for (const PassRun *run : gaps_.front().runs)
      if (seen.insert(unitOf(run)).second)
        opening.emplace(run);
    RunList found;
    for (size_t gap = period; gap < roots_.size(); gap += period) {
      if (isPartedInPlace(gap))
        continue;
      for (const PassRun *run : gaps_[gap].runs)
        if (opening.contains(Step(run)) || !isAtAnEnd(Step(run)))
          found.push_back(run);
      found.push_back(roots_[gap]);
    }
    return found;
  }

  RunList roots_;
  /// One before each of `roots_`, and one after the last.
  std::vector<Gap> gaps_;
};

} // namespace

void doubtRestarts(const RunSequence &runs, NamePool &names) {
  RunList steady;
  for (const PassRun &run : runs.all) {
    // `-print-changed` gives the compiler's own word, and marks where each compile starts.
    if (run.dump->header.effect == Effect::Unchanged)
      return;
    // A function has any number of loops.
    if (run.stage->operation != llvm_unit::loop && run.stage->parent == 0)
      steady.push_back(&run);
  }
  if (steady.empty())
    return;
  const bool isCut =
      runs.phase == Phase::After &&
      std::ranges::any_of(steady, [](const PassRun *run) { return run->stage->failed; });
  const RootRuns roots(steady);
  for (const PassRun *run : roots.empty() ? restartsOfUnits(steady, isCut) : roots.restarts(isCut))
    if (runs.isInferred(*run) && run->stage->verdict != Verdict::Unknown)
      runs.doubt(*run,
                 runs.phase == Phase::After
                     ? "the pipeline may have started over here, on another program"
                     : "the pipeline may start over after it, on another program",
                 names);
}

} // namespace irscope
