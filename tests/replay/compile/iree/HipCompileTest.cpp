// Logs of iree-compile for hip, against products that are computed here.

#include "tests/replay/compile/Products.h"
#include "tests/replay/driver/KernelLogs.h"
#include "tests/support/Process.h"

namespace irscope::test {
namespace {

class IreeHipCompile : public testing::TestWithParam<std::string> {};

TEST_P(IreeHipCompile, TheProgramMultipliesHalvesAtEachKindOfStage) {
  const ScratchFolder folder;
  const Finished made =
      runProgram({sourcePath("sample_dumps/remake-iree"), folder.path(), "matmul-f16",
                  "--iree-hal-target-device=hip", "--iree-rocm-target=" + GetParam()});
  if (made.status == 77)
    GTEST_SKIP() << made.err;
  ASSERT_EQ(made.status, 0) << made.err;
  const auto trace = must(openTrace(folder / "matmul-f16.log"));
  for (const char *pass : {"GPUPackToIntrinsicsPass", "DistributeInnerTiledToLanesPass",
                           "SerializeTargetExecutablesPass"}) {
    SCOPED_TRACE(pass);
    const auto stage = std::ranges::find(trace->stages(), pass, &Stage::pass);
    ASSERT_NE(stage, trace->stages().end());
    ReplayRequest request = requestFor(stage->index);
    request.compile.entry = "matmul_f16";
    const Replay replay = replayStage(*trace, request);
    ASSERT_FALSE(replay.error) << replay.error->message;
    EXPECT_THAT(messagesOf(replay.caveats), testing::Contains(HasSubstr("ran as PTX")));
    EXPECT_THAT(
        valuesOf(replay.outputs.back().value),
        testing::Pointwise(testing::DoubleNear(1e-4),
                           productOf(valuesOf(replay.inputs[0]), valuesOf(replay.inputs[1]), 64)));
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, IreeHipCompile, testing::Values("gfx942", "gfx1201"));

} // namespace
} // namespace irscope::test
