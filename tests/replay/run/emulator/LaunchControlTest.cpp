// `clusterlaunchcontrol`, by which a cluster takes over the work of others.

#include "tests/replay/run/emulator/RunBody.h"
#include "tests/replay/run/support/cases/BlackwellCases.h"

namespace irscope::test {
namespace {

std::vector<double> workers(int attempts) {
  return outputOf(launchControlJob(attempts, 10));
}

TEST(LaunchControl, ACancelledBlockNeverRuns) {
  EXPECT_THAT(workers(99), ElementsAre(1, 1, 1, 1, 1, 1, 1, 1, 81, 81));
}

TEST(LaunchControl, BlocksThatNoneCancelsStillRun) {
  EXPECT_THAT(workers(1), ElementsAre(1, 1, 21, 21, 41, 41, 61, 61, 81, 81));
  EXPECT_THAT(workers(0), ElementsAre(1, 11, 21, 31, 41, 51, 61, 71, 81, 91));
}

} // namespace
} // namespace irscope::test
