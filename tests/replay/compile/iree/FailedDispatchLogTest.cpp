// A real compile that fails: its dispatch splits the odd and the even columns of a matrix.

#include "tests/replay/driver/KernelLogs.h"

#include <algorithm>
#include <set>

namespace irscope::test {
namespace {

constexpr int stageCount = 150;
/// The pass that tiles one of the two copies to workgroups, and leaves the other outside.
constexpr int firstTiledStage = 130;

/// Every second element of each row, from column `first` on.
Array everyOtherColumn(const Array &matrix, size_t first) {
  Array half{matrix.type, {matrix.shape.at(0), matrix.shape.at(1) / 2}};
  half.bytes.resize(matrix.bytes.size() / 2);
  for (size_t i = 0, count = half.elementCount(); i < count; ++i)
    half.setBits(i, matrix.bitsAt((2 * i) + first));
  return half;
}

void expectSplit(const Replay &replay) {
  ASSERT_FALSE(replay.error) << replay.error->message;
  ASSERT_EQ(replay.outputs.size(), 3U);
  const Array &matrix = replay.inputs.at(0);
  ASSERT_THAT(matrix.shape, ElementsAre(2048, 4096));
  EXPECT_TRUE(replay.outputs[0].value == matrix);
  EXPECT_TRUE(replay.outputs[1].value == everyOtherColumn(matrix, 1));
  EXPECT_TRUE(replay.outputs[2].value == everyOtherColumn(matrix, 0));
  EXPECT_EQ(replay.launches.size(), 2U);
}

TEST(IreeFailedDispatchLog, EveryStageSplitsTheColumns) {
  const auto log = realLog("iree-cuda-failed-dispatch.log");
  if (!log)
    GTEST_SKIP() << noRealLogs;
  const auto trace = must(openTrace(*log));
  ASSERT_EQ(trace->stages().size(), stageCount);

  std::set<std::string> modules;
  std::vector<Bundle> bundles;
  for (int stage = 1; stage <= stageCount; ++stage) {
    SCOPED_TRACE(fmt::format("stage {}", stage));
    if (!modules.insert(must(replayModule(*trace, stage, Side::After)).text).second)
      continue;
    const Bundle bundle = must(compileStage(*trace, requestFor(stage).compile));
    EXPECT_THAT(bundle.caveats, IsEmpty());
    if (stage < firstTiledStage)
      EXPECT_THAT(bundle.warnings, IsEmpty());
    else
      EXPECT_THAT(bundle.warnings, ElementsAre(HasSubstr("outside the workgroup `scf.forall`")));
    if (std::ranges::find(bundles, bundle) == bundles.end()) {
      bundles.push_back(bundle);
      expectSplit(replayStage(*trace, requestFor(stage)));
    }
  }
}

} // namespace
} // namespace irscope::test
