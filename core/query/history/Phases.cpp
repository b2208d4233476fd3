#include "core/query/history/Phases.h"

#include "core/ir/IrLanguage.h"
#include "core/query/history/OpCounts.h"
#include "core/query/history/StageScope.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <queue>
#include <set>

namespace irscope {
namespace {

constexpr size_t mostPhases = 14;
constexpr size_t dialectsListed = 4;
/// Neighbours whose traits are nearer than this, squared, are one phase however few there are.
constexpr double sameness = 0.03;
/// Beyond the distance between any two sets of traits.
constexpr double betweenCompilations = 1000;

/// A point for a stretch of stages: the square root of each dialect's share, and how far it is a
/// pipeline on each kind of unit. Past so many names, several share a coordinate.
using Traits = std::array<float, 64>;

struct Stretch {
  /// Places in the list of stages; `end` is one past.
  size_t begin = 0;
  size_t end = 0;
  Traits traits{};
  int compilation = 0;
  std::vector<std::string> dialects;

  double size() const { return static_cast<double>(end - begin); }
};

double distanceBetween(const Stretch &a, const Stretch &b) {
  double sum = a.compilation == b.compilation ? 0 : betweenCompilations;
  for (size_t i = 0; i < a.traits.size(); ++i)
    sum += (a.traits[i] - b.traits[i]) * (a.traits[i] - b.traits[i]);
  return sum;
}

void append(Stretch &first, Stretch &second) {
  const double share = second.size() / (first.size() + second.size());
  for (size_t i = 0; i < first.traits.size(); ++i)
    first.traits[i] += static_cast<float>(share * (second.traits[i] - first.traits[i]));
  first.end = second.end;
  first.compilation = second.compilation;
  first.dialects = std::move(second.dialects);
}

/// Ward's method, on neighbours only: joins those that add the least variance, until `wanted` are
/// left and no two neighbours are alike.
std::vector<Stretch> cluster(std::vector<Stretch> stretches, size_t wanted) {
  const size_t none = stretches.size();
  std::vector<size_t> next(none);
  std::vector<size_t> previous(none + 1, none);
  std::iota(next.begin(), next.end(), 1);
  std::iota(previous.begin() + 1, previous.end(), 0);
  // The cost, the left one, and where the right one ended, by which a stale offer is known.
  using Offer = std::tuple<double, size_t, size_t>;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  const auto offer = [&](size_t left) {
    if (left == none || next[left] == none)
      return;
    const Stretch &a = stretches[left];
    const Stretch &b = stretches[next[left]];
    offers.emplace(distanceBetween(a, b) * a.size() * b.size() / (a.size() + b.size()), left,
                   b.end);
  };
  for (size_t left = 0; left < none; ++left)
    offer(left);
  for (size_t count = none; !offers.empty();) {
    const auto [cost, left, end] = offers.top();
    offers.pop();
    const size_t right = next[left];
    if (right == none || stretches[right].end != end ||
        (count <= wanted && distanceBetween(stretches[left], stretches[right]) > sameness))
      continue;
    append(stretches[left], stretches[right]);
    next[left] = std::exchange(next[right], none);
    previous[next[left]] = left;
    --count;
    offer(previous[left]);
    offer(left);
  }
  std::vector<Stretch> kept;
  for (size_t i = 0; i != none; i = next[i])
    kept.push_back(std::move(stretches[i]));
  return kept;
}

std::vector<std::string> commonestOf(const std::map<std::string, int> &dialects) {
  std::vector<std::pair<int, std::string_view>> sorted;
  for (const auto &[name, count] : dialects)
    if (name != "builtin")
      sorted.emplace_back(-count, name);
  std::ranges::sort(sorted);
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(sorted.size(), dialectsListed); ++i)
    names.emplace_back(sorted[i].second);
  return names;
}

class PhaseFinder {
public:
  PhaseFinder(const Trace &trace, const History &history, std::span<const int> stages)
      : trace_(trace), history_(history), stages_(stages),
        wanted_(std::min<size_t>(mostPhases, std::ceil(std::sqrt(stages.size())))),
        reach_(stages.size()), wrappers_(stages.size()) {}

  Result<std::vector<CompilePhase>> run(const std::stop_token &stop) && {
    joinTurns();
    joinWrapped();
    size_t begin = 0;
    size_t place = 0;
    size_t reach = 0;
    const auto visit = [&](const Stage &stage, const OpCounts &counts) {
      if (place == stages_.size() || stage.index != stages_[place])
        return;
      reach = std::max(reach, reach_[place]);
      if (++place > reach)
        add(std::exchange(begin, place), place, counts);
    };
    TRY(countOperations(trace_, history_, visit, stop, symbolsReached()));

    std::vector<CompilePhase> phases;
    for (Stretch &stretch : cluster(std::move(stretches_), wanted_))
      phases.push_back({stages_.subspan(stretch.begin, stretch.end - stretch.begin),
                        std::move(stretch.dialects), mainWrapperOf(stretch)});
    return phases;
  }

private:
  const Stage &stageAt(size_t place) const { return trace_.stages()[stages_[place] - 1]; }

  /// None for a stage on the whole program.
  SymbolId unitAt(size_t place) const {
    const std::span<const SymbolId> subjects = history_.subjectsOf(stages_[place]);
    return subjects.empty() || history_.symbols()[subjects.front()].isRoot
               ? noSymbol
               : topLevelOf(history_, subjects.front());
  }

