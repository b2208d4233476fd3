#include "tests/replay/driver/Direct.h"

#include <cmath>

namespace irscope::test {
namespace {

/// Needs no CUDA Toolkit. out[i] = in[i] * scale + offset, for i below count.
constexpr std::string_view scaling = R"(
  struct Scale { char unused; double scale; const float *in; short offset; };
  extern __attribute__((shared)) float staged[];
  extern "C" __attribute__((global)) void scale(long count, Scale s, float *out) {
    const int t = __nvvm_read_ptx_sreg_tid_x();
    const long i = __nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + t;
    if (i < count) {
      staged[t] = s.in[i];
      out[i] = staged[t] * s.scale + s.offset;
    }
  })";

std::string cuda(std::string_view source, const std::string &level, const std::string &form) {
  return outputOf({"clang++-22", "-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib",
                   "--cuda-gpu-arch=sm_80", "--cuda-feature=+ptx80", "-w", "-S", level, form, "-o-",
                   "-"},
                  source);
}

std::string hostCode(std::string_view source, const std::string &option) {
  return outputOf({"clang++-22", "-xc++", "-S", "-emit-llvm", "-O1", option, "-o-", "-"}, source);
}

void expectScaled(const Ran &ran, int in, int out) {
  Values expected(12, 9);
  for (int i = 0; i < 10; ++i)
    expected[i] = ran.input(in)[i] * 2.5 - 3;
  EXPECT_THAT(ran.argument(out), isNear(expected));
}

TEST(LlvmIr, TakesAStructureAsItsMembersAtEveryLevel) {
  for (const char *level : {"-O0", "-O3"}) {
    const Ran ran =
        must(run({cuda(scaling, level, "-emit-llvm"),
                  {{0, "10"}, {1, "0"}, {2, "2.5"}, {3, "10xf32"}, {4, "-3"}, {5, "12xf32=9"}},
                  launchOf("3", "4", "16")}));
    expectScaled(ran, 3, 5);
    EXPECT_EQ(ran.bundle.signature.arguments[3].role, "byte 16 of parameter 1");
    EXPECT_EQ(ran.outcome.launches.at(0).dynamicSharedBytes, 16);
  }
}

TEST(LlvmIr, RunsAStageWhoseParametersTheBackEndHasLowered) {
  // Read at fixed places, copied to the stack, and passed on by address.
  for (const char *form :
       {"Row row, int *out) { *out = row.at[1];",
        "Row row, int *out) { row.at[*out] = 0; *out = row.at[*out + 1];",
        "__attribute__((grid_constant)) const Row row, int *out) { *out = second(row);"}) {
    const std::string first = cuda(fmt::format(R"(
      struct Row {{ int at[2]; }};
      __attribute__((device, noinline)) int second(const Row &row) {{ return row.at[1]; }}
      __attribute__((global)) void pick({} }})",
                                               form),
                                   "-O2", "-emit-llvm");
    const std::string lowered =
        outputOf({"opt-22", "-S", "-mcpu=sm_80", "-passes=nvptx-lower-args"}, first);
    ASSERT_THAT(lowered, HasSubstr("addrspace.wrap"));
    EXPECT_THAT(must(run({lowered, {{0, "5"}, {1, "7"}, {2, "1xi32=0"}}, {}, first})).argument(2),
                ElementsAre(7))
        << form;
  }
}

TEST(Ptx, FindsTheTypesOfParametersFromTheirUses) {
  for (const char *level : {"-O1", "-O3"})
    expectScaled(must(run({cuda(scaling, level, "-w"),
                           {{0, "10"}, {1, "2.5"}, {2, "10xf32"}, {3, "-3"}, {4, "12xf32=9"}},
                           launchOf("3", "4", "16")})),
                 2, 4);
}

TEST(Ptx, TellsAnOffsetFromAnAddressWithoutMarks) {
  const std::string ptx = R"(.version 7.0
    .target sm_70
    .address_size 64
    .visible .entry put(.param .u64 offset, .param .u64 to, .param .u32 value, .param .u64 spare) {
      .reg .b64 %rd<5>; .reg .b32 %r1;
      ld.param.u64 %rd1, [offset]; ld.param.u64 %rd2, [to]; ld.param.u32 %r1, [value];
      cvta.to.global.u64 %rd3, %rd2; add.s64 %rd4, %rd1, %rd3;
      st.global.u8 [%rd4], %r1; ret;
    })";
  EXPECT_THAT(must(run({ptx, {{0, "2"}, {1, "3xi8=0"}, {2, "7"}}})).argument(1),
              ElementsAre(0, 0, 7));
  EXPECT_THAT(mustFail(run({ptx})),
              failsAs(ErrorKind::BadInput, "--arg 0=1 --arg 1=1024xi8 --arg 2=1"));
}

