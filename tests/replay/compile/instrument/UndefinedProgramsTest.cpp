#include "tests/replay/compile/instrument/InstrumentedJob.h"
#include "tests/support/Process.h"

#include <set>

namespace irscope::test {
namespace {

using testing::Field;

std::string compiled(std::string_view program, const std::string &level) {
  const Finished finished =
      runProgram({"clang-22", level, "-S", "-emit-llvm", "-xc", "-", "-o", "-"}, program);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

TEST(UndefinedPrograms, PaddingIsUnwritten) {
  const std::string program = R"(struct S { char c; int i; };
    void f(struct S *out, int *in) { struct S s; s.c = in[0]; s.i = in[1]; *out = s; })";
  const std::map<int, std::string> arguments{{0, "8xi8=0"}, {1, "2xi32"}};
  const Outcome source =
      outcomeOf(instrumentedJob(compiled(program, "-O0"), Instrumentation::Source, arguments));
  EXPECT_EQ(summaryOf(source), "undef 00ffffff00000000");
  EXPECT_THAT(source.undefined, ElementsAre(AllOf(Field(&UndefinedOutput::name, "arg0"),
                                                  Field(&UndefinedOutput::cause,
                                                        "memory that nothing has written"))));
  EXPECT_EQ(summaryOf(outcomeOf(
                instrumentedJob(compiled(program, "-O2"), Instrumentation::Target, arguments))),
            "defined");
}

TEST(UndefinedPrograms, SignedOverflowNamesTheSum) {
  const std::string stage = compiled(
      "static int next(int x) { return x + 1; }\nint f(int x) { return next(x) > x; }", "-O0");
  Job job = instrumentedJob(stage, Instrumentation::Source, {{0, "2147483647"}});
  EXPECT_THAT(outcomeOf(job).undefined,
              ElementsAre(Field(
                  &UndefinedOutput::cause,
                  testing::StartsWith("poison from `%4 = add nsw i32 %3, 1` in @next (at line "))));
  job.arguments[0].setBits(0, 5);
  EXPECT_EQ(summaryOf(outcomeOf(job)), "1");
}

TEST(UndefinedPrograms, GlobalsAreOutputs) {
  const std::string stage = compiled("int total[2]; void f(int x) { total[1] = x << x; }", "-O2");
  const Outcome outcome = outcomeOf(instrumentedJob(stage, Instrumentation::Source, {{0, "32"}}));
  EXPECT_EQ(summaryOf(outcome), "poison 00000000ffffffff");
  EXPECT_THAT(outcome.undefined, ElementsAre(Field(&UndefinedOutput::name, "global.total")));
}

TEST(UndefinedPrograms, SortingMovesPadding) {
  const std::string stage = compiled(R"(#include <stdlib.h>
    struct S { char key; short value; };
    static int order(const void *a, const void *b) { return *(char *)a - *(char *)b; }
    void f(struct S *out) {
      struct S s[2];
      s[0].key = 2, s[0].value = 0, s[1].key = 1;
      qsort(s, 2, sizeof *s, order);
      out[0] = s[0], out[1] = s[1];
    })",
                                     "-O0");
  EXPECT_EQ(summaryOf(outcomeOf(instrumentedJob(stage, Instrumentation::Source, {{0, "8xi8=0"}}))),
            "undef 00ffffff00ff0000");
}

/// The results of `float @f(float %x)` under several seeds.
std::set<std::string> jittered(std::string_view body, const std::string &x, uint64_t seeds = 32) {
  Job job = instrumentedJob(fmt::format("define float @f(float %x) {{\n{}\nret float %r\n}}", body),
                            Instrumentation::Jitter, {{0, x}});
  std::set<std::string> results;
  for (; job.control.jitterSeed < seeds; ++job.control.jitterSeed)
    results.insert(summaryOf(outcomeOf(job)));
  return results;
}

TEST(Jitter, MovesWhatFlagsLeaveOpen) {
  const char *sum = "%r = fadd reassoc float %x, 12582912.0";
  EXPECT_THAT(jittered(sum, "1"), ElementsAre("12582912", "12582913", "12582914"));
  EXPECT_THAT(jittered(sum, "1", 1), ElementsAre("12582913"));
  EXPECT_THAT(jittered("%r = fadd nnan float %x, 12582912.0", "1"), ElementsAre("12582913"));
  EXPECT_THAT(jittered("%r = fmul contract float %x, 0.0", "1"), ElementsAre("0"));
  EXPECT_THAT(jittered("%r = fmul nsz float %x, 0.0", "1"), ElementsAre("-0", "0"));
  EXPECT_THAT(jittered("%r = fdiv arcp float %x, 0.0", "1"), ElementsAre("inf"));
}

TEST(Jitter, FusesOrNot) {
  // 4097 * 4097 is odd, and so needs 25 bits.
  EXPECT_THAT(
      jittered("%r = call float @llvm.fmuladd(float %x, float %x, float -16785408.0)", "4097"),
      AllOf(Contains("0"), Contains("1")));
}

TEST(FastMath, IsNotExploitedByTheBackEnd) {
  const std::string stage = R"(define float @f(float %x) "no-signed-zeros-fp-math"="true" {
    %sum = fadd fast float %x, 12582912.0
    %r = fadd fast float %sum, -12582912.0
    ret float %r
  })";
  EXPECT_EQ(summaryOf(outcomeOf(instrumentedJob(stage, Instrumentation::None, {{0, "1.25"}}))),
            "1");
}

} // namespace
} // namespace irscope::test
