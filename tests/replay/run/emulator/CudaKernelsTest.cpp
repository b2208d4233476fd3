// Whole kernels, as real compilers turn them into PTX.

#include "tests/replay/run/support/CudaKernels.h"
#include "tests/replay/run/emulator/RunBody.h"
#include "tests/replay/run/support/CudaToolkit.h"

namespace irscope::test {
namespace {

class CudaKernels : public testing::TestWithParam<CudaCompiler> {
protected:
  void SetUp() override {
    if (toolkitPrograms().empty())
      GTEST_SKIP() << noToolkit;
  }
};

TEST_P(CudaKernels, AgreeWithPlainVersionsAndRaiseNoAlarm) {
  for (const KernelCase &known : cudaCases(compileCuda("Correct", GetParam())))
    EXPECT_EQ(whatIsWrong(known, runJob(known.job, *makeCpuDevice())), "") << known.name;
}

TEST_P(CudaKernels, HaveTheirMistakesFound) {
  const std::string ptx = compileCuda("Faulty", GetParam());
  const std::pair<const char *, const char *> rows[] = {
      {"missingBarrier", "shared-memory race"},
      {"missingSecondBarrier", "shared-memory race"},
      {"missingWarpBarrier", "shared-memory race"},
      {"unwrittenMaximum", "unwritten shared memory"},
      {"unwrittenCondition", "unwritten shared memory"},
      {"barrierInBranch", "not all threads can reach"},
      {"barrierInLoop", "not all threads can reach"},
      {"sharedOverrun", "offset 252 of the 252 bytes of shared variable"}};
  for (const auto &[kernel, fault] : rows) {
    Job job = jobAround("", {1, 64, 0, kernel});
    job.bundle.modules.at(0).ptx = ptx;
    const Outcome outcome = runJob(job, *makeCpuDevice());
    EXPECT_THAT(outcome.error ? outcome.error->message : "", HasSubstr(fault)) << kernel;
  }
}

constexpr std::array names{"Nvcc", "Clang", "ClangUnoptimized"};

INSTANTIATE_TEST_SUITE_P(From, CudaKernels,
                         testing::Values(CudaCompiler::Nvcc, CudaCompiler::Clang,
                                         CudaCompiler::ClangUnoptimized),
                         [](const auto &test) { return names[test.index]; });

} // namespace
} // namespace irscope::test
