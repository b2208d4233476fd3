// What a deadlock says of warps that have different jobs.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

TEST(DeadlockMessage, NamesEachPlaceWhereWarpsWait) {
  const std::string ptx =
      kernelAround(R"(setp.eq.u32 %p1, %t, 0;
      @%p1 mbarrier.init.shared.b64 [full], 1; @%p1 mbarrier.init.shared.b64 [empty], 1; bar.sync 0;
      setp.lt.u32 %p1, %t, 32; @%p1 bra produce; setp.lt.u32 %p1, %t, 96; @%p1 bra consume;
      bar.sync 1, 64; ret;
      produce: mbarrier.try_wait.parity.shared.b64 %p0, [empty], 0; @!%p0 bra produce; ret;
      consume: mbarrier.try_wait.parity.shared.b64 %p0, [full], 0; @!%p0 bra consume;)",
                   ".shared .align 8 .b64 full; .shared .align 8 .b64 empty;", {"sm_90", "8.0"});
  const Array words = ints(std::vector<int32_t>(128));
  EXPECT_THAT(failureOf(kernelJob(ptx, {1, 128}, words, words)),
              AllOf(HasSubstr("[empty], 0`"), HasSubstr("thread (32, 0, 0) waits at `mbarrier"),
                    testing::Not(HasSubstr("thread (64, 0, 0)")),
                    HasSubstr("thread (96, 0, 0) waits at `bar.sync 1, 64`")));
}

} // namespace
} // namespace irscope::test
