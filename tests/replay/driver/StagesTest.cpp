// Every stage of each sample program, against a plain C++ version of the program.

#include "replay/driver/Ptxas.h"
#include "replay/driver/Workers.h"
#include "tests/replay/driver/KernelLogs.h"
#include "tests/support/Process.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace irscope::test {
namespace {

using Values = std::vector<double>;

Values elementwise(const std::vector<Values> &in) {
  Values out;
  for (size_t i = 0; i < in[0].size(); ++i)
    out.push_back(std::exp(in[0][i]) * in[1][i] + 1);
  return out;
}

Values matmul(const std::vector<Values> &in) {
  Values out(37 * 19);
  for (int i = 0; i < 37; ++i)
    for (int j = 0; j < 19; ++j)
      for (int k = 0; k < 24; ++k)
        out[i * 19 + j] += in[0][i * 24 + k] * in[1][k * 19 + j];
  return out;
}

Values softmax(const std::vector<Values> &in) {
  Values out;
  for (int row = 0; row < 20; ++row) {
    double sum = 0;
    for (int j = 0; j < 33; ++j)
      sum += std::exp(in[0][row * 33 + j]);
    for (int j = 0; j < 33; ++j)
      out.push_back(std::exp(in[0][row * 33 + j]) / sum);
  }
  return out;
}

Values hostmix(const std::vector<Values> &in) {
  Values out;
  for (int i = 0; i < 8; ++i)
    out.push_back(in[0][i] * (i + 1));
  const double sum = std::accumulate(out.begin(), out.end(), 0.0);
  for (double &value : out)
    value /= sum;
  return out;
}

Values staged(const std::vector<Values> &in) {
  return {2 * std::accumulate(in[0].begin(), in[0].end(), 0.0)};
}

struct Sample {
  std::string name;
  std::string program;
  /// Gives the last output.
  Values (*reference)(const std::vector<Values> &inputs);
  size_t stageCount;
  GivenArguments arguments;
  std::vector<std::string> printOptions;
};

void PrintTo(const Sample &sample, std::ostream *out) { // NOLINT(readability-identifier-naming)
  *out << sample.name;
}

class EveryStage : public testing::TestWithParam<Sample> {
protected:
  void checkWithPtxas(const Bundle &bundle) {
    if (ptxas_.empty())
      return;
    for (const KernelModule &module : bundle.modules) {
      if (assembled_.insert(module.ptx).second)
        EXPECT_THAT(must(measureResources(ptxas_, module, {})), testing::Not(IsEmpty()));
    }
  }

private:
  std::string ptxas_ = must(Workers(buildPath("bin"), {}).toolchain()).ptxas;
  std::set<std::string> assembled_;
};

TEST_P(EveryStage, MatchesTheReference) {
  const Sample &sample = GetParam();
  const ScratchFolder folder;
  std::vector<std::string> remake{sourcePath("sample_dumps/remake"), folder.path(), sample.program};
  remake.insert(remake.end(), sample.printOptions.begin(), sample.printOptions.end());
  const Finished made = runProgram(remake);
  ASSERT_EQ(made.status, 0) << made.err;
  const auto trace = must(openTrace(folder / (sample.program + ".log")));
  ASSERT_EQ(trace->stages().size(), sample.stageCount);

  std::vector<Array> firstInputs;
  for (const Stage &stage : trace->stages()) {
    SCOPED_TRACE(fmt::format("stage {}, {}", stage.index, stage.pass));
    ReplayRequest request = requestFor(stage.index);
    request.arguments = sample.arguments;
    const Replay replay = replayStage(*trace, request);
    if (replay.error) {
      ADD_FAILURE() << replay.error->message;
      continue;
    }
    if (firstInputs.empty())
      firstInputs = replay.inputs;
    EXPECT_TRUE(replay.inputs == firstInputs);
    EXPECT_FALSE(replay.launches.empty());

    std::vector<Values> inputs(replay.inputs.size());
    std::transform(replay.inputs.begin(), replay.inputs.end(), inputs.begin(), valuesOf);
    ASSERT_FALSE(replay.outputs.empty());
    EXPECT_THAT(valuesOf(replay.outputs.back().value),
                testing::Pointwise(testing::DoubleNear(1e-5), sample.reference(inputs)));
    checkWithPtxas(*replay.bundle);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Samples, EveryStage,
    testing::Values(
        Sample{"Elementwise", "elementwise", elementwise, 26, {{0, "301xf32"}, {1, "301xf32"}}},
        Sample{"Matmul", "matmul", matmul, 29}, Sample{"Softmax", "softmax", softmax, 41},
        Sample{"Hostmix", "hostmix", hostmix, 29, {{0, "8xf32=1..2"}}},
        Sample{"Staged", "staged", staged, 15},
        Sample{"StagedAtModuleScope", "staged", staged, 15, {}, {"--mlir-print-ir-module-scope"}},
        Sample{"HostmixGenericWithLocations",
               "hostmix",
               hostmix,
               29,
               {{0, "8xf32=1..2"}},
               {"--mlir-print-op-generic", "--mlir-print-debuginfo"}}),
    testing::PrintToStringParamName());

/// MLIR 22.1 loses an iteration when it tiles this loop. A replay must show that, and not repair
/// it.
TEST(TilingBug, ShowsFromTheStageThatTiles) {
  const auto trace = must(openTrace(sourcePath("sample_dumps/tiling-bug.log")));
  const auto resultOf = [&](int stage) {
    ReplayRequest request = requestFor(stage);
    request.arguments = {{0, "10xf32=0"}};
    return valuesOf(replayStage(*trace, request).outputs.at(0).value);
  };
  EXPECT_THAT(resultOf(1), ElementsAre(1, 0, 1, 0, 1, 0, 1, 0, 1, 0));
  EXPECT_THAT(resultOf(2), ElementsAre(1, 0, 1, 0, 1, 0, 0, 0, 1, 0));
  EXPECT_EQ(resultOf(17), resultOf(2));
}

} // namespace
} // namespace irscope::test
