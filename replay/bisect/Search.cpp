#include "replay/bisect/Search.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace irscope::bisection {
namespace {

/// Whether two wrong points look like the work of one fault.
bool sameSymptom(const RunResult &a, const RunResult &b) {
  const auto alike = [](const OutputComparison &x, const OutputComparison &y) {
    if (x.arrays.differingCount == 0 || y.arrays.differingCount == 0)
      return x.arrays.differingCount == y.arrays.differingCount;
    return x.arrays.firstPosition == y.arrays.firstPosition &&
           std::abs(x.arrays.largestError - y.arrays.largestError) <= x.arrays.largestError / 8;
  };
  return a.status == b.status &&
         (a.status != StageStatus::Differs || (a.nearTolerance && b.nearTolerance) ||
          std::ranges::equal(a.differences.outputs, b.differences.outputs, alike));
}

void keepHighestPriority(const std::vector<ProbePoint> &points, std::vector<size_t> &positions) {
  const auto priorityOf = [&](size_t position) { return points[position].priority; };
  if (!positions.empty())
    std::erase_if(positions, [&, highest = priorityOf(std::ranges::max(positions, {}, priorityOf))](
                                 size_t position) { return priorityOf(position) != highest; });
}

std::vector<size_t> pickEvenly(std::span<const size_t> open, size_t width) {
  const size_t count = std::min(width, open.size());
  std::vector<size_t> picked;
  for (size_t i = 1; i <= count; ++i)
    picked.push_back(open[i * open.size() / (count + 1)]);
  return picked;
}

} // namespace

Search::Search(const std::vector<ProbePoint> &points,
               std::vector<std::optional<RunResult>> &results, size_t reference, Prober &prober,
               size_t width)
    : points_(points), results_(results), reference_(reference), prober_(prober), width_(width) {}

Result<SearchResult> Search::run(Effort effort) {
  effort_ = effort;
  TRY(confirm(reference_));
  const size_t last = points_.size() - 1;
  if (!results_[last])
    TRY(probe({last}));
  if (effort == Effort::Each ||
      (effort == Effort::EachUnlessItHangs && results_[last]->status != StageStatus::Timeout))
    TRY(probeEach());
  while (results_[reference_]->status != StageStatus::Varies) {
    if (const Positions next = nextPositions(); !next.empty()) {
      prober_.expect(std::max(countLeft(next.front()), static_cast<double>(next.size())));
      TRY(probe(next));
    } else if (effort_ == Effort::EachUnlessWrong && !searched().firstBad) {
      effort_ = Effort::Each;
      TRY(probeEach());
    } else if (!TRY(confirmEdges())) {
      return searched();
    }
  }
  return SearchResult{.end = reference_};
}

Search::Positions Search::firstHalving(const std::vector<ProbePoint> &points, size_t width) {
  Positions distinct;
  for (size_t position = 1; position + 1 < points.size(); ++position)
    if (points[position].distinct)
      distinct.push_back(position);
  keepHighestPriority(points, distinct);
  return pickEvenly(distinct, width);
}

Result<void> Search::probeEach() {
  Positions each;
  for (size_t position = reference_; position < points_.size(); ++position)
    if (isWorthRunning(position) && !results_[position])
      each.push_back(position);
  prober_.expect(static_cast<double>(each.size()));
  return probe(each);
}

Result<void> Search::probe(const Positions &positions) {
  std::vector<RunResult> found = TRY(prober_.probe(positions));
  for (size_t i = 0; i < positions.size(); ++i)
    results_[positions[i]] = std::move(found[i]);
  return {};
}

Result<bool> Search::confirm(size_t position) {
  // Once one point varies, its neighbours may have been right by luck.
  const bool thoroughly = std::ranges::any_of(
      results_, [](const auto &result) { return result && result->status == StageStatus::Varies; });
  const auto known = confirmed_.find(position);
  if (known != confirmed_.end() &&
      (known->second >= thoroughly || results_[position]->status != StageStatus::Ok))
    return false;
  confirmed_[position] = thoroughly;
  const RunResult before =
      *std::exchange(results_[position], TRY(prober_.confirm(position, thoroughly)));
  if (results_[position]->status == before.status)
    return false;
  // It was only slow, and so may the others be.
  if (before.shortTimeout)
    for (std::optional<RunResult> &result : results_)
      if (result && result->shortTimeout)
        result.reset();
  // The others were called right by their values alone.
  if (results_[position]->isUndefined)
    for (size_t other = reference_ + 1; other < results_.size(); ++other)
      if (results_[other] && results_[other]->status == StageStatus::Ok &&
          !confirmed_.contains(other))
        results_[other].reset();
  return true;
}

Result<bool> Search::confirmEdges() {
  const Positions ran = thoseThatRan();
  const size_t end = ran.back();
  Positions edges{reference_};
  for (size_t i = 1; i < ran.size(); ++i)
    if (isGood(ran[i - 1], end) != isGood(ran[i], end))
      edges.insert(edges.end(), {ran[i], ran[i - 1]});
  for (const size_t position : edges)
    if (TRY(confirm(position)))
      return true;
  // Each hang takes the whole time limit to confirm, so one must do.
  const auto surelyHangs = [&](size_t position) {
    return results_[position]->status == StageStatus::Timeout && !results_[position]->shortTimeout;
  };
  if (isGood(end, end) || (results_[end]->shortTimeout && std::ranges::none_of(ran, surelyHangs)))
    return confirm(end);
  return false;
}

