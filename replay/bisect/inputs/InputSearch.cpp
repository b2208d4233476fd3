#include "replay/bisect/inputs/InputSearch.h"

#include "core/support/Parallel.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// It does not follow the number of cores, so that every machine tries the same inputs.
constexpr size_t batchSize = 8;
/// The first inputs differ only in their seed.
constexpr size_t plainCount = 3;
/// So many repeats in a row mean that there are few inputs, and all have been tried.
constexpr int mostRepeats = 200;

bool reachesMore(const std::vector<BlockCoverage> &known, const std::vector<BlockCoverage> &run) {
  return !std::ranges::equal(known, run, std::greater_equal(), &BlockCoverage::reached,
                             &BlockCoverage::reached);
}

void merge(std::vector<BlockCoverage> &known, const std::vector<BlockCoverage> &run) {
  if (known.empty())
    known = run;
  for (size_t i = 0; i < std::min(known.size(), run.size()); ++i)
    known[i].reached |= run[i].reached;
}

} // namespace

InputSearch::InputSearch(StagePair &pair, const InputSpace &space, IrConstants constants,
                         Budget budget)
    : pair_(pair), space_(space), generator_(space, std::move(constants)), budget_(budget) {}

Result<std::optional<Error>> InputSearch::start(TestInput first) {
  const uint64_t affordable = TrialRunner::stepsIn(std::max(budget_.seconds, 1.0) / 4);
  const PairResult result =
      TRY(pair_.compare(first, {.stepLimit = affordable, .checksLater = false}));
  if (result.error)
    return result.error;
  count(result);
  stepLimit_ = std::min(affordable, (8 * result.steps) + TrialRunner::stepsIn(0.02));
  // The checks are slow, and large code has time for few inputs.
  checksEach_ = pair_.spentSeconds() * 100 < budget_.seconds;
  seen_.insert(space_.keyOf(first));
  ties_.insert(tiesIn(first));
  corpus_.push_back(std::move(first));
  return std::nullopt;
}

std::vector<Mutant> InputSearch::nextBatch() {
  std::vector<Mutant> batch;
  ValuePicker &picker = generator_.picker();
  for (int repeats = 0; batch.size() < batchSize && repeats < mostRepeats; ++repeats) {
    // Hard values are likely to be undefined, so they need a stage that can say so.
    const bool isPlain = (seen_.size() <= plainCount && repeats == 0) || !pair_.checksEarlier();
    Mutant mutant =
        isPlain ? Mutant{generator_.reseed(corpus_.front())}
                : generator_.vary(picker.oneIn(3) ? corpus_.front() : picker.among(corpus_));
    if (!seen_.insert(space_.keyOf(mutant.input)).second)
      continue;
    batch.push_back(std::move(mutant));
    repeats = -1;
  }
  return batch;
}

Result<std::optional<TestInput>> InputSearch::next() {
  while (pair_.spentSeconds() < budget_.seconds && counts_.tried < budget_.inputCount) {
    std::vector<Mutant> batch = nextBatch();
    if (batch.empty())
      break;
    std::vector<PairResult> results(batch.size());
    TRY(inParallel(batch.size(), [&](size_t i) -> Result<void> {
      const bool hasNewTies = !ties_.contains(tiesIn(batch[i].input));
      results[i] = TRY(pair_.compare(
          batch[i].input, {stepLimit_, checksEach_ || i % 4 == 0, [&](const PairResult &result) {
                             return hasNewTies || isNews(result);
                           }}));
      return {};
    }));
    for (size_t i = 0; i < batch.size(); ++i) {
      const PairResult &result = results[i];
      const bool isUsable = result.separation != Separation::Dropped;
      ++counts_.tried;
      counts_.dropped += isUsable ? 0 : 1;
      generator_.learn(batch[i], isUsable);
      if (!isUsable)
        continue;
      if (ties_.insert(tiesIn(batch[i].input)).second || isNews(result))
        corpus_.push_back(batch[i].input);
      count(result);
      if (result.separates())
        return std::move(batch[i].input);
    }
  }
  return std::nullopt;
}

/// Which dynamic sizes are equal. Few such patterns are valid, so each is worth keeping.
std::vector<bool> InputSearch::tiesIn(const TestInput &input) const {
  std::vector<SizeSlot> slots = sizeSlotsOf(space_, input);
  std::erase_if(slots, [](const SizeSlot &slot) { return !slot.dimension; });
  std::vector<bool> ties;
  for (size_t i = 0; i < slots.size(); ++i)
    for (size_t j = 0; j < i; ++j)
      ties.push_back(sizeAt(input, slots[i]) == sizeAt(input, slots[j]));
  return ties;
}

bool InputSearch::isNews(const PairResult &result) const {
  return reachesMore(earlierBlocks_, result.earlierBlocks) ||
         reachesMore(laterBlocks_, result.laterBlocks);
}

void InputSearch::count(const PairResult &result) {
  merge(earlierBlocks_, result.earlierBlocks);
  merge(laterBlocks_, result.laterBlocks);
}

InputCounts InputSearch::counts() const {
  std::set<uint64_t> unchanged;
  for (const BlockCoverage &block : earlierBlocks_)
    unchanged.insert(block.hash);
  InputCounts counts = counts_;
  for (const BlockCoverage &block : laterBlocks_)
    if (!unchanged.contains(block.hash)) {
      ++counts.changedBlocks;
      counts.reachedBlocks += block.reached ? 1 : 0;
    }
  return counts;
}

} // namespace irscope::bisection
