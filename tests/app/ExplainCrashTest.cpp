// Crashes with no After dump, and IR that LLVM's verifier rejects.

#include "tests/app/Running.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

std::string logOfFailure(Words command, const Words &flags, std::string_view input = {}) {
  command.insert(command.end(), flags.begin(), flags.end());
  const Finished finished = runProgram(command, input);
  EXPECT_NE(finished.status, 0);
  return finished.err;
}

std::string hoistingLog(const Words &flags) {
  return logOfFailure({"mlir-opt-22", sourcePath("tests/app/programs/crash-in-first-pass.mlir"),
                       "--mlir-print-ir-after-all"},
                      flags);
}

std::string slpLog(const std::string &passes, const Words &flags) {
  return logOfFailure({"opt-22", "-passes=" + passes, "-slp-threshold=-99999", "-disable-output",
                       sourcePath("tests/app/programs/slp-breaks-dominance.ll")},
                      flags);
}

json explained(const std::string &log) {
  return reportOf({"explain", "-"}, log);
}

TEST(ExplainCrash, InTheFirstPassNamesItOnlyWhereTheLogDoes) {
  const std::string log = hoistingLog({"-buffer-loop-hoisting"});
  const json report = explained(log);
  EXPECT_EQ(report["failed"], nullptr);
  EXPECT_EQ(report["pass"], "buffer-loop-hoisting");
  EXPECT_THAT(report["crash"]["frames"][0].get<std::string>(), HasSubstr("hoistBuffersFromLoops"));
  EXPECT_EQ(runIrscope({"export", "-", "--log"}, log).out, log);
  EXPECT_EQ(runIrscope({"bisect", "-"}, log).status, 3);
  EXPECT_EQ(runIrscope({"compare", "-", sourcePath("sample_dumps/matmul.log")}, log).status, 3);
  EXPECT_EQ(explained(hoistingLog(
                {"--pass-pipeline=builtin.module(func.func(buffer-loop-hoisting,cse))"}))["pass"],
            "buffer-loop-hoisting");

  const std::string unnamed = hoistingLog({"-buffer-loop-hoisting", "-cse"});
  EXPECT_EQ(explained(unnamed)["pass"], nullptr);
  EXPECT_THAT(runIrscope({"explain", "-"}, unnamed).out,
              AllOf(HasSubstr("before its first dump"), HasSubstr("--mlir-print-ir-before-all")));
}

TEST(ExplainCrash, TakesThePassFromTheReproducersNoteOrAFrame) {
  const ScratchFolder folder;
  EXPECT_EQ(explained(hoistingLog({"-buffer-loop-hoisting", "--mlir-pass-pipeline-crash-reproducer",
                                   folder / "r.mlir"}))["pass"],
            "BufferLoopHoistingPass");
  EXPECT_EQ(explained("Stack dump:\n"
                      " #0 0x01 helper(mlir::Operation*)\n"
                      " #1 0x02 (anonymous namespace)::TilePass::runOnOperation() Tile.cpp:7:1\n"
                      " #2 0x03 mlir::detail::OpToOpPassAdaptor::run(mlir::Pass*)\n"
                      " #3 0x04 (anonymous namespace)::OuterPass::runOnOperation()\n")["pass"],
            "TilePass");
}

TEST(ExplainCrash, PrintOnCrashGivesOneFailedStageWithItsInput) {
  const std::string program = unoptimized("int f(int x) { return x + 1; }");
  for (const char *more :
       {"-disable-output", "-print-module-scope", "-print-before-all", "-print-after-all"}) {
    SCOPED_TRACE(more);
    const std::string log = logOfFailure({"opt-22", "-S", "-passes=mem2reg,trigger-crash-function"},
                                         {"-print-on-crash", more}, program);
    const json stages = reportOf({"passes", "-"}, log)["stages"];
    EXPECT_EQ(stages.size(), std::string(more).ends_with("-all") ? 2 : 1);
    EXPECT_EQ(stages.back()["compilation"], 1);
    const json report = explained(log);
    EXPECT_EQ(report["failed"], stages.size());
    EXPECT_EQ(report["pass"], "TriggerCrashFunctionPass");
    EXPECT_FALSE(report["crash"]["frames"].empty());
    EXPECT_THAT(runIrscope({"show", "-", std::to_string(stages.size()), "--before"}, log).out,
                HasSubstr("add nsw i32 %0, 1"));
    EXPECT_EQ(runIrscope({"export", "-", "--log"}, log).out, log);
  }
}

TEST(ExplainBrokenIr, BlamesThePassThatBrokeItAndNotTheLastToChangeIt) {
  // instnamer renames what the verifier quotes.
  for (const Words &flags :
       std::vector<Words>{{"-print-after-all"},
                          {"-print-after-all", "-print-module-scope"},
                          {"-print-after-all", "-print-before-all"},
                          {"-print-after-all", "-verify-each"},
                          {"-print-after-all", "-verify-each", "-print-on-crash"},
                          {"-print-after-all", "-print-on-crash"},
                          {"-print-before-all"},
                          {"-print-changed"}}) {
    SCOPED_TRACE(testing::PrintToString(flags));
    const json report =
        explained(slpLog("mergereturn,slp-vectorizer,instnamer,no-op-function", flags));
    EXPECT_EQ(report["failed"], 2);
    EXPECT_EQ(report["pass"], "SLPVectorizerPass");
    EXPECT_EQ(report["verifier"]["message"], "Instruction does not dominate all uses!");
    EXPECT_EQ(report["verifier"]["function"], "swap_state");
    EXPECT_EQ(report["verifier"]["doubt"], nullptr);
  }
  EXPECT_THAT(runIrscope({"explain", "-", "1"}, slpLog("slp-vectorizer", {"-print-after-all"})).out,
              AllOf(HasSubstr("was broken by stage 1, SLPVectorizerPass"),
                    HasSubstr("does not dominate"), testing::Not(HasSubstr("last good IR"))));
}

