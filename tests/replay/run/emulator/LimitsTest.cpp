// Bounds, alignment, CUDA's launch limits, and what the emulator refuses.

#include "tests/replay/run/emulator/RunBody.h"
#include "tests/support/Expect.h"

namespace irscope::test {
namespace {

TEST(Bounds, AFaultNamesKernelBlockThreadAndInstruction) {
  EXPECT_THAT(failureOf(jobAround("ld.global.u32 %r2, [%mine+8];", {3, 40})),
              AllOf(HasSubstr("kernel `kernel`, block (2, 0, 0), thread (38, 0, 0)"),
                    HasSubstr("element 120 of argument 0, which has 120 i32 elements"),
                    HasSubstr("`ld.global.u32 %r2, [%mine+8]` (PTX line 18")));
}

TEST(Bounds, EverySpaceIsCheckedAtBothEnds) {
  const char *declarations = ".shared .align 16 .b8 tile[24]; .const .u32 table[2] = {1, 2};";
  const std::pair<const char *, const char *> rows[] = {
      {"st.global.u32 [%result+-4], 1;",
       "out of bounds, at element -1 of argument 1, which has 32"},
      {"st.u8 [%out+128], 1;", "out of bounds, at element 32 of argument 1"},
      {"atom.add.u32 %r2, [%out+128], 1;", "out of bounds, at element 32 of argument 1"},
      {"ld.global.u32 %r2, [%mine+2];", "misaligned read of 4 bytes"},
      {"st.global.v2.u32 [%result], {%t, %t};", "misaligned write of 8 bytes"},
      {"mov.u64 %d0, 0; ld.u32 %r2, [%d0];", "null"},
      {"st.shared.u32 [tile+24], 1;", "offset 24 of the 24 bytes of shared"},
      {"ld.shared.v4.u32 {%r2, %r3, %r4, %r5}, [tile+16];", "out-of-bounds read of 16 bytes"},
      {"cvta.shared.u64 %d0, tile; st.u32 [%d0+-4], 1;", "offset -4 of the 24 bytes of shared"},
      {".local .u32 own[2]; st.local.u32 [own+8], 1;", "offset 8 of the 8 bytes of local"},
      {"ld.const.u32 %r2, [table+8];", "offset 8 of the 8 bytes of const"},
      {"cvta.const.u64 %d0, table; st.u32 [%d0], 1;", "read-only"},
      {"ld.param.u64 %d0, [out+8];", "offset 16 of the 16 bytes of param"},
      {"cvta.shared.u64 %d0, tile; ld.global.u32 %r2, [%d0];", "near no allocation"},
  };
  for (const auto &[body, message] : rows)
    EXPECT_THAT(failureOf(jobAround(body, {1, 32}, declarations)), HasSubstr(message)) << body;
}

TEST(Bounds, ALaneThatIsSwitchedOffAccessesNothing) {
  EXPECT_THAT(outputOf(jobAround(R"(setp.lt.u32 %p0, %t, 3;
                                    mov.u32 %r2, 9;
                                    @%p0 ld.global.u32 %r2, [%mine+4];
                                    st.global.u32 [%result], %r2;)",
                                 {1, 4})),
              ElementsAre(1, 2, 3, 9));
}

TEST(Bounds, DynamicSharedMemoryHasTheSizeOfTheLaunch) {
  const char *declaration = ".extern .shared .align 16 .b8 pool[];";
  const char *body = "st.shared.u32 [pool+60], 7; ld.shared.u32 %r2, [pool+60];"
                     "st.u32 [%result], %r2;";
  EXPECT_THAT(outputOf(jobAround(body, {1, 1, 64}, declaration)), ElementsAre(7));
  EXPECT_THAT(failureOf(jobAround(body, {1, 1, 60}, declaration)),
              HasSubstr("60 bytes of dynamic"));
}

TEST(Bounds, EndlessRecursionOverflowsTheStack) {
  EXPECT_THAT(failureOf(jobAround("call again;", {}, ".func again() { call again; }")),
              HasSubstr("stack overflow"));
}

std::string objectionTo(LaunchRequest request, std::string_view kernel = ".entry k() { ret; }") {
  const auto device = makeCpuDevice();
  request.module = must(device->load(fmt::format(".version 8.0 .target sm_80 {}", kernel)));
  request.kernel = "k";
  const Result<LaunchReport> report = device->launch(request);
  EXPECT_TRUE(report || report.error().kind == ErrorKind::Fault);
  return report ? "" : report.error().message;
}

TEST(LaunchLimits, AreThoseOfCuda) {
  EXPECT_EQ(objectionTo({.grid = {1, 65535, 1}, .block = {1, 1, 64}}), "");
  EXPECT_EQ(objectionTo({.block = {32, 32, 1}, .dynamicSharedBytes = 227 << 10}), "");
  for (const Dim3 &grid : {Dim3{0, 1, 1}, {1, 65536, 1}, {1, 1, 65536}, {0x80000000, 1, 1}})
    EXPECT_THAT(objectionTo({.grid = grid}), HasSubstr("the grid"));
  for (const Dim3 &block : {Dim3{1, 0, 1}, {1025, 1, 1}, {1, 1, 65}, {32, 32, 2}})
    EXPECT_THAT(objectionTo({.block = block}), HasSubstr("the block"));
  EXPECT_THAT(objectionTo({.dynamicSharedBytes = (227 << 10) + 1}), HasSubstr("shared memory"));
  EXPECT_THAT(objectionTo({}, ".entry k() { .shared .b8 big[49153]; ret; }"),
              HasSubstr("static shared memory"));
}

TEST(LaunchLimits, IncludeThoseOfTheKernel) {
  EXPECT_THAT(objectionTo({.block = {64, 1, 1}}, ".entry k() .reqntid 128 { ret; }"),
              HasSubstr(".reqntid requires (128, 1, 1)"));
  EXPECT_THAT(objectionTo({.block = {8, 9, 1}}, ".entry k() .maxntid 64, 1, 1 { ret; }"),
              HasSubstr(".maxntid allows 64"));
  EXPECT_THAT(objectionTo({}, ".entry k(.param .u32 n) { ret; }"), HasSubstr("takes 1 parameters"));
  EXPECT_THAT(
      objectionTo({.parameters = {std::vector<std::byte>(8)}}, ".entry k(.param .u32 n) { ret; }"),
      HasSubstr("has 4 bytes but was given 8"));
}

TEST(Refusals, NameWhatIsLackingBeforeAnythingRuns) {
  const std::pair<const char *, const char *> rows[] = {
      {"suq.width.b32 %r2, [%d0];", "lacks the instruction `suq.width.b32`"},
      {"add.strange.u32 %r2, 1, 2;", "lacks the instruction `add.strange.u32`"},
      {"call elsewhere;", "the external function `elsewhere` is not available"},
      {"mov.u32 %r2, %pm0;", "`%pm0` is neither declared"},
      {"add.u32 %r2, 1;", "expected 3 operands"},
      {"bra nowhere;", "the label `nowhere` is not defined"},
  };
  for (const auto &[statement, message] : rows) {
    const Job job = jobAround(fmt::format("trap; {}", statement), {}, ".extern .func elsewhere();");
    EXPECT_THAT(failureOf(job, ErrorKind::Unsupported), HasSubstr(message));
  }
}

} // namespace
} // namespace irscope::test
