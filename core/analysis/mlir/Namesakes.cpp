#include "core/analysis/mlir/Namesakes.h"

#include <algorithm>
#include <numeric>

namespace irscope {
namespace {

/// Past this many namesakes, comparing each dump with each would cost too much.
constexpr size_t maxCompared = 64;
/// Below this resemblance, a dump is likelier of a unit that has not been shown.
constexpr double sameUnit = 0.7;
/// Ends the slot of a loose unit, which has no parent.
constexpr uint32_t looseMark = UINT32_MAX;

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

} // namespace

Namesakes::Slot Namesakes::slotOf(UnitPath path) const {
  if (path.size() == 1)
    path.push_back(looseMark);
  else if (!unnamed_)
    path.pop_back();
  return path;
}

/// The candidates that the dump is most like.
Result<std::vector<size_t>> Namesakes::closest(const LoggedDump &dump,
                                               std::span<const Candidate> candidates) const {
  std::vector<size_t> best;
  double bestShare = -1;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const double share = candidates.size() > maxCompared
                             ? (dump.body->unit == candidates[i].printed.unit ? 1 : 0)
                             : TRY(resemblance_->between({dump.body->unit}, candidates[i].printed));
    if (share > bestShare)
      best.clear();
    if (share >= bestShare)
      best.push_back(i);
    bestShare = std::max(bestShare, share);
  }
  return best;
}

Result<void> Namesakes::findIdleDepths(std::span<const LoggedDump *const> dumps,
                                       std::span<const Candidate> candidates) {
  for (const Candidate &candidate : candidates)
    idleDepths_.insert(candidate.path.size());
  if (idleDepths_.size() == 1 || dumps.empty())
    idleDepths_.clear();
  for (size_t i = 0; i < dumps.size() && !idleDepths_.empty(); ++i)
    for (const size_t best : TRY(closest(*dumps[i], candidates)))
      idleDepths_.erase(candidates[best].path.size());
  return {};
}

Result<void> Namesakes::findMeetings(std::span<const LoggedDump *const> dumps,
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
      holders += TRY(resemblance_->between({sighting.first}, candidates[i].printed)) == 1 ? 1 : 0;
    if (times > each * (holders > 0 ? holders : mostTwins))
      meetings_.insert(sighting.first);
  }
  return {};
}

void Namesakes::dropIdle(std::vector<Candidate> &candidates) const {
  std::erase_if(candidates,
                [&](const Candidate &each) { return idleDepths_.contains(each.path.size()); });
}

size_t Namesakes::countRepeats(std::span<const LoggedDump *const> dumps) {
  for (size_t period = 1; period < dumps.size(); ++period) {
    const bool endsRun = dumps[period - 1]->header.phase != Phase::Before ||
                         dumps[period]->header.phase == Phase::Before;
    if (dumps.size() % period == 0 && endsRun && repeatsPasses(dumps, dumps.size() / period))
      return dumps.size() / period;
  }
  return 1;
}

Result<Namesakes> Namesakes::plan(std::span<const LoggedDump *const> dumps,
                                  std::vector<Candidate> candidates, size_t count,
                                  Resemblance &resemblance) {
  Namesakes namesakes(resemblance);
  namesakes.unnamed_ = !dumps.empty() && dumps.front()->body->unit->symbol.empty();
  TRY(namesakes.findIdleDepths(dumps, candidates));
  count -= candidates.size();
  namesakes.dropIdle(candidates);
  namesakes.count_ = count += candidates.size();
  if (!repeatsPasses(dumps, count)) {
    TRY(namesakes.findMeetings(dumps, candidates));
    return namesakes;
  }

  const size_t period = dumps.size() / count;
  for (size_t i = 0; i < dumps.size(); ++i)
    namesakes.turns_[dumps[i]] = i / period;
  if (candidates.size() != count)
    return namesakes;
  // Threads may take whole units out of order. Believe that only where every unit agrees.
  std::vector<size_t> likeliest;
  for (size_t turn = 0; turn < count; ++turn) {
    const std::vector<size_t> best = TRY(namesakes.closest(*dumps[turn * period], candidates));
    likeliest.push_back(std::ranges::count(best, turn) > 0 ? turn : best.front());
  }
  if (std::set(likeliest.begin(), likeliest.end()).size() == count)
    for (size_t turn = 0; turn < count; ++turn)
      namesakes.slotsByTurn_[turn] = namesakes.slotOf(candidates[likeliest[turn]].path);
  return namesakes;
}

