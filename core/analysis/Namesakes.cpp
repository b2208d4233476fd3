#include "core/analysis/Namesakes.h"

#include "core/ir/MlirLexer.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace irscope {
namespace {

/// Past this many namesakes, comparing each dump with each would cost too much.
constexpr size_t maxCompared = 64;

/// A unit's pairs of neighbouring tokens, sorted, with names and aliases made alike.
Result<std::vector<uint64_t>> tokenPairs(const Unit &unit, const PieceStore &pieces) {
  const std::string text = TRY(pieces.read(unit));
  std::vector<uint64_t> pairs;
  uint64_t previous = 0;
  for (const Token &token : lexMlir(text)) {
    const bool named = token.kind == TokenKind::Value || token.kind == TokenKind::Block;
    const uint64_t hash = hashText(named ? token.text.substr(0, 1) : token.text);
    pairs.push_back(mixHash(previous, hash));
    previous = hash;
  }
  std::ranges::sort(pairs);
  return pairs;
}

/// The units that `unit` is most like.
Result<std::vector<size_t>> closest(const Unit &unit, std::span<const UnitPtr> known,
                                    const PieceStore &pieces) {
  const std::vector<uint64_t> own = TRY(tokenPairs(unit, pieces));
  std::vector<size_t> best;
  double bestShare = -1;
  for (size_t i = 0; i < known.size(); ++i) {
    const std::vector<uint64_t> other = TRY(tokenPairs(*known[i], pieces));
    std::vector<uint64_t> common;
    std::ranges::set_intersection(own, other, std::back_inserter(common));
    const double share = static_cast<double>(common.size()) / (own.size() + other.size());
    if (share > bestShare)
      best.clear();
    if (share >= bestShare)
      best.push_back(i);
    bestShare = std::max(bestShare, share);
  }
  return best;
}

/// Whether the dumps are one list of passes, `count` times over, as one thread prints them.
bool repeatsPasses(std::span<const LoggedDump *const> dumps, size_t count) {
  if (dumps.size() % count != 0)
    return false;
  for (size_t i = dumps.size() / count; i < dumps.size(); ++i) {
    const DumpHeader &earlier = dumps[i - dumps.size() / count]->header;
    if (dumps[i]->header.phase != earlier.phase || dumps[i]->header.pass != earlier.pass)
      return false;
  }
  return true;
}

} // namespace

Result<Namesakes> Namesakes::plan(std::span<const LoggedDump *const> dumps,
                                  std::span<const UnitPtr> known, size_t count,
                                  const PieceStore &pieces) {
  Namesakes namesakes;
  namesakes.initial_.assign(known.begin(), known.end());
  namesakes.count_ = count;
  if (dumps.empty() || !repeatsPasses(dumps, count))
    return namesakes;

  const size_t period = dumps.size() / count;
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  // Threads may take whole units out of order. Believe that only where every unit agrees.
  if (known.size() == count && count <= maxCompared) {
    std::vector<size_t> likeliest;
    for (size_t i = 0; i < count; ++i) {
      const std::vector<size_t> best = TRY(closest(*dumps[i * period]->body.unit, known, pieces));
      likeliest.push_back(std::ranges::count(best, i) > 0 ? i : best.front());
    }
    if (std::set(likeliest.begin(), likeliest.end()).size() == count)
      order = likeliest;
  }
  for (size_t i = 0; i < dumps.size(); ++i)
    namesakes.ordinals_[dumps[i]] = order[i / period];
  return namesakes;
}

Result<Namesakes::Choice> Namesakes::choose(const LoggedDump &dump, std::span<const UnitPtr> known,
                                            const PieceStore &pieces) {
  if (const auto planned = ordinals_.find(&dump); planned != ordinals_.end())
    return Choice{planned->second};

  const auto runsOn = [&](size_t ordinal) -> int & {
    return runs_[{ordinal, dump.header.phase, dump.header.pass}];
  };
  std::vector<size_t> rivals(std::max(count_, known.size()));
  std::iota(rivals.begin(), rivals.end(), 0);
  if (!known.empty() && known.size() <= maxCompared) {
    const std::vector<size_t> best = TRY(closest(*dump.body.unit, known, pieces));
    // A unit that has not been shown, or that began as a twin of the closest, may have come to look
    // the same in this very run.
    std::erase_if(rivals, [&](size_t rival) {
      const bool twin = std::max(rival, best.front()) >= initial_.size() ||
                        initial_[rival] == initial_[best.front()];
      return std::ranges::count(best, rival) == 0 &&
             !(twin && runsOn(rival) < runsOn(best.front()));
    });
  }
  const size_t chosen = *std::ranges::min_element(rivals, {}, runsOn);
  ++runsOn(chosen);
  const bool certain = std::ranges::all_of(rivals, [&](size_t rival) {
    return rival == chosen ||
           (std::max(rival, chosen) < known.size() && known[rival] == known[chosen]);
  });
  return Choice{chosen, certain};
}

} // namespace irscope
