// Following an output back must work through every kind of instruction.

#include "replay/bundle/Slice.h"

#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/AsynchronousCases.h"
#include "tests/replay/run/support/CudaKernels.h"
#include "tests/replay/run/support/CudaToolkit.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

Slice sliceOf(Job job, uint64_t index) {
  job.control.slice = {.output = "arg1", .index = index};
  return must(decodeSlice(runJob(std::move(job), *makeCpuDevice()).slice));
}

bool passesThrough(const Slice &slice, std::string_view operation) {
  return std::ranges::any_of(slice.steps, [&](const Slice::Step &step) {
    return slice.statementOf(step).operation.starts_with(operation);
  });
}

/// Follows the first, a middle and the last element of each output.
void expectRoots(const std::vector<KernelCase> &cases) {
  for (const KernelCase &known : cases) {
    const uint64_t count = known.out ? known.out->elementCount() : 0;
    for (const uint64_t index : {uint64_t{0}, count / 2, count - 1})
      if (count != 0)
        EXPECT_FALSE(sliceOf(known.job, index).roots.empty()) << known.name << ", " << index;
  }
}

TEST(Slice, FollowsEveryFamilyOfInstructions) {
  expectRoots(kernelCases());
}

TEST(Slice, FollowsWarpgroupProductsAndTensorMemory) {
  if (toolkitPrograms().empty())
    GTEST_SKIP() << noToolkit;
  const std::vector<KernelCase> hopper =
      hopperCases(compileCuda("Hopper", CudaCompiler::Nvcc, "sm_90a"));
  expectRoots(hopper);
  expectRoots(blackwellCases(compileCuda("Blackwell", CudaCompiler::Nvcc, "sm_100a")));
  EXPECT_TRUE(passesThrough(
      sliceOf(std::ranges::find(hopper, "cuda-wgmmaF16", &KernelCase::name)->job, 0), "wgmma"));
}

} // namespace
} // namespace irscope::test
