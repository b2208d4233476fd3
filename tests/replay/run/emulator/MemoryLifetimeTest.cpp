// Memory that ends while something may still use it, though the schedule lets the use come first.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

/// Empty for correct code. %p1 holds in the first warp of a block, and %p2 in its first thread.
std::string faultOf(const std::string &body, const LaunchShape &shape) {
  const std::string ptx = kernelAround(
      "mov.u32 %r2, %tid.x; setp.lt.u32 %p1, %r2, 32; setp.eq.u32 %p2, %r2, 0;" + body,
      ".shared .align 128 .b32 words[64]; .shared .align 8 .b64 gate; .shared .b32 base;",
      {"sm_100a", "8.6"});
  const Array words = ints(std::vector<int32_t>(128));
  const Outcome outcome = runJob(kernelJob(ptx, shape, words, words), *makeCpuDevice());
  return outcome.error ? outcome.error->message : "";
}

TEST(MemoryLifetime, ABlockMustOutlastItsVisitors) {
  const std::string meet = "barrier.cluster.arrive; barrier.cluster.wait;";
  // The second block is the last to go on, since it has the longer way.
  const std::string visit = meet + R"(mov.u32 %r3, %cluster_ctarank; setp.eq.u32 %p3, %r3, 0;
      mapa.shared::cluster.u32 %r4, words, 1; @%p3 st.shared::cluster.u32 [%r4], 1;
      mul.lo.u32 %r3, %r3, 5000; idle: sub.s32 %r3, %r3, 1; setp.gt.s32 %p0, %r3, 0; @%p0 bra idle;)";
  const LaunchShape pair{2, 32, 0, "kernel", 2};
  EXPECT_EQ(faultOf(visit + meet, pair), "");
  EXPECT_THAT(
      faultOf(visit + "mapa.shared::cluster.u32 %r4, words, 0; ld.shared::cluster.u32 %r5, [%r4];",
              pair),
      HasSubstr("block 0 has exited"));
  EXPECT_THAT(faultOf(visit, pair),
              AllOf(HasSubstr("block (1, 0, 0)"), HasSubstr("may exit too soon"),
                    HasSubstr("st.shared::cluster")));
}

TEST(MemoryLifetime, TensorMemoryMustOutlastItsUsers) {
  const auto with = [](const std::string &use) {
    return faultOf(R"(@%p1 tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [base], 32;
        mov.u32 %r3, words; mad.lo.u32 %r4, %r2, 4, %r3; st.shared.u32 [%r4], 0; fence.proxy.async;
        bfe.u32 %r3, %r3, 4, 14; cvt.u64.u32 %d1, %r3; @%p2 mbarrier.init.shared.b64 [gate], 1;
        bar.sync 0; ld.shared.u32 %r5, [base];)" +
                       use + "@!%p1 tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r5, 32;",
                   {1, 64});
  };
  const std::string product =
      R"(@%p2 tcgen05.mma.cta_group::1.kind::f16 [%r5], %d1, %d1, 0x04020010, 0;
      @%p2 tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [gate];)";
  EXPECT_EQ(
      with(product + "again: mbarrier.try_wait.parity.shared.b64 %p0, [gate], 0; @!%p0 bra again;"),
      "");
  EXPECT_THAT(with(product + "bar.sync 0;"),
              AllOf(HasSubstr("freed while in use"), HasSubstr("tcgen05.mma")));
  const std::string load = "@%p1 tcgen05.ld.sync.aligned.32x32b.x1.b32 {%r6}, [%r5];";
  EXPECT_EQ(with(load + "bar.sync 0;"), "");
  EXPECT_THAT(with(load), AllOf(HasSubstr("freed while in use"), HasSubstr("tcgen05.ld")));
}

} // namespace
} // namespace irscope::test
