// Blocks that wait for each other, and kernels that wait for what comes after them.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

using testing::Each;

/// Thread 0 counts its block in at in[0], and goes on once `poll` leaves `arrivals` in %r2.
std::string gridBarrier(int arrivals, std::string_view poll) {
  return fmt::format(R"({{ bar.sync 0; mov.u32 %r3, %tid.x; setp.ne.u32 %p0, %r3, 0; @%p0 bra met;
                           membar.gl; red.add.u32 [%in], 1;
                           wait: {} setp.lt.u32 %p1, %r2, {}; @%p1 bra wait;
                           met: bar.sync 0; }})",
                     poll, arrivals);
}

constexpr std::string_view acquire = "ld.acquire.gpu.u32 %r2, [%in];";

TEST(Waiting, BlocksMeetAtABarrierHoweverTheyPoll) {
  constexpr int blocks = 100;
  for (const std::string_view poll :
       {acquire,
        {"ld.volatile.global.u32 %r2, [%in]; nanosleep.u32 20;"},
        {"atom.add.u32 %r2, [%in], 0;"},
        {"atom.cas.b32 %r2, [%in], 1000, 1000;"},
        {"membar.gl; ld.u32 %r2, [%in];"},
        {"red.add.u32 [%in+4], 1; ld.volatile.u32 %r2, [%in+8]; ld.volatile.u32 %r2, [%in];"}}) {
    const std::string body =
        gridBarrier(blocks, poll) + "ld.u32 %r2, [%in]; st.u32 [%result], %r2;";
    EXPECT_THAT(outputOf(jobAround(body, {blocks, 2})), Each(blocks)) << poll;
  }
}

TEST(Waiting, EachBlockKeepsItsStateAcrossBarriers) {
  constexpr int blocks = 500, threads = 33, last = blocks * threads - 1;
  const std::string body = fmt::format(
      R"(st.u32 [%result], %t; mov.u32 %r4, %ctaid.x; st.shared.u32 [own], %r4; {}
         sub.u32 %r5, {}, %t; mad.wide.u32 %d0, %r5, 4, %out; ld.u32 %r5, [%d0]; {}
         ld.shared.u32 %r6, [own]; add.u32 %r5, %r5, %r6; st.u32 [%result], %r5;)",
      gridBarrier(blocks, acquire), last, gridBarrier(2 * blocks, acquire));
  const std::vector<double> out = outputOf(jobAround(body, {blocks, threads}, ".shared .b32 own;"));
  for (int thread = 0; thread <= last; ++thread)
    ASSERT_EQ(out[thread], last - thread + thread / threads);
}

TEST(Waiting, ABlockThatFaultsIsReportedThoughOthersWaitForIt) {
  const std::string body = "setp.eq.u32 %p2, %t, 7; @%p2 trap;" + gridBarrier(8, acquire);
  EXPECT_THAT(failureOf(jobAround(body, {8, 1})), HasSubstr("block (7, 0, 0)"));
}

/// A job whose host code does not wait for its launch.
Job withoutSynchronizing(Job job) {
  std::string &ptx = job.bundle.hostPtx;
  const std::string_view name = "mgpuStreamSynchronize";
  ptx.replace(ptx.rfind(name), name.size(), "mgpuStreamDestroy");
  return job;
}

TEST(Waiting, AKernelThatWaitsForLaterWorkIsUnsupported) {
  EXPECT_THAT(failureOf(withoutSynchronizing(jobAround(gridBarrier(2, acquire), {})),
                        ErrorKind::Unsupported),
              HasSubstr("waits for memory that another stream or the host may change"));
}

TEST(Waiting, AKernelThatGivesUpByItselfRunsToItsEnd) {
  const std::string body = R"(mov.u32 %r3, 0;
                              wait: ld.volatile.u32 %r2, [%in]; add.u32 %r3, %r3, 1;
                              setp.lt.u32 %p0, %r3, 5000000; @%p0 bra wait; st.u32 [%result], %r3;)";
  EXPECT_THAT(outputOf(jobAround(body, {})), ElementsAre(5000000));
}

TEST(Faults, KeepWhatTheKernelPrintedBefore) {
  const char *declarations = R"(.extern .func vprintf(.param .b64 format, .param .b64 values);
                                .global .b8 format[4] = {37, 100, 10, 0};)";
  const char *body = R"(mov.u64 %d0, format; call vprintf, (%d0, %mine);
                        setp.eq.u32 %p0, %t, 2; @%p0 trap;)";
  const Outcome outcome = runJob(jobAround(body, {64, 1}, declarations), *makeCpuDevice());
  EXPECT_EQ(outcome.error.value().kind, ErrorKind::Fault);
  EXPECT_EQ(outcome.printed, "0\n1\n2\n");
}

} // namespace
} // namespace irscope::test
