// Similar programs under one pipeline, with nothing in the log to part them.

#include "tests/parser/Logs.h"
#include "tests/parser/TrueRuns.h"
#include "tests/support/Process.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

namespace irscope::test {
namespace {

/// Functions that differ only in what the passes below take out.
std::string randomProgram(std::mt19937 &random) {
  const std::array<std::string, 4> bodies{
      "%r = arith.muli %a, %a : i32",
      "%z = arith.constant 0 : i32\n%m = arith.muli %a, %a : i32\n%r = arith.addi %m, %z : i32",
      "%m = arith.muli %a, %a : i32\n%r = arith.muli %a, %a : i32", "%r = arith.subi %a, %a : i32"};
  std::string program;
  for (const char *name : {"f", "g", "private @h"})
    if (random() % 4 != 0)
      program += fmt::format("func.func {}{}(%a: i32) -> i32 {{\n{}\nreturn %r : i32\n}}\n",
                             name[1] == '\0' ? "@" : "", name, bodies[random() % bodies.size()]);
  return program;
}

std::string randomPipeline(std::mt19937 &random) {
  const std::array<std::string, 7> steps{"cse",
                                         "canonicalize",
                                         "symbol-dce",
                                         "inline",
                                         "func.func(cse)",
                                         "func.func(canonicalize)",
                                         "func.func(sccp,canonicalize)"};
  std::vector<std::string> passes(1 + random() % 4);
  for (std::string &pass : passes)
    pass = steps[random() % steps.size()];
  return fmt::format("--pass-pipeline=builtin.module({})", fmt::join(passes, ","));
}

class SplitInput : public testing::TestWithParam<std::string> {};

TEST_P(SplitInput, GivesNoWrongVerdict) {
  int known = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> parts(2 + random() % 3);
    std::ranges::generate(parts, [&] { return randomProgram(random); });
    std::vector<std::string> command{"mlir-opt-22",
                                     randomPipeline(random),
                                     "--split-input-file",
                                     "--mlir-disable-threading",
                                     "--mlir-print-ir-before-all",
                                     "--mlir-print-ir-after-all",
                                     GetParam()};
    const std::string both =
        runProgram(command, fmt::format("{}", fmt::join(parts, "// -----\n"))).err;
    std::vector<TrueRun> runs = trueRuns(both);
    for (const std::string phase : {"After", "Before"}) {
      std::string log;
      for (const std::string &dump : cutAtHeaders(both))
        log += dump.starts_with("// -----// IR Dump " + phase) ? dump : "";
      if (phase == "Before")
        std::ranges::sort(runs, {}, &TrueRun::start);
      if (log.empty())
        continue;
      const auto trace = traceOf(log);
      ASSERT_EQ(trace->stages().size(), runs.size());
      for (const Stage &stage : trace->stages()) {
        const TrueRun &run = runs[stage.index - 1];
        known += stage.verdict == Verdict::Unknown ? 0 : 1;
        EXPECT_TRUE(stage.verdict == Verdict::Unknown ||
                    (stage.verdict == Verdict::NoOp) == (run.before == run.after))
            << "seed " << seed << ' ' << command[1] << ' ' << phase << " stage " << stage.index
            << ": " << verdictsOf(*trace) << ' ' << compilationsOf(*trace);
      }
    }
  }
  EXPECT_GT(known, 300);
}

INSTANTIATE_TEST_SUITE_P(Scopes, SplitInput,
                         testing::Values("--verify-each", "--mlir-print-ir-module-scope"));

TEST(Restarts, APipelineThatCannotBeOneRunTwiceKeepsItsVerdicts) {
  for (const char *pipeline : {"cse,func.func(canonicalize),cse", "cse,canonicalize,cse",
                               "symbol-dce,cse,cse", "cse,cse,func.func(cse)"}) {
    const auto trace = traceOf(runMlirOpt("tests/parser/programs/functions.mlir", pipeline,
                                          {"--mlir-print-ir-after-all"}));
    EXPECT_THAT(verdictsOf(*trace), testing::MatchesRegex("u[cn]+")) << pipeline;
  }
}

TEST(Restarts, TwoRunsOfOptOnOneFunctionAreNotCompared) {
  const auto log = [](const char *code) {
    return runProgram({"opt-22", "-passes=instsimplify,dce", "-print-after-all", "-o", "/dev/null"},
                      fmt::format("define i32 @f(i32 %a) {{\n{}\n}}\n", code))
        .err;
  };
  // The second run's first pass gives just what the first run ended with.
  EXPECT_EQ(verdictsOf(*traceOf(log("ret i32 %a") + log("%b = add i32 %a, 0\nret i32 %b"))),
            "unuunu");
}

} // namespace
} // namespace irscope::test