Search::Positions Search::nextPositions() const {
  const Positions ran = thoseThatRan();
  const size_t end = ran.back();
  if (!results_.back())
    return {points_.size() - 1};
  if (end + 1 < points_.size()) {
    size_t refused = end + 1;
    while (!results_[refused])
      ++refused;
    if (Positions next = within(end, refused, /*nearHigh=*/effort_ <= Effort::Frugal);
        !next.empty())
      return next;
    // The stages that cannot run may be only an island.
    if (Positions next = spreadAfter(refused, points_.size() - 1, /*fromBothEnds=*/true);
        !next.empty())
      return next;
  }
  for (size_t i = ran.size() - 1; i > 0; --i)
    if (isGood(ran[i - 1], end) != isGood(ran[i], end))
      if (Positions next = within(ran[i - 1], ran[i]); !next.empty())
        return next;

  // A fault may heal before the real one comes, which shows as another symptom.
  const SearchResult found = searched();
  for (size_t i = 1; i < ran.size(); ++i)
    if (std::ranges::count(found.furtherChanges, ran[i]) > 0)
      if (Positions next = within(ran[i - 1], ran[i]); !next.empty())
        return next;
  if (found.firstBad)
    return results_[*found.firstBad]->status == StageStatus::Timeout || effort_ == Effort::Frugal
               ? Positions()
               : spreadAfter(*found.firstBad, end, /*fromBothEnds=*/false);
  // With nothing to blame, it is still of use to know where the bits first change.
  for (size_t i = 1; effort_ > Effort::Frugal && i < ran.size(); ++i)
    if (results_[ran[i]]->deviation)
      return within(ran[i - 1], ran[i]);
  return {};
}

/// To halve the unknown stretch around a position, and then to spread out after the culprit.
double Search::countLeft(size_t next) const {
  double open = 1;
  for (size_t position = next + 1; position < points_.size() && !results_[position]; ++position)
    open += points_[position].distinct ? 1 : 0;
  for (size_t position = next; position-- > 0 && !results_[position];)
    open += points_[position].distinct ? 1 : 0;
  const auto width = static_cast<double>(width_);
  const auto later =
      std::count_if(points_.begin() + next, points_.end(), std::mem_fn(&ProbePoint::distinct));
  return (width * std::log(open + 1) / std::log(width + 1)) + std::log2(later + 1);
}

bool Search::isWorthRunning(size_t position) const {
  return points_[position].distinct && points_[position].priority > ProbePoint::Priority::Last;
}

/// Points that narrow down a change between two that are known. `nearHigh` is for where to be
/// refused costs much less than to run.
Search::Positions Search::within(size_t low, size_t high, bool nearHigh) const {
  Positions distinct;
  Positions rowEnds;
  Positions others;
  bool isExplained = points_[high].distinct;
  for (size_t position = low + 1; position < high; ++position) {
    isExplained |= points_[position].distinct;
    if (!results_[position])
      (points_[position].distinct       ? distinct
       : points_[position + 1].distinct ? rowEnds
                                        : others)
          .push_back(position);
  }
  keepHighestPriority(points_, distinct);
  std::span<const size_t> open = !distinct.empty() ? distinct : isExplained ? rowEnds : others;
  if (nearHigh && !open.empty())
    return {open[open.size() - 1 - (open.size() / 16)]};
  return pickEvenly(open, width_);
}

/// The first, second, fourth and so on of the distinct points between two, where still unknown.
Search::Positions Search::spreadAfter(size_t low, size_t high, bool fromBothEnds) const {
  Positions distinct;
  for (size_t position = low + 1; position < high; ++position)
    if (isWorthRunning(position))
      distinct.push_back(position);
  Positions picked;
  for (size_t i = 0; i < distinct.size(); ++i)
    if (!results_[distinct[i]] &&
        (std::has_single_bit(i + 1) || (fromBothEnds && std::has_single_bit(distinct.size() - i))))
      picked.push_back(distinct[i]);
  return picked;
}

Search::Positions Search::thoseThatRan() const {
  Positions ran{reference_};
  for (size_t position = reference_ + 1; position < points_.size(); ++position)
    if (results_[position] && results_[position]->ran())
      ran.push_back(position);
  return ran;
}

bool Search::isGood(size_t position, size_t end) const {
  // A slight difference must not hide a gross one behind it.
  return results_[position]->status == StageStatus::Ok ||
         (results_[position]->nearTolerance && results_[end]->status != StageStatus::Ok &&
          !results_[end]->nearTolerance);
}

SearchResult Search::searched() const {
  const Positions ran = thoseThatRan();
  SearchResult found{.end = ran.back()};
  size_t previous = reference_;
  for (const size_t position : ran) {
    if (isGood(position, found.end)) {
      if (found.firstBad)
        found.passing.push_back({*found.firstBad, previous});
      if (results_[position]->nearTolerance && !found.drift)
        found.drift = position;
      found.lastGood = position;
      found.firstBad.reset();
      found.furtherChanges.clear();
    } else if (!found.firstBad) {
      found.firstBad = position;
    } else if (!sameSymptom(*results_[previous], *results_[position])) {
      found.furtherChanges.push_back(position);
    }
    previous = position;
  }
  return found;
}

} // namespace irscope::bisection