TEST(ExplainBrokenIr, SaysWhereTheLogCannotTell) {
  for (const char *flag :
       {"-print-after=instnamer", "-print-after=mergereturn", "-print-on-crash"}) {
    const std::string log = slpLog("mergereturn,slp-vectorizer,instnamer", {flag});
    const json report = explained(log);
    EXPECT_EQ(report["pass"], nullptr) << flag;
    EXPECT_EQ(report["verifier"]["doubt"], "unseen-passes") << flag;
    EXPECT_THAT(runIrscope({"explain", "-"}, log).out,
                AllOf(HasSubstr("cannot tell"), HasSubstr("-verify-each")));
  }
  EXPECT_EQ(explained(slpLog("slp-vectorizer", {"-verify-each"}))["pass"], "SLPVectorizerPass");
}

TEST(ExplainBrokenIr, BlamesNoPassForABrokenInput) {
  const auto reportWith = [](const Words &flags) {
    return explained(logOfFailure({"opt-22", "-S", "-disable-verify", "-passes=instnamer,verify"},
                                  flags,
                                  "define i32 @f() {\n  %a = add i32 %b, 1\n"
                                  "  %b = add i32 2, 1\n  ret i32 %a\n}\n"));
  };
  const json unseen = reportWith({"-print-after-all"});
  EXPECT_EQ(unseen["failed"], nullptr);
  EXPECT_EQ(unseen["verifier"]["doubt"], "unseen-input");
  const json seen = reportWith({"-print-after-all", "-print-before-all"});
  EXPECT_EQ(seen["failed"], nullptr);
  EXPECT_EQ(seen["verifier"]["doubt"], "broken-input");
}

std::string dumpOf(const std::string &pass, const std::string &function, const std::string &code) {
  return "; *** IR Dump After " + pass + " on " + function + " ***\ndefine i32 @" + function +
         "(i32 %x) {\n" + code + "}\n";
}

TEST(ExplainBrokenIr, FollowsBrokenCodeBackThroughTheInliner) {
  const std::string sound = "  ret i32 %x\n";
  const std::string broken = "  %a = add i32 %b, 1\n  %b = add i32 %x, 1\n  ret i32 %a\n";
  const json report = explained(
      dumpOf("A", "callee", sound) + dumpOf("B", "callee", broken) + dumpOf("A", "caller", sound) +
      dumpOf("Inliner", "caller", broken) +
      "Instruction does not dominate all uses!\n  %b = add i32 %x, 1\n  %a = add i32 %b, 1\n"
      "in function caller\nLLVM ERROR: Broken function found, compilation aborted!\n");
  EXPECT_EQ(report["failed"], 2);
  EXPECT_EQ(report["verifier"]["function"], "callee");
}

TEST(ExplainBrokenIr, FindsTheFaultInTheDumpOfALoop) {
  const auto code = [](const std::string &body, bool isLoop) {
    return std::string(isLoop ? "\n; Preheader:\n" : "") + "entry:\n  br label %l\n\n" +
           (isLoop ? "; Loop:\n" : "") + "l: ; preds = %l, %entry\n" +
           "  %i = phi i32 [ 0, %entry ], [ %a, %l ]\n" + body +
           "  br i1 %c, label %l, label %out\n\n" + (isLoop ? "; Exit blocks\n" : "") +
           "out: ; preds = %l\n  ret i32 %a\n";
  };
  const std::string add = "  %a = add i32 %i, 1\n";
  const std::string compare = "  %c = icmp slt i32 %a, %x\n";
  const auto loopDump = [&](const std::string &pass, const std::string &body) {
    return "; *** IR Dump After " + pass + " on loop %l in function f ***\n" + code(body, true);
  };
  const json report = explained(
      dumpOf("A", "f", code(add + compare, false)) + loopDump("B", add + compare) +
      loopDump("C", compare + add) + loopDump("D", compare + add) +
      dumpOf("E", "f", code(compare + add, false)) + "Instruction does not dominate all uses!\n" +
      add + compare + "LLVM ERROR: Broken module found, compilation aborted!\n");
  EXPECT_EQ(report["failed"], 3);
  EXPECT_EQ(report["verifier"]["suspects"], (json{2, 3}));
  EXPECT_EQ(report["verifier"]["doubt"], "unseen-results");
}

TEST(ExplainBrokenIr, GoesByTheQuotedCodeForOtherRulesAndSaysSo) {
  const json report = explained(
      dumpOf("A", "f", "  ret i32 %x\n") +
      dumpOf("B", "f", "  %1 = mul i32 %x, 2\n  %2 = zext i32 %x to i64\n  ret i64 %2\n") +
      dumpOf("C", "f", "  %1 = zext i32 %x to i64\n  ret i64 %1\n") + "Running pass: C on f\n" +
      "Function return type does not match operand type of return inst!\n  ret i64 %1\n"
      " i32LLVM ERROR: Broken module found, compilation aborted!\nStack dump:\n");
  EXPECT_EQ(report["failed"], 2);
  EXPECT_THAT(report["verifier"]["message"].get<std::string>(), HasSubstr("return type"));
  EXPECT_EQ(report["verifier"]["doubt"], "unchecked-rule");
  EXPECT_EQ(report["verifier"]["suspects"], (json{1, 2, 3}));
}

} // namespace
} // namespace irscope::test
