#include "replay/bisect/Search.h"
#include "replay/bisect/Slowdown.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

#include <random>

namespace irscope::bisection {
namespace {

using testing::ElementsAre;

/// A made-up log, with a letter for each point: `.` is right, `x` and `y` are wrong in two ways,
/// `s` is slightly wrong, `u` cannot run, `h` hangs, `w` is right but slow, and `v` seems right
/// until it is run again.
class Script final : public Prober {
public:
  /// `noOps` has `=` under each point that the log calls a no-op.
  explicit Script(std::string letters, std::string_view noOps = {}, size_t width = 2)
      : letters_(std::move(letters)), results_(letters_.size()) {
    for (size_t i = 0; i < letters_.size(); ++i)
      points_.push_back({.distinct = i >= noOps.size() || noOps[i] != '='});
    results_[0] = resultAt(0, false);
    found = test::must(Search(points_, results_, 0, *this, width).run(Search::Effort::Halve));
  }

  SearchResult found;
  size_t probeCount = 0;
  size_t waitCount = 0;

private:
  Result<std::vector<RunResult>> probe(const std::vector<size_t> &positions) override {
    std::vector<RunResult> results;
    results.reserve(positions.size());
    for (const size_t position : positions)
      results.push_back(resultAt(position, false));
    probeCount += positions.size();
    return results;
  }

  Result<RunResult> confirm(size_t position, bool /*thoroughly*/) override {
    waitCount += letters_[position] == 'h';
    patient_ |= letters_[position] == 'w';
    return resultAt(position, true);
  }

  RunResult resultAt(size_t position, bool confirmed) const {
    using enum StageStatus;
    const char letter = letters_[position];
    if (letter == 'h' || (letter == 'w' && !patient_))
      return {.status = Timeout, .shortTimeout = !confirmed};
    if (letter == 'x' || letter == 'y' || letter == 's')
      return {
          .status = Differs,
          .differences = {.outputs = {{"",
                                       {.differingCount = 1, .firstPosition = size_t(letter)}}}},
          .nearTolerance = letter == 's'};
    return {.status = letter == 'u' ? Unsupported : letter == 'v' && confirmed ? Varies : Ok};
  }

  std::string letters_;
  std::vector<ProbePoint> points_;
  std::vector<std::optional<RunResult>> results_;
  bool patient_ = false;
};

std::string row(size_t count, char letter) {
  std::string letters;
  letters.assign(count, letter);
  return letters;
}

TEST(Search, FindsAnyOfAThousandStagesInAFewDozenRuns) {
  for (size_t culprit = 1; culprit < 1000; culprit += 37) {
    const Script script(row(culprit, '.') + row(1000 - culprit, 'x'));
    EXPECT_EQ(script.found.firstBad, culprit);
    EXPECT_EQ(script.found.lastGood, culprit - 1);
    EXPECT_LE(script.probeCount, 25);
  }
}

TEST(Search, TheEdgeIsAsNarrowAsTheStagesThatRunAllow) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const size_t size = 2 + (random() % 80);
    const size_t culprit = 1 + (random() % (size - 1));
    std::string letters = row(culprit, '.') + row(size - culprit, 'x');
    for (size_t i = 1; i + 1 < size; ++i)
      letters[i] = random() % 3 == 0 ? 'u' : letters[i];
    const Script script(letters + row(random() % 2, 'u'), {}, 1 + (random() % 8));
    EXPECT_EQ(script.found.firstBad, letters.find('x')) << letters;
    EXPECT_EQ(script.found.lastGood, letters.rfind('.')) << letters;
  }
}

TEST(Search, AFaultThatHealsJustBeforeTheRealOneIsNotBlamed) {
  for (size_t healed = 2; healed < 200; healed += 7) {
    const Script script('.' + row(healed - 1, 'x') + '.' + row(200 - healed, 'y'));
    EXPECT_EQ(script.found.firstBad, healed + 1);
  }
}

TEST(Search, ReportsPassingAndFurtherFaults) {
  const Script script("..xx.xxxyy");
  EXPECT_EQ(script.found.firstBad, 5);
  EXPECT_THAT(script.found.passing, ElementsAre(Stretch{2, 3}));
  EXPECT_THAT(script.found.furtherChanges, ElementsAre(8));
}

TEST(Search, LooksPastAnIslandAndStopsAtATailThatCannotRun) {
  const Script script(row(20, '.') + row(60, 'u') + row(30, '.') + row(30, 'x') + row(60, 'u'));
  EXPECT_EQ(script.found.end, 139);
  EXPECT_EQ(script.found.firstBad, 110);
}

TEST(Search, DoesNotTrustAFalseNoOp) {
  EXPECT_EQ(Script("....xxxxxx", " ======== ").found.firstBad, 4);
  EXPECT_EQ(Script("......xxxx", "  ========").found.firstBad, 6);
}

TEST(Search, WaitsForOneHangAndTakesNoSlowStageForOne) {
  const Script hangs(row(30, '.') + row(70, 'h'));
  EXPECT_EQ(hangs.found.firstBad, 30);
  EXPECT_EQ(hangs.waitCount, 1);
  EXPECT_EQ(Script(row(30, '.') + row(70, 'w')).found.firstBad, std::nullopt);
  EXPECT_EQ(Script("..xxxxwwww").found.firstBad, std::nullopt);
}

TEST(Search, FindsWhereLuckyStagesBeginToVary) {
  EXPECT_EQ(Script("....vvvvxv").found.firstBad, 4);
}

TEST(Search, AGrossFaultComesBeforeASlightOne) {
  const Script both("..ssssxx");
  EXPECT_EQ(both.found.firstBad, 6);
  EXPECT_TRUE(both.found.drift);
  EXPECT_EQ(Script("..ssssss").found.firstBad, 2);
}

std::optional<size_t> slowdownAmong(const std::vector<double> &milliseconds) {
  std::vector<StageCheck> stages;
  stages.reserve(milliseconds.size());
  for (const double each : milliseconds)
    stages.push_back({.cost = StageCost{.milliseconds = each, .launchCount = each > 0}});
  const std::optional<Slowdown> slowdown = findSlowdown(stages);
  return slowdown ? std::optional(slowdown->after) : std::nullopt;
}

TEST(Slowdown, IsTheGreatestRiseThatLasts) {
  EXPECT_EQ(slowdownAmong({1, 9, 1, 1.5, 4, 4}), 4);
  EXPECT_EQ(slowdownAmong({1, 9, 1.1}), std::nullopt);
  EXPECT_EQ(slowdownAmong({0.002, 0.004}), std::nullopt);
  EXPECT_EQ(slowdownAmong({0, 5, 0, 5}), std::nullopt);
}

} // namespace
} // namespace irscope::bisection
