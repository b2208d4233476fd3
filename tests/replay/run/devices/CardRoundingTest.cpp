// The job's control makes the emulator stand for a card that rounds in its own way.

#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/HostPtx.h"
#include "tests/replay/run/support/KernelCases.h"
#include "tests/replay/run/support/Kernels.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::ContainsRegex;

TEST(CardRounding, CheckAllowsLaterTensorCoresAndTheBoundsOfApproximations) {
  const ScratchFolder cases;
  const auto add = [&](const std::string &name, Job job, const RunControl &card, double error = 0) {
    Outcome expected = runJob(job, *makeCpuDevice());
    if (Array &out = expected.arguments.at(1).value(); error != 0)
      out.setBits(0, floatBits(out.type, out.at(0) + error));
    cases.write(name + ".expected", encodeOutcome(expected));
    job.control = card;
    cases.write(name + ".job", encodeJob(job));
  };
  const std::vector<KernelCase> known = matrixCases();
  const Job product = std::ranges::find(known, "ptx-mma-rounding", &KernelCase::name)->job;
  add("hopper", product, {.tensorCores = 90});
  add("volta", product, {.tensorCores = 70});
  add("exact", product, {.tensorCores = exactSums});
  const Job tanh =
      kernelJob(kernelAround("ld.f32 %r2, [%in]; tanh.approx.f32 %r2, %r2; st.f32 [%out], %r2;"),
                {}, arrayOf<float>(ElementType::F32, {1}), arrayOf<float>(ElementType::F32, {0}));
  add("within", tanh, {.jitterSeed = 77});
  add("beyond", tanh, {.jitterSeed = 77}, 0.01);

  const std::string table = runProgram({buildPath("bin/irscope-run"), "check", cases.path(),
                                        "--device", "cpu", "--output", cases / "out"})
                                .out;
  EXPECT_THAT(table, ContainsRegex("hopper [ .0-9]+ok, with the tensor cores of sm_90\n"));
  EXPECT_THAT(table, ContainsRegex("within [ .0-9]+ok, within the bounds of .approx\n"));
  for (const std::string name : {"volta", "exact", "beyond"})
    EXPECT_THAT(table, ContainsRegex(name + " [ .0-9]+FAILED"));
}

} // namespace
} // namespace irscope::test
