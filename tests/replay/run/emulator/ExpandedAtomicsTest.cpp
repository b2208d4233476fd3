// The statements are those that LLVM 22 gives for `atomicrmw`.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

/// Adds 1 to the byte at the generic address %d0.
constexpr std::string_view addToByte = R"(
  and.b64 %d1, %d0, -4; cvt.u32.u64 %r2, %d0; and.b32 %r2, %r2, 3; shl.b32 %r2, %r2, 3;
  shl.b32 %r3, 255, %r2; not.b32 %r4, %r3; shl.b32 %r5, 1, %r2;
  ld.b32 %r6, [%d1];
  again: add.s32 %r7, %r6, %r5; and.b32 %r7, %r7, %r3; and.b32 %r8, %r6, %r4; or.b32 %r8, %r8, %r7;
  atom.relaxed.sys.cas.b32 %r9, [%d1], %r6, %r8; setp.ne.b32 %p1, %r9, %r6; mov.b32 %r6, %r9;
  @%p1 bra again;)";

Job onFiveBytes(const std::string &body, const LaunchShape &shape = {}) {
  return kernelJob(kernelAround(body), shape, ints({0}),
                   arrayOf<int8_t>(ElementType::I8, {0, 0, 0, 0, 6}));
}

std::string sharedMaximum(std::string_view firstBarrier, std::string_view secondBarrier) {
  return fmt::format(R"(setp.eq.u32 %p0, %t, 0; @%p0 st.shared.u32 [best], 5; {}
                        ld.shared.b32 %r2, [best];
                        again: max.u32 %r3, %r2, %t; atom.shared.cas.b32 %r4, [best], %r2, %r3;
                        setp.ne.b32 %p1, %r4, %r2; mov.b32 %r2, %r4; @%p1 bra again; {}
                        ld.shared.b32 %r2, [best]; st.u32 [%result], %r2;)",
                     firstBarrier, secondBarrier);
}

TEST(ExpandedAtomics, TheLoadThatStartsALoopDoesNotRaceWithIt) {
  const char *best = ".shared .b32 best;";
  const char *barrier = "bar.sync 0;";
  EXPECT_THAT(outputOf(jobAround(sharedMaximum(barrier, barrier), {1, 96}, best)),
              testing::Each(95));
  EXPECT_THAT(failureOf(jobAround(sharedMaximum("", barrier), {1, 96}, best)), HasSubstr("race"));
  EXPECT_THAT(failureOf(jobAround(sharedMaximum(barrier, ""), {1, 96}, best)), HasSubstr("race"));
}

TEST(ExpandedAtomics, NorWhereUnoptimizedCodeSwapsInAFunction) {
  const char *declarations = R"(.shared .b32 best;
    .func (.param .b32 old) swap(.param .b32 expected, .param .b32 next) {
      .reg .b32 %r<3>; ld.param.b32 %r0, [expected]; ld.param.b32 %r1, [next];
      atom.shared.cas.b32 %r2, [best], %r0, %r1; st.param.b32 [old], %r2; })";
  const auto job = [&](std::string_view firstBarrier) {
    std::string body = sharedMaximum(firstBarrier, "bar.sync 0;");
    const std::string_view inlined = "atom.shared.cas.b32 %r4, [best], %r2, %r3";
    body.replace(body.find(inlined), inlined.size(), "call (%r4), swap, (%r2, %r3)");
    return jobAround(body, {1, 96}, declarations);
  };
  EXPECT_THAT(outputOf(job("bar.sync 0;")), testing::Each(95));
  EXPECT_THAT(failureOf(job("")), HasSubstr("race"));
}

TEST(ExpandedAtomics, TheWordOfALastByteMayEndOutOfBounds) {
  EXPECT_THAT(outputOf(onFiveBytes(fmt::format("add.u64 %d0, %out, 4; {}", addToByte), {4, 25})),
              ElementsAre(0, 0, 0, 0, 106));
  EXPECT_THAT(outputOf(onFiveBytes("atom.or.b32 %r2, [%out+4], 1; atom.and.b32 %r2, [%out+4], -3;"
                                   "st.u8 [%out], %r2;")),
              ElementsAre(7, 0, 0, 0, 5));
}

TEST(ExpandedAtomics, AByteOutOfBoundsIsStillAFault) {
  for (const std::string &body : std::vector<std::string>{
           fmt::format("add.u64 %d0, %out, 5; {}", addToByte),
           fmt::format("add.u64 %d0, %out, 8; {}", addToByte),
           "add.u64 %d0, %out, 6; and.b64 %d1, %d0, -4; atom.or.b32 %r2, [%d1], 0;",
           "atom.or.b32 %r2, [%out+4], 256;", "atom.and.b32 %r2, [%out+4], 255;",
           "atom.cas.b32 %r2, [%out+4], 0, 0x10000;", "atom.add.u32 %r2, [%out+4], 1;",
           "ld.b32 %r2, [%out+4];"})
    EXPECT_THAT(failureOf(onFiveBytes(body)), testing::ContainsRegex("out.of.bounds")) << body;
}

TEST(ExpandedAtomics, TheOtherBytesOfASharedWordAreNotTouched) {
  // Byte 1 is the last thread's own meanwhile, and the rest is unwritten or out of bounds.
  const std::string body = fmt::format(
      R"(setp.eq.u32 %p0, %t, 63; @%p0 st.shared.u8 [bytes], 0; bar.sync 0;
         cvta.shared.u64 %d0, bytes; {} @%p0 st.shared.u8 [bytes+1], 1; bar.sync 0;
         ld.shared.u16 %r2, [bytes]; st.u32 [%result], %r2;)",
      addToByte);
  for (const char *declaration :
       {".shared .align 4 .b8 bytes[2];", ".shared .align 4 .b8 bytes[4];"})
    EXPECT_THAT(outputOf(jobAround(body, {1, 64}, declaration)), testing::Each(256 + 64));
}

TEST(ExpandedAtomics, AnUnwrittenByteStaysUnwritten) {
  const std::string body = fmt::format(
      "cvta.shared.u64 %d0, bytes; {} ld.shared.u8 %r2, [bytes]; st.u32 [%result], %r2;",
      addToByte);
  EXPECT_THAT(failureOf(jobAround(body, {}, ".shared .align 4 .b8 bytes[1];")),
              HasSubstr("unwritten shared memory"));
}

} // namespace
} // namespace irscope::test
