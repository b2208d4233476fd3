// `clusterlaunchcontrol`, by which a cluster takes over the work of others.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

/// Ten blocks of one thread. Each adds 1, and ten times its own number, to the word of every tile
/// that it works on, and asks for up to `attempts` more tiles.
std::vector<double> workers(int attempts) {
  const std::string ptx = kernelAround(
      fmt::format(R"(.reg .b128 %answer; mbarrier.init.shared.b64 [ready], 1;
        mad.lo.u32 %r2, %t, 10, 1; mov.u32 %r3, %t; mov.u32 %r4, 0;
        work: mad.wide.u32 %d0, %r3, 4, %out; red.global.add.u32 [%d0], %r2;
        setp.eq.u32 %p0, %r4, {}; @%p0 ret;
        mbarrier.arrive.expect_tx.shared.b64 _, [ready], 16;
        clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [response], [ready];
        and.b32 %r5, %r4, 1; add.u32 %r4, %r4, 1;
        again: mbarrier.try_wait.parity.shared.b64 %p0, [ready], %r5; @!%p0 bra again;
        ld.shared.b128 %answer, [response];
        clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 %p0, %answer; @!%p0 ret;
        clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 %r3, %answer; bra work;)",
                  attempts),
      ".shared .align 16 .b8 response[16]; .shared .align 8 .b64 ready;", {"sm_100", "8.6"});
  const Array words = ints(std::vector<int32_t>(10));
  return outputOf(kernelJob(ptx, {10, 1}, words, words));
}

TEST(LaunchControl, ACancelledBlockNeverRuns) {
  EXPECT_THAT(workers(99), ElementsAre(1, 1, 1, 1, 1, 1, 1, 1, 81, 81));
}

TEST(LaunchControl, BlocksThatNoneCancelsStillRun) {
  EXPECT_THAT(workers(1), ElementsAre(1, 1, 21, 21, 41, 41, 61, 61, 81, 81));
  EXPECT_THAT(workers(0), ElementsAre(1, 11, 21, 31, 41, 51, 61, 71, 81, 91));
}

} // namespace
} // namespace irscope::test
