#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

constexpr const char *tile = ".shared .align 32 .b8 tile[64];";
const std::string eight = "{%r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9}";

TEST(WideAccess, IsCheckedAsAWhole) {
  const std::pair<std::string, const char *> rows[] = {
      {"ld.v8.b32 " + eight + ", [%in+16];", "misaligned read of 32 bytes at element 4 "},
      {"st.v4.b64 [%in+8], {_, %d0, _, _};", "misaligned write of 32 bytes at element 2 "},
      {"ld.v8.b32 " + eight + ", [%in+128];", "out of bounds"},
      {"st.v8.b32 [tile], " + eight + ";", "must lie in global memory"},
      {"red.add.v4.f32 [%in+8], {%r2, %r2, %r2, %r2};",
       "misaligned write of 16 bytes at element 2 "},
      {"red.add.v2.f32 [tile], {%r2, %r2};", "must lie in global memory"},
      {".reg .b128 %q; ld.b128 %q, [%in+8];", "misaligned read of 16 bytes"},
      {".reg .b128 %q; atom.exch.b128 %q, [%in+8], %q;", "misaligned write of 16 bytes"},
      {"st.bulk.shared::cta [tile], 12, 0;", "12 is not a multiple of 8"},
      {"st.bulk.shared::cta [tile], 72, 0;", "offset 64 of the 64 bytes of shared"},
      {"st.bulk [%in], 8, 0;", "must lie in shared memory"},
      {"discard.L2 [%in+64], 128;", "misaligned write of 128 bytes"},
  };
  for (const auto &[body, message] : rows)
    EXPECT_THAT(failureOf(jobAround(body, {1, 32}, tile)), HasSubstr(message));
}

TEST(WideAccess, ASinkMayLieOutOfBounds) {
  EXPECT_THAT(outputOf(jobAround("ld.v8.b32 {%r2, %r3, _, _, _, _, _, _}, [%in];"
                                 "st.v8.b32 [%out], {%r3, %r2, _, _, _, _, _, _};",
                                 {1, 2})),
              ElementsAre(1, 0));
}

TEST(WideAccess, WhatIsDiscardedReadsAsPoison) {
  EXPECT_THAT(outputOf(jobAround("discard.L2 [%out], 128;", {1, 32})), testing::Each(-1));
}

TEST(WideAccess, WhatPtxDoesNotDefineIsUnsupported) {
  const std::pair<std::string, const char *> rows[] = {
      {"cvt.rs.satfinite.e4m3x4.f32 %r2, {%r3, %r3, %r3, %r3}, %r4;", "share their random bits"},
      {"ld.v8.b64 {%d0, %d1, %d2, %d3, %d4, %d5, %d6, %d7}, [%in];", "256 bits at most"},
      {"setmaxnreg.inc.sync.aligned.u32 100;", "a multiple of 8"},
      {"st.bulk [tile], 8, 1;", "must be 0"},
  };
  for (const auto &[body, message] : rows)
    EXPECT_THAT(failureOf(jobAround(body, {}, tile), ErrorKind::Unsupported), HasSubstr(message));
}

/// Each thread adds one to both halves of the 128 bits at `place`, as LLVM expands such an atomic.
std::string countAt(std::string_view place) {
  return fmt::format(R"(.reg .b128 %q<3>; ld.v2.b64 {{%d0, %d1}}, {0};
      again: mov.b128 %q0, {{%d0, %d1}}; add.u64 %d2, %d0, 1; add.u64 %d3, %d1, 1;
      mov.b128 %q1, {{%d2, %d3}}; atom.cas.b128 %q2, {0}, %q0, %q1; mov.b128 {{%d2, %d3}}, %q2;
      setp.ne.u64 %p0, %d0, %d2; setp.ne.or.u64 %p0, %d1, %d3, %p0;
      mov.b128 {{%d0, %d1}}, %q2; @%p0 bra again;)",
                     place);
}

TEST(WideAccess, ASwapOf128BitsIsAtomicAcrossBlocks) {
  const std::vector<double> out = outputOf(jobAround(countAt("[%out]"), {64, 32}));
  EXPECT_THAT(std::span(out).first(4), ElementsAre(2048, 0, 2048, 0));
}

TEST(WideAccess, TheLoadThatStartsALoopOfSwapsIsNoRace) {
  const std::string body = "st.bulk [tile], 16, 0; bar.sync 0;" + countAt("[tile]") +
                           "bar.sync 0; ld.b32 %r2, [tile+8]; st.b32 [%result], %r2;";
  EXPECT_THAT(outputOf(jobAround(body, {1, 64}, tile)), testing::Each(64));
}

TEST(WideAccess, UnwrittenBitsAreFollowed) {
  for (const char *body :
       {".reg .b128 %q<2>; mov.b128 %q0, {%in, %in}; atom.exch.b128 %q1, [tile], %q0;"
        "mov.b128 {_, _, _, %r2}, %q1;",
        "st.b64 [tile], 0; bar.sync 0;"
        "ldmatrix.sync.aligned.m8n16.x1.shared.b8x16.b6x16_p32 {%r2}, [tile];"})
    EXPECT_THAT(failureOf(jobAround(std::string(body) + "st.b32 [%result], %r2;", {1, 32}, tile)),
                HasSubstr("unwritten shared memory"));
}

TEST(WideAccess, ThePaddingOfPackedLinesMayBeUnwritten) {
  EXPECT_THAT(outputOf(jobAround(R"(st.b64 [tile], 0x5555555555555555; bar.sync 0;
                     ldmatrix.sync.aligned.m8n16.x1.shared.b8x16.b4x16_p64 {%r2}, [tile];
                     st.b32 [%result], %r2;)",
                                 {1, 32}, tile)),
              testing::Each(0x05050505));
}

} // namespace
} // namespace irscope::test
