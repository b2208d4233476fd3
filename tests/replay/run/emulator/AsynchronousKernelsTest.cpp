// Whole kernels for sm_90 and sm_100, as nvcc compiles them.

#include "tests/replay/run/emulator/RunBody.h"
#include "tests/replay/run/support/AsynchronousCases.h"
#include "tests/replay/run/support/CudaKernels.h"
#include "tests/replay/run/support/CudaToolkit.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

namespace irscope::test {
namespace {

class AsynchronousKernels : public testing::Test {
protected:
  void SetUp() override {
    if (toolkitPrograms().empty())
      GTEST_SKIP() << noToolkit;
  }

  static void expectRight(const char *file, const std::string &target,
                          std::vector<KernelCase> (*casesOf)(const std::string &)) {
    const std::string ptx = compileCuda(file, CudaCompiler::Nvcc, target);
    for (KernelCase &known : casesOf(ptx)) {
      for (const Schedule schedule : {Schedule::Forward, Schedule::Backward, Schedule::Lockstep}) {
        known.job.control.schedule = schedule;
        EXPECT_EQ(whatIsWrong(known, runJob(known.job, *makeCpuDevice())), "")
            << known.name << ", schedule " << static_cast<int>(schedule);
      }
    }
    const ScratchFolder scratch;
    const Finished assembled =
        runProgram({toolkitPrograms() / "ptxas", "-arch=" + target, "-O0", "-o", scratch / "cubin",
                    scratch.write("kernels.ptx", ptx)});
    EXPECT_EQ(assembled.status, 0) << assembled.err;
  }
};

TEST_F(AsynchronousKernels, OfHopperAgreeWithPlainVersionsInEverySchedule) {
  expectRight("Hopper", "sm_90a", hopperCases);
}

TEST_F(AsynchronousKernels, OfBlackwellAgreeWithPlainVersionsInEverySchedule) {
  expectRight("Blackwell", "sm_100a", blackwellCases);
}

TEST_F(AsynchronousKernels, HaveBothSidesOfEachMistakeNamedInEitherSchedule) {
  const std::string ptx = compileCuda("Hopper", CudaCompiler::Nvcc, "sm_90a");
  const std::pair<std::string, std::vector<const char *>> rows[] = {
      {"NoWait", {"race", "`cp.async.bulk.shared", "`wgmma.mma_async"}},
      {"EarlyRelease",
       {"race", "asynchronous read of `wgmma.mma_async", "by `cp.async.bulk.shared"}},
      {"FewBytes", {"`cp.async.bulk.shared"}},
      {"ManyBytes",
       {"wrong transaction count", "3072 bytes were announced", "`mbarrier.arrive.expect_tx",
        "2560 have come", "`cp.async.bulk.shared"}},
      {"NoRelease",
       {"deadlock", "0 of the 1 arrivals that `mbarrier.init", "by `mbarrier.try_wait"}},
      {"EarlyRead", {"read before its wait", "`wgmma.mma_async", "by `st.shared"}},
      {"NoProxyFence", {"missing proxy fence", "in `st.shared", "by `cp.async.bulk.global"}},
      {"NoProductFence", {"no `wgmma.fence`", "by `wgmma.mma_async"}},
      {"EarlyReuse", {"race", "asynchronous read of `cp.async.bulk.global", "by `st.volatile"}}};
  for (const auto &[mistake, parts] : rows) {
    for (const Schedule schedule : {Schedule::Forward, Schedule::Backward}) {
      Job job = pipelineJob(ptx, "pipeline" + mistake);
      job.control.schedule = schedule;
      const std::optional<Error> error = runJob(job, *makeCpuDevice()).error;
      ASSERT_TRUE(error && error->kind == ErrorKind::Fault) << mistake;
      for (const char *part : parts)
        EXPECT_THAT(error.value_or(Error{}).message, HasSubstr(part)) << mistake;
    }
  }
}

} // namespace
} // namespace irscope::test
