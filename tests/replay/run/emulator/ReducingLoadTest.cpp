// `tcgen05.ld.red`.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

/// The bits that a warp gets from two columns that hold these.
uint32_t reduced(std::string_view how, std::string_view first, std::string_view second) {
  const std::string ptx = kernelAround(
      fmt::format(R"(tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [base], 32;
        ld.shared.u32 %r2, [base]; mov.b32 %r3, {}; mov.b32 %r4, {};
        tcgen05.st.sync.aligned.32x32b.x2.b32 [%r2], {{%r3, %r4}}; tcgen05.wait::st.sync.aligned;
        tcgen05.ld.red.sync.aligned.32x32b.x2.{} {{%r5, %r6}}, %r7, [%r2];
        tcgen05.wait::ld.sync.aligned; st.u32 [%result], %r7;
        tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r2, 32;)",
                  first, second, how),
      ".shared .b32 base;", {"sm_103a", "8.8"});
  const Array words = ints(std::vector<int32_t>(32));
  return static_cast<int32_t>(outputOf(kernelJob(ptx, {1, 32}, words, words)).back());
}

TEST(ReducingLoad, FoldsByItsTypeAndModifiers) {
  EXPECT_EQ(reduced("max.s32", "-3", "2"), 2U);
  EXPECT_EQ(reduced("min.u32", "-3", "2"), 2U);
  EXPECT_EQ(reduced("min.f32", "0fc0000000", "0fc0400000"), std::bit_cast<uint32_t>(-3.0F));
  EXPECT_EQ(reduced("max.abs.f32", "0fc0400000", "0f40000000"), std::bit_cast<uint32_t>(3.0F));
  EXPECT_EQ(reduced("max.f32", "0f7fc00000", "0f40000000"), std::bit_cast<uint32_t>(2.0F));
  EXPECT_EQ(reduced("max.NaN.f32", "0f7fc00000", "0f40000000"), 0x7fffffffU);
}

} // namespace
} // namespace irscope::test
