#include "replay/debug/RepairSearch.h"

#include <algorithm>
#include <cmath>

namespace irscope {
namespace {

constexpr size_t lineLimit = 400;
/// What a later line can make up for, an earlier one may have caused. So a part of the mutants is
/// kept for the lines that feed the repaired ones, to this depth, which then count as much more.
constexpr double secondRoundShare = 0.3;
constexpr int feedingDepth = 5;
constexpr double feedingFactor = 20;
/// A line has one fault at most, so its repairs share its chance. In the order of trying, their sum
/// counts against each to this power.
constexpr double rivalryPower = 0.6;
/// For a repair that fails on another input, and how many are tried there.
constexpr double accidentFactor = 0.1;
constexpr size_t confirmedLimit = 60;
/// A change may only steer round the fault, as by taking a scalar loop for a vector one. So the
/// share of the code that a mutant still runs counts, to this power.
constexpr double coveragePower = 6;

class RepairSearch {
public:
  RepairSearch(const TappedCode &code, const std::map<uint32_t, double> &weights,
               const Numbers &earlierNumbers, const MutantRunner &runner)
      : code_(code), weights_(weights), earlierNumbers_(earlierNumbers), runner_(runner) {}

  Result<std::vector<Repair>> run() {
    std::vector<std::pair<double, uint32_t>> lines;
    lines.reserve(weights_.size());
    for (const auto &[line, weight] : weights_)
      lines.emplace_back(-weight, line);
    std::ranges::sort(lines);
    for (const auto &[weight, line] : std::span(lines).first(std::min(lines.size(), lineLimit)))
      propose(line);
    TRY(tryLikeliest(
        static_cast<size_t>(static_cast<double>(runner_.capacity) * (1 - secondRoundShare))));
    for (const Repair &repair : rightOnes())
      addFeeding(repair.line, feedingDepth);
    TRY(tryLikeliest(runner_.capacity));

    feeding_.clear();
    std::vector<Repair> right = rightOnes();
    sort(right);
    right.resize(std::min(right.size(), confirmedLimit));
    for (size_t input = 1; !right.empty() && input < runner_.inputCount; ++input)
      TRY(confirm(right, input));
    sort(right);
    return right;
  }

private:
  void propose(uint32_t line) {
    if (weights_.contains(line) && proposed_.insert(line).second)
      std::ranges::move(proposeRepairs(code_, line, earlierNumbers_), std::back_inserter(repairs_));
  }

  void addFeeding(uint32_t line, int depth) {
    int &known = feeding_[line];
    if (known >= depth)
      return;
    known = depth;
    propose(line);
    for (const StageCode::Use &use : code_.text().usesOn(line))
      addFeeding(use.definition, depth - 1);
  }

  void sort(std::vector<Repair> &repairs, double power = 0) const {
    std::ranges::sort(repairs, {}, [&](const Repair &repair) {
      return std::tuple(
          -repair.likelihood / std::pow(repair.ofLine, power) * weights_.at(repair.line) *
              (feeding_.contains(repair.line) ? feedingFactor : 1),
          repair.line, std::string_view(repair.description), repair.patches.front().tap);
    });
  }

  /// Until so many have been tried in all. Several lines may lead to one change of the bundle.
  Result<void> tryLikeliest(size_t count) {
    sort(repairs_, rivalryPower);
    std::vector<Mutant> mutants;
    for (const Repair &repair : repairs_)
      if (tried_.size() < count && tried_.try_emplace(repair.patches, 0).second)
        mutants.push_back({repair.patches});
    if (mutants.empty())
      return {};
    const MutantResults results = TRY(runner_.run(mutants, 0));
    if (results.needsNone)
      return fail(ErrorKind::Unsupported, "with taps, the stage does not show its fault");
    for (size_t number = 0; number < mutants.size(); ++number)
      if (const MutantResult &result = results.mutants[number]; result.isRight) {
        tried_[mutants[number].patches] = result.coverage;
        widest_ = std::max(widest_, result.coverage);
      }
    return {};
  }

  std::vector<Repair> rightOnes() const {
    std::vector<Repair> right;
    for (const Repair &repair : repairs_)
      if (const auto found = tried_.find(repair.patches);
          found != tried_.end() && found->second != 0)
        right.emplace_back(repair).likelihood *= std::pow(
            static_cast<double>(found->second) / static_cast<double>(widest_), coveragePower);
    return right;
  }

  Result<void> confirm(std::vector<Repair> &repairs, size_t input) const {
    std::vector<Mutant> mutants;
    mutants.reserve(repairs.size());
    for (const Repair &repair : repairs)
      mutants.push_back({repair.patches});
    const Result<MutantResults> results = runner_.run(std::move(mutants), input);
    if (!results && results.error().kind == ErrorKind::Cancelled)
      return tl::unexpected(results.error());
    for (size_t number = 0; results && number < repairs.size(); ++number) {
      Repair &repair = repairs[number];
      const bool holds = results->mutants[number].isRight;
      ++(holds ? repair.heldCount : repair.failedCount);
      repair.likelihood *= holds ? 1 : accidentFactor;
    }
    return {};
  }

  const TappedCode &code_;
  const std::map<uint32_t, double> &weights_;
  const Numbers &earlierNumbers_;
  const MutantRunner &runner_;
  std::set<uint32_t> proposed_;
  std::vector<Repair> repairs_;
  /// With its coverage if the results were right, and else 0; and the most of those.
  std::map<std::vector<Patch>, uint64_t> tried_;
  uint64_t widest_ = 0;
  /// With the depth that was left there.
  std::map<uint32_t, int> feeding_;
};

} // namespace

Result<std::vector<Repair>> findRepairs(const TappedCode &code,
                                        const std::map<uint32_t, double> &weights,
                                        const Numbers &earlierNumbers, const MutantRunner &runner) {
  return RepairSearch(code, weights, earlierNumbers, runner).run();
}

} // namespace irscope