Result<Namesakes::Choice> Namesakes::choose(const LoggedDump &dump,
                                            std::vector<Candidate> candidates, bool allShown,
                                            const UnitPath &newTree) {
  dropIdle(candidates);
  if (const auto planned = turns_.find(&dump); planned != turns_.end())
    return chooseByTurn(planned->second, candidates, newTree);
  return chooseByText(dump, candidates, allShown, newTree);
}

Namesakes::Choice Namesakes::chooseByTurn(size_t turn, std::span<const Candidate> candidates,
                                          const UnitPath &newTree) {
  std::map<Slot, const Candidate *> bySlot;
  for (const Candidate &candidate : candidates)
    bySlot.emplace(slotOf(candidate.path), &candidate);
  std::set<Slot> free;
  for (const auto &[slot, candidate] : bySlot)
    free.insert(slot);
  for (const auto &[taken, slot] : slotsByTurn_)
    free.erase(slot);
  const auto takeFree = [&] { return free.extract(free.begin()).value(); };

  // A loose unit gets a parent when its container is dumped.
  for (auto &[taken, slot] : slotsByTurn_)
    if (slot.back() == looseMark && !bySlot.contains(slot) && !free.empty())
      slot = takeFree();
  if (!slotsByTurn_.contains(turn) || !bySlot.contains(slotsByTurn_[turn]))
    slotsByTurn_[turn] = free.empty() ? slotOf(newTree) : takeFree();
  const auto found = bySlot.find(slotsByTurn_[turn]);
  return found == bySlot.end() ? Choice{} : Choice{found->second->path};
}

Result<Namesakes::Choice> Namesakes::chooseByText(const LoggedDump &dump,
                                                  std::span<const Candidate> candidates,
                                                  bool allShown, const UnitPath &newTree) {
  const auto runsOn = [&](const UnitPath &path, Phase phase) -> int & {
    return runs_[{slotOf(path), phase, dump.header.pass}];
  };
  const auto runs = [&](const Candidate &each) { return runsOn(each.path, dump.header.phase); };
  const auto initial = [&](const Candidate &each) {
    return initial_.try_emplace(slotOf(each.path), each.printed.unit).first->second;
  };
  std::ranges::for_each(candidates, initial);

  std::vector<Candidate> rivals;
  if (dump.header.phase == Phase::After)
    std::ranges::copy_if(candidates, std::back_inserter(rivals), [&](const Candidate &each) {
      return runsOn(each.path, Phase::Before) > runs(each);
    });
  const bool mayBeNew = rivals.empty() && !allShown && candidates.size() < count_;
  if (rivals.empty())
    std::ranges::copy_if(candidates, std::back_inserter(rivals), [&](const Candidate &each) {
      return runs(each) < runsEach_[{dump.header.phase, dump.header.pass}];
    });
  if (rivals.empty() && !mayBeNew)
    rivals.assign(candidates.begin(), candidates.end());
  const std::vector<size_t> best = TRY(closest(dump, rivals));
  if (best.empty() ||
      (mayBeNew &&
       (runs(rivals[best.front()]) > 0 ||
        TRY(resemblance_->between({dump.body->unit}, rivals[best.front()].printed)) < sameUnit))) {
    ++runsOn(newTree, dump.header.phase);
    return Choice{std::nullopt, best.empty()};
  }

  // A unit that began as a twin of the closest may have come to look the same in this very run.
  const Candidate nearest = rivals[best.front()];
  std::vector<Candidate> likely;
  for (size_t i = 0; i < rivals.size(); ++i)
    if (std::ranges::count(best, i) > 0 ||
        (initial(rivals[i]) == initial(nearest) && runs(rivals[i]) < runs(nearest)))
      likely.push_back(rivals[i]);
  const Candidate &chosen = *std::ranges::min_element(likely, {}, runs);
  ++runsOn(chosen.path, dump.header.phase);
  bool certain = !meetings_.contains(dump.body->unit) && !guessed_.contains(slotOf(chosen.path)) &&
                 std::ranges::all_of(likely, [&](const Candidate &rival) {
                   return rival.printed.unit == chosen.printed.unit;
                 });
  // After a guess, which units have had their turn is a guess too.
  if (certain && !guessed_.empty())
    certain = std::ranges::any_of(TRY(closest(dump, candidates)),
                                  [&](size_t i) { return candidates[i].path == chosen.path; });
  if (!certain)
    guessed_.insert(slotOf(chosen.path));
  return Choice{chosen.path, certain};
}

} // namespace irscope
