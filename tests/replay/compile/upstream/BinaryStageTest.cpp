#include "tests/replay/driver/KernelLogs.h"
#include "tests/support/Process.h"

namespace irscope::test {
namespace {

TEST(BinaryStage, OfABareKernelKeepsTheSignatureOfTheEarlierStages) {
  const ScratchFolder folder;
  ASSERT_EQ(runProgram({sourcePath("sample_dumps/remake"), folder.path(), "mma"}).status, 0);
  const auto trace = must(openTrace(folder / "mma.log"));
  ReplayRequest request = requestFor(trace->stages().back().index);
  request.compile.launch.block = Dim3{32, 1, 1};
  const Replay replay = replayStage(*trace, request);
  ASSERT_FALSE(replay.error) << replay.error->message;
  EXPECT_THAT(replay.outputs.back().value.shape, ElementsAre(16, 8));
}

} // namespace
} // namespace irscope::test
