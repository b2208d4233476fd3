// Logs of iree-compile for llvm-cpu.

#include "tests/replay/compile/Products.h"
#include "tests/replay/driver/KernelLogs.h"
#include "tests/support/Process.h"

#include <algorithm>

namespace irscope::test {
namespace {

/// After the first run of `pass`.
Replay replayAfter(const Trace &trace, const char *pass, const std::string &entry,
                   decltype(ReplayRequest::arguments) arguments = {}) {
  const auto stage = std::ranges::find(trace.stages(), pass, &Stage::pass);
  if (stage == trace.stages().end())
    throw std::runtime_error(pass);
  ReplayRequest request = requestFor(stage->index);
  request.compile.entry = entry;
  request.arguments = std::move(arguments);
  request.measureResources = false;
  return replayStage(trace, request);
}

TEST(IreeCpuLogs, AProgramRunsWhileOnlySomeOfItsDispatchesAreDataTiled) {
  const ScratchFolder folder;
  const Finished made = runProgram(
      {sourcePath("sample_dumps/remake-iree"), folder.path(), "layers",
       "--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu",
       "--iree-llvmcpu-target-triple=x86_64-unknown-unknown-eabi-elf",
       "--iree-llvmcpu-target-cpu=x86-64-v3", "--iree-opt-data-tiling",
       "--iree-llvmcpu-enable-ukernels=none", "--iree-opt-const-eval=false"});
  if (made.status == 77)
    GTEST_SKIP() << made.err;
  ASSERT_EQ(made.status, 0) << made.err;
  const auto trace = must(openTrace(folder / "layers.log"));
  for (const char *pass : {"SpecializeEncodingsPass", "MaterializeDeviceEncodingPass",
                           "LLVMCPUMmt4dVectorLoweringPass", "SerializeAllExecutablesPass"}) {
    SCOPED_TRACE(pass);
    const Replay replay = replayAfter(*trace, pass, "layers", {{0, "37x8xf32"}});
    ASSERT_FALSE(replay.error) << replay.error->message;
    const std::vector<double> weights = valuesOf(replay.inputs[1]);
    std::vector<double> hidden = productOf(valuesOf(replay.inputs[0]), weights, 8);
    for (size_t i = 0; i < hidden.size(); ++i)
      hidden[i] = std::max(hidden[i] + (static_cast<double>(i % 8) / 8), 0.0);
    EXPECT_THAT(valuesOf(replay.outputs.back().value),
                testing::Pointwise(testing::DoubleNear(1e-4), productOf(hidden, weights, 8)));
  }
}

TEST(IreeCpuLogs, TheStagesOf2023KeepTheirFaultToTheEnd) {
  const auto trace =
      must(openTrace(sourcePath("tests/replay/bisect/miscompiles/iree-cpu-split-index.log.xz")));
  // The source sums i for i below 64. Once split, its IR takes i / 4 for i.
  for (const auto &[pass, sum] : {std::pair{"TileAndDistributeToWorkgroups", 2016},
                                  {"LLVMCPUVectorLowering", 480},
                                  {"ConvertToLLVM", 480}}) {
    SCOPED_TRACE(pass);
    const Replay replay = replayAfter(*trace, pass, "main", {{0, "64xf32=1"}});
    ASSERT_FALSE(replay.error) << replay.error->message;
    EXPECT_THAT(valuesOf(replay.outputs.back().value), ElementsAre(sum));
  }
}

} // namespace
} // namespace irscope::test
