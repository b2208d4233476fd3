// What irscope says where the fault is the user's: in the program, or in the command.

#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using namespace testing;

nlohmann::json bisectC(std::string_view program, const std::string &aliasing) {
  const ScratchFolder folder;
  return nlohmann::json::parse(
      runIrscope({"bisect", "--json", "--", "clang-22", "-O2", aliasing, "-S", "-emit-llvm",
                  folder.write("a.c", program), "-o", "/dev/null"})
          .out);
}

TEST(Mistakes, BreakingStrictAliasingBlamesNoPass) {
  constexpr std::string_view program = R"(
    static int pun(int *i, float *f) { *i = 1; *f = 0; return *i; }
    int (*volatile call)(int *, float *) = pun;
    int main(void) { int x; return call(&x, (float *)&x); })";
  const nlohmann::json strict = bisectC(program, "-fstrict-aliasing");
  EXPECT_EQ(strict.at("outcome"), "inconclusive");
  EXPECT_THAT(strict.at("summary").get<std::string>(),
              HasSubstr("breaks strict aliasing: it reads as `int`"));
  EXPECT_EQ(bisectC(program, "-fno-strict-aliasing").at("outcome"), "agree");
}

TEST(Mistakes, WhatCAllowsWithTypesLeavesTheCulprit) {
  // LLVM 22.1 loses the sign of the zero.
  const nlohmann::json report = bisectC(R"(
    float rectify(_Float16 signal, int *kept) {
      union { float f; int i; } both = {1};
      int bits = both.i;
      float copy = 2;
      __builtin_memcpy(&copy, &bits, 4);
      *(unsigned *)kept = copy;
      *kept += *(char *)&bits;
      float wide = signal;
      return signal < 0 ? 0 : wide;
    })",
                                        "-fstrict-aliasing");
  EXPECT_THAT(report.at("summary").get<std::string>(), HasSubstr("InstCombinePass"));
}

TEST(Mistakes, ANegativeStrideIsDefined) {
  const Finished run =
      runIrscope({"replay", "-", "1", "--check-undefined", "--arg=0=4xf32=1,2,3,4"}, R"(
    func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %back = tensor.extract_slice %x[3] [4] [-1] : tensor<4xf32> to tensor<4xf32>
      %twice = arith.addf %back, %back : tensor<4xf32>
      return %twice : tensor<4xf32>
    })");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr("[8, 6, 4, 2]"));
}

TEST(Mistakes, AnArrayOfNumPysDefaultTypeGetsAWarning) {
  const auto warningsWith = [](const std::string &array) {
    return runIrscope({"replay", "-", "1", "--arg=0=" + array},
                      "define i32 @f(ptr %p) {\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n")
        .err;
  };
  EXPECT_THAT(warningsWith("4xi64"),
              HasSubstr("given i64 elements, but the code mostly uses it as i32"));
  EXPECT_THAT(warningsWith("4xi32"), Not(HasSubstr("is given")));
}

TEST(Mistakes, InTheCommandAreNamed) {
  const std::string log = sourcePath("sample_dumps/tiling-bug.log");
  EXPECT_THAT(runIrscope({"bisect", "clang-22", "-O2", "-c", "a.c"}).err,
              HasSubstr("goes after `--`"));
  EXPECT_THAT(runIrscope({"bisec", log}).err, HasSubstr("there is no command bisec"));
  EXPECT_THAT(runIrscope({"bisect", log, "--arg=0=x.npy"}).err, HasSubstr("0=@x.npy"));
  EXPECT_THAT(runIrscope({"bisect", "--", "mlir-opt-22", "--canonicalise", log}).out,
              AllOf(HasSubstr("The command ran no pass"), HasSubstr("next: check the command")));
}

} // namespace
} // namespace irscope::test