  bool isOnWhole(size_t place) const {
    return unitAt(place) == noSymbol &&
           (stageAt(place).symbol.empty() || !history_.subjectsOf(stages_[place]).empty());
  }

  /// Between two passes on the whole program, each unit goes through the same pipeline, so no
  /// moment in there is the same for all.
  void joinTurns() {
    for (size_t begin = 0, end = 0; begin < stages_.size(); begin = std::max(end, begin + 1)) {
      std::set<std::string_view> units;
      for (end = begin; end < stages_.size() && !isOnWhole(end) &&
                        stageAt(end).compilation == stageAt(begin).compilation;
           ++end)
        if (const SymbolId unit = unitAt(end); unit != noSymbol && units.size() < 2)
          units.insert(history_.symbols()[unit].symbol);
      if (units.size() > 1)
        reach_[begin] = end - 1;
    }
  }

  /// A wrapper stays with what it ran, unless that is nearly all there is to show.
  void joinWrapped() {
    const auto placesUpTo = [&](int stage) -> size_t {
      return std::ranges::upper_bound(stages_, stage) - stages_.begin();
    };
    const std::vector<Stage> &all = trace_.stages();
    // A wrapper's number is higher than those of the stages that it ran.
    const auto hasWrapper = [&](const Stage &stage) {
      return stage.parent > stage.index && stage.parent <= std::ssize(all);
    };
    std::vector<size_t> held(all.size() + 1);
    for (const int index : stages_)
      held[index] = 1;
    for (const Stage &stage : all)
      if (hasWrapper(stage))
        held[stage.parent] += held[stage.index];
    std::vector<int> outermost(all.size() + 1);
    for (size_t index = all.size(); index >= 1; --index)
      if (const int parent = all[index - 1].parent;
          hasWrapper(all[index - 1]) && held[parent] * 10 <= stages_.size() * 9)
        outermost[index] = outermost[parent] != 0 ? outermost[parent] : parent;
    for (size_t place = 0; place < stages_.size(); ++place) {
      wrappers_[place] = outermost[stages_[place]];
      if (wrappers_[place] != 0)
        reach_[place] = std::max(reach_[place], placesUpTo(wrappers_[place]) - 1);
    }
  }

  /// Those that the stages ran on, and all that is in them.
  std::vector<bool> symbolsReached() const {
    const std::vector<TrackedSymbol> &symbols = history_.symbols();
    std::vector<bool> subjects(symbols.size());
    for (const int index : stages_)
      for (const SymbolId subject : history_.subjectsOf(index))
        subjects[subject] = true;
    std::vector<bool> reached(symbols.size());
    for (SymbolId id = 0; id < symbols.size(); ++id)
      for (SymbolId outer = id; outer != noSymbol && !reached[id]; outer = symbols[outer].parent)
        reached[id] = subjects[outer];
    return reached;
  }

  float &traitOf(Stretch &stretch, const std::string &name) {
    return stretch.traits[coordinates_.try_emplace(name, coordinates_.size()).first->second %
                          stretch.traits.size()];
  }

  /// Adds stages that cannot be parted. `counts` is that after the last.
  void add(size_t begin, size_t end, const OpCounts &counts) {
    const Stage &last = stageAt(end - 1);
    Stretch stretch{begin,
                    end,
                    {},
                    last.compilation,
                    irLanguage(last.language).nestsOperations()
                        ? commonestOf(counts.dialects)
                        : std::vector{std::string(nameOf(last.language))}};
    for (const auto &[name, count] :
         irLanguage(last.language).nestsOperations() ? counts.dialects : counts.operations)
      traitOf(stretch, name) += std::sqrt(static_cast<float>(count) / counts.total);
    // Short turns on functions come and go within any phase; a long one is a phase.
    const double weight = std::min(1.0, stretch.size() * wanted_ / stages_.size());
    for (size_t place = begin; place < end && end - begin > 1; ++place)
      traitOf(stretch, wrappers_[place] != 0 ? "in " + trace_.stages()[wrappers_[place] - 1].pass
                                             : "on " + stageAt(place).operation) +=
          static_cast<float>(weight * weight / stretch.size());
    traitOf(stretch, fmt::format("is {}", nameOf(last.language))) += 1;
    if (!stretches_.empty() && distanceBetween(stretches_.back(), stretch) == 0)
      append(stretches_.back(), stretch);
    else
      stretches_.push_back(std::move(stretch));
  }

  int mainWrapperOf(const Stretch &stretch) const {
    std::map<int, size_t> counts;
    for (size_t place = stretch.begin; place < stretch.end; ++place)
      if (++counts[wrappers_[place]] * 4 > (stretch.end - stretch.begin) * 3)
        return wrappers_[place];
    return 0;
  }

  const Trace &trace_;
  const History &history_;
  std::span<const int> stages_;
  size_t wanted_;
  /// By place in `stages_`: the last place that must share its phase, and its outermost wrapper.
  std::vector<size_t> reach_;
  std::vector<int> wrappers_;
  std::map<std::string, size_t> coordinates_;
  std::vector<Stretch> stretches_;
};

} // namespace

Result<std::vector<CompilePhase>> findPhases(const Trace &trace, const History &history,
                                             std::span<const int> stages,
                                             const std::stop_token &stop) {
  if (stages.empty())
    return {};
  return PhaseFinder(trace, history, stages).run(stop);
}

} // namespace irscope
