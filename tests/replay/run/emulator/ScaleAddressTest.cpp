// Where a block-scaled `tcgen05.mma` finds its scales.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

TEST(ScaleAddress, OnlyTheDescriptorSelectsTheByte) {
  // 128 by 8 by 32 ones of e4m3. The scales' bytes are 1, 2, 4 and 8, of which A takes the second
  // and B the third.
  for (const uint32_t topBits : {0U, 0x40000000U, 0x80000000U}) {
    const std::string ptx = kernelAround(
        fmt::format(R"(setp.lt.u32 %p1, %t, 32; setp.eq.u32 %p2, %t, 0;
          @%p1 tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [base], 32;
          mov.u32 %r2, ones; mad.lo.u32 %r3, %t, 4, %r2; st.shared.u32 [%r3], 0x38383838;
          bfe.u32 %r2, %r2, 4, 14; cvt.u64.u32 %d1, %r2; fence.proxy.async;
          @%p2 mbarrier.init.shared.b64 [done], 1; bar.sync 0;
          ld.shared.u32 %r2, [base]; and.b32 %r3, %t, 96; mad.lo.u32 %r3, %r3, 0x10000, %r2;
          mov.b32 %r4, 0x8281807f; tcgen05.st.sync.aligned.32x32b.x4.b32 [%r3+16], {{%r4, %r4, %r4, %r4}};
          tcgen05.wait::st.sync.aligned; bar.sync 0; add.u32 %r5, %r2, {};
          @%p2 tcgen05.mma.cta_group::1.kind::mxf8f6f4.block_scale [%r2], %d1, %d1, 0x28820020, [%r5], [%r5], 0;
          @%p2 tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [done];
          again: mbarrier.try_wait.parity.shared.b64 %p0, [done], 0; @!%p0 bra again;
          tcgen05.ld.sync.aligned.32x32b.x1.b32 {{%r6}}, [%r3]; tcgen05.wait::ld.sync.aligned;
          cvt.rni.s32.f32 %r6, %r6; st.u32 [%result], %r6;
          bar.sync 0; @%p1 tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r2, 32;)",
                    topBits + 16),
        ".shared .align 128 .b8 ones[512]; .shared .align 8 .b64 done; .shared .b32 base;",
        {"sm_100a", "8.6"});
    const Array words = ints(std::vector<int32_t>(128));
    EXPECT_THAT(outputOf(kernelJob(ptx, {1, 128}, words, words)), testing::Each(32 * 2 * 4));
  }
}

} // namespace
} // namespace irscope::test
