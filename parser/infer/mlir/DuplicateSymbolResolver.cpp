#include "parser/infer/mlir/DuplicateSymbolResolver.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace irscope {
namespace {

/// Past this many duplicates, comparing each dump with each would cost too much.
constexpr size_t maxCompared = 64;
/// Below this similarity, a dump is likelier of a unit that has not been shown.
constexpr double sameUnit = 0.7;

/// Whether the dumps are one list of passes, `count` times over, as one thread prints them.
bool repeatsPasses(std::span<const LoggedDump *const> dumps, size_t count) {
  if (dumps.empty() || dumps.size() % count != 0)
    return false;
  for (size_t i = dumps.size() / count; i < dumps.size(); ++i) {
    const DumpHeader &earlier = dumps[i - dumps.size() / count]->header;
    if (dumps[i]->header.phase != earlier.phase || dumps[i]->header.pass != earlier.pass)
      return false;
  }
  return true;
}

/// Finds the candidates that a dump is most like.
class Closest {
public:
  /// Unless they `areFew`, only the very same text counts as alike.
  Closest(std::span<const DuplicateSymbolResolver::Candidate> candidates, bool areFew,
          Similarity &similarity)
      : candidates_(candidates), areFew_(areFew), similarity_(similarity) {
    for (size_t i = 0; i < candidates.size() && !areFew; ++i) {
      byText_[candidates[i].printed.unit].push_back(i);
      all_.push_back(i);
    }
  }

  /// Their places in the list, rising. The span lasts as long as this does.
  Result<std::span<const size_t>> to(const LoggedDump &dump) {
    const UnitPtr &unit = dump.body->unit;
    if (const auto known = byText_.find(unit); known != byText_.end())
      return known->second;
    if (!areFew_)
      return all_;
    std::vector<size_t> &best = byText_[unit];
    double bestShare = -1;
    for (size_t i = 0; i < candidates_.size(); ++i) {
      const double share = TRY(similarity_.between({unit}, candidates_[i].printed));
      if (share > bestShare)
        best.clear();
      if (share >= bestShare)
        best.push_back(i);
      bestShare = std::max(bestShare, share);
    }
    return best;
  }

private:
  std::span<const DuplicateSymbolResolver::Candidate> candidates_;
  bool areFew_;
  Similarity &similarity_;
  std::map<UnitPtr, std::vector<size_t>> byText_;
  std::vector<size_t> all_;
};

} // namespace

DuplicateSymbolResolver::Slot DuplicateSymbolResolver::slotOf(UnitPath path) const {
  if (path.size() == 1)
    path.push_back(Turns::looseMark);
  else if (!unnamed_)
    path.pop_back();
  return path;
}

Result<void> DuplicateSymbolResolver::findIdleDepths(std::span<const LoggedDump *const> dumps,
                                                     std::span<const Candidate> candidates) {
  for (const Candidate &candidate : candidates)
    idleDepths_.insert(candidate.path.size());
  if (idleDepths_.size() == 1 || dumps.empty())
    idleDepths_.clear();
  if (idleDepths_.empty())
    return {};
  Closest closest(candidates, candidates.size() <= maxCompared, *similarity_);
  std::set<UnitPtr> seen;
  for (size_t i = 0; i < dumps.size() && !idleDepths_.empty(); ++i)
    if (seen.insert(dumps[i]->body->unit).second)
      for (const size_t best : TRY(closest.to(*dumps[i])))
        idleDepths_.erase(candidates[best].path.size());
  return {};
}

Result<void> DuplicateSymbolResolver::planTurns(std::span<const LoggedDump *const> dumps,
                                                std::span<const Candidate> candidates) {
  const size_t period = dumps.size() / count_;
  for (size_t i = 0; i < dumps.size(); ++i)
    turnOf_[dumps[i]] = i / period;
  if (candidates.size() != count_)
    return {};
  // Threads may take whole units out of order. Believe that only where every unit agrees.
  Closest closest(candidates, candidates.size() <= maxCompared, *similarity_);
  std::vector<size_t> likeliest;
  for (size_t turn = 0; turn < count_; ++turn) {
    const std::span<const size_t> best = TRY(closest.to(*dumps[turn * period]));
    likeliest.push_back(std::ranges::binary_search(best, turn) ? turn : best.front());
  }
  if (std::set(likeliest.begin(), likeliest.end()).size() == count_)
    for (size_t turn = 0; turn < count_; ++turn)
      turns_.assign(turn, slotOf(candidates[likeliest[turn]].path));
  return {};
}

