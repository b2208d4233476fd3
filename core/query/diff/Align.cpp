#include "core/query/diff/Align.h"

#include "core/support/FlatMap.h"

#include <algorithm>

namespace irscope {
namespace {

/// In pairs of items. A stretch up to the first is searched in full, one up to the second only
/// where it has no anchor, and a longer one is cut into parts of the third size.
constexpr size_t cheapSearch = 1 << 18;
constexpr size_t costlySearch = 1 << 23;
constexpr size_t coarseSearch = 1 << 16;
/// Each level of anchors costs a pass over the stretch.
constexpr int maxAnchorLevels = 24;

template <typename Score>
std::vector<Match> search(size_t beforeCount, size_t afterCount, const Score &score) {
  enum Step : uint8_t { Take, SkipBefore, SkipAfter };
  std::vector<Step> steps(beforeCount * afterCount);
  std::vector<int> row(afterCount + 1);
  std::vector<int> below(afterCount + 1);
  for (size_t i = beforeCount; i-- > 0; row.swap(below))
    for (size_t j = afterCount; j-- > 0;) {
      const int worth = score(i, j);
      row[j] = std::max(below[j], row[j + 1]);
      Step step = below[j] >= row[j + 1] ? SkipBefore : SkipAfter;
      if (worth > 0 && worth + below[j + 1] >= row[j]) {
        row[j] = worth + below[j + 1];
        step = Take;
      }
      steps[i * afterCount + j] = step;
    }

  std::vector<Match> matches;
  for (size_t i = 0, j = 0; i < beforeCount && j < afterCount;) {
    const Step step = steps[i * afterCount + j];
    if (step == Take)
      matches.push_back({i, j});
    i += step == SkipAfter ? 0 : 1;
    j += step == SkipBefore ? 0 : 1;
  }
  return matches;
}

/// The longest run that also rises on the after side, of matches that rise on the before side.
std::vector<Match> longestRisingRun(const std::vector<Match> &matches) {
  std::vector<size_t> runEnds;
  std::vector<size_t> previous(matches.size());
  for (size_t i = 0; i < matches.size(); ++i) {
    const auto place = std::ranges::lower_bound(runEnds, matches[i].after, {},
                                                [&](size_t end) { return matches[end].after; });
    previous[i] = place == runEnds.begin() ? i : *(place - 1);
    if (place == runEnds.end())
      runEnds.push_back(i);
    else
      *place = i;
  }
  std::vector<Match> run(runEnds.size());
  for (size_t n = run.size(), i = n == 0 ? 0 : runEnds.back(); n-- > 0; i = previous[i])
    run[n] = matches[i];
  return run;
}

class Aligner {
public:
  Aligner(std::span<const AlignItem> before, std::span<const AlignItem> after,
          const AlignWeights &weights)
      : before_(before), after_(after), weights_(weights) {}

  Alignment run() && {
    alignStretch({0, 0}, {before_.size(), after_.size()}, 0);
    return std::move(result_);
  }

private:
  void alignStretch(Match begin, Match end, int level) {
    const auto isOpen = [&] { return begin.before < end.before && begin.after < end.after; };
    while (isOpen() && before_[begin.before] == after_[begin.after])
      result_.matches.push_back({begin.before++, begin.after++});
    size_t commonEnd = 0;
    for (; isOpen() && before_[end.before - 1] == after_[end.after - 1]; ++commonEnd)
      end = {end.before - 1, end.after - 1};
    if (isOpen())
      alignMiddle(begin, end, level);
    for (size_t i = 0; i < commonEnd; ++i)
      result_.matches.push_back({end.before + i, end.after + i});
  }

  static size_t pairsIn(Match begin, Match end) {
    return (end.before - begin.before) * (end.after - begin.after);
  }

  void alignMiddle(Match begin, Match end, int level) {
    if (pairsIn(begin, end) <= cheapSearch)
      return searchStretch(begin, end);
    const std::vector<Match> anchors =
        level < maxAnchorLevels ? findAnchors(begin, end) : std::vector<Match>();
    if (anchors.empty() && !shareAKey(begin, end))
      return;
    if (anchors.empty())
      return pairsIn(begin, end) <= costlySearch ? searchStretch(begin, end) : cutUp(begin, end);
    for (const Match anchor : anchors) {
      alignStretch(begin, anchor, level + 1);
      result_.matches.push_back(anchor);
      begin = {anchor.before + 1, anchor.after + 1};
    }
    alignStretch(begin, end, level + 1);
  }

  bool shareAKey(Match begin, Match end) const {
    std::vector<uint64_t> keys;
    for (size_t i = begin.before; i < end.before; ++i)
      keys.push_back(before_[i].key);
    std::ranges::sort(keys);
    return std::ranges::any_of(
        after_.subspan(begin.after, end.after - begin.after),
        [&](const AlignItem &item) { return std::ranges::binary_search(keys, item.key); });
  }

  /// Items that occur once on each side, by their key or by that and their first hint.
  std::vector<Match> findAnchors(Match begin, Match end) const {
    struct Occurrences {
      int before = 0;
      int after = 0;
      size_t afterIndex = 0;
    };
    const auto namesOf = [](const AlignItem &item) {
      return std::array{item.key, mixHash(item.key, item.hints[0])};
    };
    FlatMap<uint64_t, Occurrences> seen;
    for (size_t i = begin.before; i < end.before; ++i)
      for (const uint64_t name : namesOf(before_[i]))
        ++seen[name].before;
    for (size_t j = begin.after; j < end.after; ++j)
      for (const uint64_t name : namesOf(after_[j]))
        if (auto found = seen.find(name); found != seen.end())
          found.value() = {found->second.before, found->second.after + 1, j};

    std::vector<Match> unique;
    for (size_t i = begin.before; i < end.before; ++i)
      for (const uint64_t name : namesOf(before_[i]))
        if (const Occurrences &found = seen.at(name); found.before == 1 && found.after == 1) {
          unique.push_back({i, found.afterIndex});
          break;
        }
    return longestRisingRun(unique);
  }

  void cutUp(Match begin, Match end) {
    result_.coarse = true;
    if (pairsIn(begin, end) <= coarseSearch)
      return searchStretch(begin, end);
    const Match middle{(begin.before + end.before) / 2, (begin.after + end.after) / 2};
    cutUp(begin, middle);
    cutUp(middle, end);
  }

  void searchStretch(Match begin, Match end) {
    const auto score = [&](size_t i, size_t j) {
      const AlignItem &a = before_[begin.before + i];
      const AlignItem &b = after_[begin.after + j];
      if (a.key != b.key)
        return 0;
      int worth = weights_.key;
      for (size_t hint = 0; hint < a.hints.size(); ++hint)
        worth += a.hints[hint] == b.hints[hint] ? weights_.hints[hint] : 0;
      return worth;
    };
    for (const Match match : search(end.before - begin.before, end.after - begin.after, score))
      result_.matches.push_back({begin.before + match.before, begin.after + match.after});
  }

  std::span<const AlignItem> before_;
  std::span<const AlignItem> after_;
  AlignWeights weights_;
  Alignment result_;
};

} // namespace

Alignment align(std::span<const AlignItem> before, std::span<const AlignItem> after,
                const AlignWeights &weights) {
  return Aligner(before, after, weights).run();
}

std::vector<Match> bestMatches(size_t beforeCount, size_t afterCount,
                               const std::function<int(size_t, size_t)> &score) {
  return search(beforeCount, afterCount, score);
}

} // namespace irscope
