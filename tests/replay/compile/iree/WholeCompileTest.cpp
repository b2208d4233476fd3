// Logs of iree-compile, from its input to its serialized executables.

#include "tests/replay/compile/Products.h"
#include "tests/replay/driver/KernelLogs.h"
#include "tests/support/Process.h"

#include <algorithm>

namespace irscope::test {
namespace {

void expectLastOutput(const Replay &replay, const std::vector<double> &expected, double tolerance) {
  EXPECT_THAT(valuesOf(replay.outputs.back().value),
              testing::Pointwise(testing::DoubleNear(tolerance), expected));
}

TEST(IreeWholeCompile, EveryKindOfStageMultipliesHalves) {
  const auto trace = must(openTrace(sourcePath("sample_dumps/iree-matmul-f16.log")));
  ASSERT_EQ(trace->stages().size(), 9U);
  for (const Stage &stage : trace->stages()) {
    SCOPED_TRACE(stage.pass);
    const Replay replay = replayStage(*trace, requestFor(stage.index));
    ASSERT_FALSE(replay.error) << replay.error->message;
    EXPECT_EQ(replay.outputs.back().name, stage.index < 4 ? "result0" : "arg2");
    // Only that stage's entry has timepoints.
    EXPECT_EQ(replay.caveats.empty(), stage.pass != "ScheduleAllocationPass");
    expectLastOutput(replay, productOf(valuesOf(replay.inputs[0]), valuesOf(replay.inputs[1]), 64),
                     1e-4);
  }
}

/// The parameter is an option for iree-compile.
class IreeLayers : public testing::TestWithParam<const char *> {
protected:
  void SetUp() override {
    const Finished made =
        runProgram({sourcePath("sample_dumps/remake-iree"), folder_.path(), "layers", GetParam()});
    if (made.status == 77)
      GTEST_SKIP() << made.err;
    ASSERT_EQ(made.status, 0) << made.err;
    trace_ = must(openTrace(folder_ / "layers.log"));
  }

  Replay replayAfter(const char *pass, const std::string &entry,
                     decltype(ReplayRequest::arguments) arguments = {}) {
    const auto stage = std::ranges::find(trace_->stages(), pass, &Stage::pass);
    if (stage == trace_->stages().end())
      throw std::runtime_error(pass);
    ReplayRequest request = requestFor(stage->index);
    request.compile.entry = entry;
    request.arguments = std::move(arguments);
    request.measureResources = false;
    return replayStage(*trace_, request);
  }

private:
  ScratchFolder folder_;
  std::shared_ptr<const Trace> trace_;
};

TEST_P(IreeLayers, TheProgramAndItsLastDispatchRunInEveryPhase) {
  for (const char *pass :
       {"FormDispatchRegionsPass", "ConvertDispatchRegionsToWorkgroupsPass", "ConvertToStreamPass",
        "ScheduleExecutionPass", "ScheduleAllocationPass", "MaterializeInterfacesPass",
        "GPUDistributeForallPass", "TranslateAllExecutablesPass", "ConvertToHALPass",
        "InitializeDevicesPass", "SerializeAllExecutablesPass"}) {
    SCOPED_TRACE(pass);
    const Replay replay = replayAfter(pass, "layers", {{0, "37x8xf32"}});
    ASSERT_FALSE(replay.error) << replay.error->message;
    const std::vector<double> weights = valuesOf(replay.inputs[1]);
    std::vector<double> hidden = productOf(valuesOf(replay.inputs[0]), weights, 8);
    for (size_t i = 0; i < hidden.size(); ++i)
      hidden[i] = std::max(hidden[i] + (static_cast<double>(i % 8) / 8), 0.0);
    expectLastOutput(replay, productOf(hidden, weights, 8), 1e-4);
  }
  for (const char *pass :
       {"AnnotateDispatchesPass", "ConvertToStreamPass", "FuseDispatchBindingsPass",
        "PackDispatchOperandsPass", "MaterializeInterfacesPass"}) {
    SCOPED_TRACE(pass);
    const Replay replay = replayAfter(pass, "layers_dispatch_1_matmul_Dx8x8_f32");
    ASSERT_FALSE(replay.error) << replay.error->message;
    expectLastOutput(replay, productOf(valuesOf(replay.inputs[0]), valuesOf(replay.inputs[1]), 8),
                     1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(, IreeLayers,
                         testing::Values("--mlir-print-op-generic=false",
                                         "--mlir-print-op-generic"),
                         [](const auto &form) { return form.index == 0 ? "Custom" : "Generic"; });

TEST(IreeWholeCompile, AGridThatAPassSetUnseenComesFromALaterDump) {
  const auto log = realLog("iree-cuda-2025-sm86-tensorcore.log");
  if (!log)
    GTEST_SKIP() << noRealLogs;
  const auto trace = must(openTrace(*log));
  // The stage after LLVMGPUVectorToGPUPass, which shows only the function.
  const Replay replay = replayStage(*trace, requestFor(312));
  ASSERT_FALSE(replay.error) << replay.error->message;
  EXPECT_THAT(messagesOf(replay.caveats), ElementsAre(HasSubstr("grid")));
  EXPECT_EQ(replay.launches.at(0).grid, (Dim3{16, 16, 1}));
  std::vector<double> sum = productOf(valuesOf(replay.inputs[0]), valuesOf(replay.inputs[1]), 128);
  std::ranges::transform(sum, valuesOf(replay.inputs[2]), sum.begin(), std::plus());
  // The sums are kept in halves.
  expectLastOutput(replay, sum, 0.1);
}

} // namespace
} // namespace irscope::test