Result<void> DuplicateSymbolResolver::findMeetings(std::span<const LoggedDump *const> dumps,
                                                   std::span<const Candidate> candidates) {
  std::map<std::pair<UnitPtr, std::pair<Phase, Name>>, size_t> sightings;
  for (const LoggedDump *dump : dumps) {
    const std::pair run(dump->header.phase, dump->header.pass);
    ++runsEach_[run];
    ++sightings[{dump->body->unit, run}];
  }
  for (auto &[run, total] : runsEach_)
    total = (total + count_ - 1) / count_;
  // Twins have the same texts all along.
  std::map<UnitPtr, size_t> twins;
  size_t mostTwins = 1;
  for (const Candidate &candidate : candidates)
    mostTwins = std::max(mostTwins, ++twins[candidate.printed.unit]);
  for (const auto &[sighting, times] : sightings) {
    const size_t each = runsEach_[sighting.second];
    size_t holders = 0;
    for (size_t i = 0; times > each && i < std::min(candidates.size(), maxCompared); ++i)
      holders += TRY(similarity_->between({sighting.first}, candidates[i].printed)) == 1 ? 1 : 0;
    if (times > each * (holders > 0 ? holders : mostTwins))
      meetings_.insert(sighting.first);
  }
  return {};
}

size_t DuplicateSymbolResolver::countRepeats(std::span<const LoggedDump *const> dumps) {
  for (size_t period = 1; period < dumps.size(); ++period) {
    const bool endsRun = dumps[period - 1]->header.phase != Phase::Before ||
                         dumps[period]->header.phase == Phase::Before;
    if (dumps.size() % period == 0 && endsRun && repeatsPasses(dumps, dumps.size() / period))
      return dumps.size() / period;
  }
  return 1;
}

Result<DuplicateSymbolResolver>
DuplicateSymbolResolver::plan(std::span<const LoggedDump *const> dumps,
                              std::vector<Candidate> candidates, size_t count,
                              Similarity &similarity) {
  DuplicateSymbolResolver duplicates(similarity);
  duplicates.unnamed_ = !dumps.empty() && dumps.front()->body->unit->symbol.empty();
  TRY(duplicates.findIdleDepths(dumps, candidates));
  count -= candidates.size();
  std::erase_if(candidates, [&](const Candidate &each) {
    return duplicates.idleDepths_.contains(each.path.size());
  });
  duplicates.count_ = count += candidates.size();
  for (const Candidate &candidate : candidates)
    duplicates.touch(candidate.path);
  TRY(repeatsPasses(dumps, count) ? duplicates.planTurns(dumps, candidates)
                                  : duplicates.findMeetings(dumps, candidates));
  return duplicates;
}

void DuplicateSymbolResolver::refresh(
    const std::function<PrintedUnit(const UnitPath &)> &candidateAt) {
  if (std::exchange(allTouched_, false))
    for (const auto &[path, printed] : candidates_)
      touch(path);
  std::ranges::sort(touched_);
  touched_.erase(std::ranges::unique(touched_).begin(), touched_.end());
  for (const UnitPath &path : std::exchange(touched_, {}))
    if (!idleDepths_.contains(path.size()))
      setCandidate(path, candidateAt(path));
}

void DuplicateSymbolResolver::setCandidate(const UnitPath &path, const PrintedUnit &printed) {
  const Slot slot = slotOf(path);
  std::set<UnitPath> &inSlot = bySlot_[slot];
  if (printed.unit) {
    candidates_[path] = printed;
    inSlot.insert(path);
    initial_.try_emplace(slot, printed.unit);
  } else {
    candidates_.erase(path);
    inSlot.erase(path);
  }
  turns_.setFilled(slot, !inSlot.empty());
  changes_.push_back(path);
}

Result<DuplicateSymbolResolver::Choice>
DuplicateSymbolResolver::choose(const LoggedDump &dump, bool allShown, const UnitPath &newTree) {
  const auto planned = turnOf_.find(&dump);
  if (planned == turnOf_.end())
    return chooseByText(dump, allShown, newTree);
  const std::set<UnitPath> &inSlot = bySlot_[turns_.slotFor(planned->second, slotOf(newTree))];
  return inSlot.empty() ? Choice{} : Choice{*inSlot.begin()};
}

int DuplicateSymbolResolver::runsOn(const UnitPath &path, Phase phase, Name pass) const {
  const auto found = runs_.find({slotOf(path), phase, pass});
  return found == runs_.end() ? 0 : found->second;
}