TEST(BareKernels, AskForEachSizeThatMatters) {
  const std::string stage = cuda(scaling, "-O2", "-emit-llvm");
  EXPECT_THAT(mustFail(run({stage})),
              failsAs(ErrorKind::BadInput, "give --grid X,Y,Z --block X,Y,Z --shared-bytes N"));
  EXPECT_THAT(mustFail(run({stage, {}, launchOf("1", "1", "4")})),
              failsAs(ErrorKind::BadInput, "--arg 5=1024xf32"));
}

TEST(BareKernels, TakeAStatedBlockAndZeroTheirUnreadLastParameters) {
  const auto kernel = [](std::string_view more) {
    return fmt::format(R"(
      define ptx_kernel void @ids(ptr addrspace(1) %out{}) "nvvm.reqntid"="3" {{
        %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
        store i32 %id, ptr addrspace(1) %at
        ret void
      }})",
                       more);
  };
  const std::string longer = kernel(", ptr addrspace(1) %scratch");
  for (const std::string &earliest : {kernel(""), longer})
    EXPECT_THAT(must(run({longer, {{0, "3xi32=9"}}, {}, earliest})).argument(0),
                ElementsAre(0, 1, 2));
  EXPECT_THAT(mustFail(run({longer, {}, launchOf("", "4")})),
              failsAs(ErrorKind::BadInput, "compiled for 3,1,1"));
  EXPECT_THAT(mustFail(run({kernel(""), {}, {}, longer})),
              failsAs(ErrorKind::Unsupported, "have changed"));
}

TEST(LlvmIr, RunsCodeForACpuAsHostCode) {
  constexpr std::string_view source = R"(
    extern "C" double cos(double);
    struct Counter { int &count; ~Counter() { ++count; } };
    __attribute__((noinline)) static double term(signed char k) { return cos(k); }
    extern "C" double sum(int *count, signed char from) {
      Counter counter{*count};
      double terms[5], total = 0;
      for (int i = 0; i < 5; ++i) terms[i] = term(from + i);
      for (double each : terms) total += each;
      return total;
    })";
  for (const char *option : {"-O0", "-O3", "--target=aarch64-linux-gnu", "-fstack-protector-all"}) {
    const Ran ran = must(run({hostCode(source, option), {{0, "1xi32=4"}, {1, "-2"}}}));
    EXPECT_THAT(ran.result(0), isNear({1 + 2 * std::cos(1) + 2 * std::cos(2)})) << option;
    EXPECT_THAT(ran.argument(0), ElementsAre(5));
  }
}

TEST(LlvmIr, RunsMainWithAnEmptyCommandLine) {
  const Ran ran = must(run({hostCode(R"(
    extern "C" int printf(const char *, ...);
    int twice(int x) { return 2 * x; }
    int main(int count, char **) { printf("%d %.1f %s\n", twice(count + 4), 1.5, "up"); return 3; })",
                                     "-O2")}));
  EXPECT_EQ(ran.outcome.printed, "8 1.5 up\n");
  EXPECT_THAT(ran.result(0), ElementsAre(3));
}

TEST(Refusals, SayWhyAStageCannotRun) {
  const std::pair<std::string, const char *> cases[] = {
      {outputOf({"llc-22", "-stop-after=finalize-isel"}, "define void @f() { ret void }"),
       "Machine IR"},
      {"# Machine code for function f: IsSSA\nbb.0:\n  RET 0\n", "Machine IR"},
      {"define amdgpu_kernel void @f() { ret void }", "an AMD GPU"},
      {"target triple = \"spirv64\"\ndefine void @f() { ret void }", "SPIR-V"},
      {"spirv.module Logical GLSL450 {\n}", "SPIR-V"},
      {hostCode("int f() { return 1; }", "--target=i686-linux-gnu"), "64-bit pointers"},
      {hostCode("void f() { asm volatile(\"nop\"); }", "-O1"), "inline assembly"},
      {"define i32 @f() {\n  ret i64 0\n}", "at `ret i64 0`"},
      {"executor.func private @_trtrt_enqueue(...)", "TensorRT engine"}};
  for (const auto &[stage, reason] : cases)
    EXPECT_THAT(mustFail(run({stage})), failsAs(ErrorKind::Unsupported, reason));
}

} // namespace
} // namespace irscope::test
