// How libraries pass a tile to `wgmma` and take it back, with less than a barrier and a fence.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

constexpr std::string_view product = R"(wgmma.fence.sync.aligned;
    wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r6, %r7, %r8, %r9}, %d1, %d1, 0, 1, 1, 0, 0;
    wgmma.commit_group.sync.aligned;)";
constexpr std::string_view wait = "wgmma.wait_group.sync.aligned 0;";

/// Empty for correct code. A warpgroup runs it, with its own word of `tile` at %r3.
template <typename... Parts> std::string faultOf(const Parts &...parts) {
  std::string body = R"(setp.eq.u32 %p1, %t, 0; mov.u32 %r2, tile; mad.lo.u32 %r3, %t, 4, %r2;
      bfe.u32 %r2, %r2, 4, 14; cvt.u64.u32 %d1, %r2; st.shared.u32 [%r3], -1;
      @%p1 mbarrier.init.shared.b64 [full], 128; fence.proxy.async; bar.sync 0;)";
  ((body += parts), ...);
  const Array words = ints(std::vector<int32_t>(128));
  const std::string ptx = kernelAround(
      body, ".shared .align 128 .b32 tile[128]; .shared .align 8 .b64 full;", {"sm_90a", "8.0"});
  const Outcome outcome = runJob(kernelJob(ptx, {1, 128}, words, words), *makeCpuDevice());
  return outcome.error ? outcome.error->message : "";
}

TEST(ProductHandover, AWaitOrdersWhatTheWarpgroupDidBeforeItsProducts) {
  const std::string_view read = "ld.shared.u32 %r5, [%r3];";
  const std::string_view overwrite = "@%p1 st.shared.u32 [tile+508], 1;";
  EXPECT_EQ(faultOf(read, product, wait, overwrite), "");
  EXPECT_THAT(faultOf(product, read, wait, overwrite), HasSubstr("shared-memory race"));
}

TEST(ProductHandover, CopiesThatReportToAnMbarrierNeedNoProxyFence) {
  const std::string_view copy = "cp.async.ca.shared.global [%r3], [%mine], 4;";
  const std::string_view arrive = R"(mbarrier.arrive.shared.b64 _, [full];
      again: mbarrier.try_wait.parity.shared.b64 %p0, [full], 0; @!%p0 bra again;)";
  EXPECT_EQ(faultOf(copy, "cp.async.mbarrier.arrive.shared.b64 [full];", arrive, product, wait),
            "");
  EXPECT_THAT(faultOf(copy, "cp.async.wait_all;", arrive, product, wait),
              HasSubstr("missing proxy fence"));
}

} // namespace
} // namespace irscope::test