void DuplicateSymbolResolver::countRun(const UnitPath &path, const DumpHeader &header) {
  ++runs_[{slotOf(path), header.phase, header.pass}];
  const std::set<UnitPath> &inSlot = bySlot_[slotOf(path)];
  changes_.insert(changes_.end(), inSlot.begin(), inSlot.end());
}

DuplicateSymbolResolver::Candidates DuplicateSymbolResolver::candidatesFor(const LoggedDump &dump,
                                                                           Eligible eligible) {
  const Phase phase = dump.header.phase;
  const Name pass = dump.header.pass;
  const auto isEligible = [&](const UnitPath &path) {
    return eligible == Eligible::Any ||
           runsOn(path, phase, pass) < (eligible == Eligible::Due
                                            ? runsEach_[{phase, pass}]
                                            : runsOn(path, Phase::Before, pass));
  };
  Candidates nearby;
  if (candidates_.size() <= maxCompared) {
    for (const auto &[path, printed] : candidates_)
      if (isEligible(path))
        nearby.candidates.push_back({path, printed});
    return nearby;
  }

  auto &[set, taken] = candidateSets_[{eligible, phase, pass}];
  const std::span unseen = std::span(changes_).subspan(std::exchange(taken, changes_.size()));
  for (const UnitPath &path : std::set(unseen.begin(), unseen.end())) {
    const auto found = candidates_.find(path);
    if (found == candidates_.end() || !isEligible(path))
      set.set(path, std::nullopt);
    else
      set.set(path,
              CandidateSet::Candidate{found->second.unit.get(), initial_.at(slotOf(path)).get(),
                                      runsOn(path, phase, pass)});
  }
  nearby.areFew = set.size() <= maxCompared;
  for (const UnitPath &path : nearby.areFew ? set.all() : set.deciding(dump.body->unit.get()))
    nearby.candidates.push_back({path, candidates_.at(path)});
  return nearby;
}

Result<DuplicateSymbolResolver::Choice>
DuplicateSymbolResolver::chooseByText(const LoggedDump &dump, bool allShown,
                                      const UnitPath &newTree) {
  const auto runs = [&](const Candidate &each) {
    return runsOn(each.path, dump.header.phase, dump.header.pass);
  };
  const auto initial = [&](const Candidate &each) { return initial_.at(slotOf(each.path)); };
  const auto closestAmong = [&](const Candidates &among) -> Result<std::vector<size_t>> {
    Closest closest(among.candidates, among.areFew, *similarity_);
    const std::span<const size_t> best = TRY(closest.to(dump));
    return std::vector(best.begin(), best.end());
  };

  Candidates found =
      dump.header.phase == Phase::After ? candidatesFor(dump, Eligible::Begun) : Candidates();
  const std::vector<Candidate> &nearby = found.candidates;
  const bool mayBeNew = nearby.empty() && !allShown && candidates_.size() < count_;
  if (nearby.empty())
    found = candidatesFor(dump, Eligible::Due);
  if (nearby.empty() && !mayBeNew)
    found = candidatesFor(dump, Eligible::Any);
  const std::vector<size_t> best = TRY(closestAmong(found));
  if (best.empty() ||
      (mayBeNew &&
       (runs(nearby[best.front()]) > 0 ||
        TRY(similarity_->between({dump.body->unit}, nearby[best.front()].printed)) < sameUnit))) {
    countRun(newTree, dump.header);
    return Choice{std::nullopt, best.empty()};
  }

  // A unit that began as a twin of the closest may have come to look the same in this very run.
  const Candidate &nearest = nearby[best.front()];
  std::vector<Candidate> likely;
  for (size_t i = 0; i < nearby.size(); ++i)
    if (std::ranges::count(best, i) > 0 ||
        (initial(nearby[i]) == initial(nearest) && runs(nearby[i]) < runs(nearest)))
      likely.push_back(nearby[i]);
  const Candidate &chosen = *std::ranges::min_element(likely, {}, runs);
  countRun(chosen.path, dump.header);
  bool certain = !meetings_.contains(dump.body->unit) && !guessed_.contains(slotOf(chosen.path)) &&
                 std::ranges::all_of(likely, [&](const Candidate &candidate) {
                   return candidate.printed.unit == chosen.printed.unit;
                 });
  // After a guess, which units have had their turn is a guess too.
  if (certain && !guessed_.empty()) {
    Candidates all = candidatesFor(dump, Eligible::Any);
    all.candidates.push_back(chosen);
    certain = TRY(closestAmong(all)).back() == all.candidates.size() - 1;
  }
  if (!certain)
    guessed_.insert(slotOf(chosen.path));
  return Choice{chosen.path, certain};
}

} // namespace irscope
