// The forms in which LLVM prints its dumps.

#include "core/query/diff/StageDiff.h"
#include "parser/split/Header.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string headerOf(std::string_view line) {
  const HeaderText header = findLlvmHeader(line).value().header;
  return fmt::format("{}|{}|{}|{}", header.pass, header.argument, header.operation, header.symbol);
}

TEST(LlvmHeader, ReadsEachForm) {
  const std::map<std::string, std::string> forms{
      {"; *** IR Dump After SROAPass on f ***", "SROAPass||function|f"},
      {"*** IR Dump After 12-SROAPass on a on b ***", "SROAPass||function|a on b"},
      {"; *** IR Dump After SROAPass on  ***", "SROAPass||function|"},
      {"; *** IR Dump Before X<A, B<C>> on [module] ***", "X<A, B<C>>||module|"},
      {"; *** IR Dump After (anonymous namespace)::P on (even, odd) ***",
       "(anonymous namespace)::P||scc|even, odd"},
      {"; *** IR Dump After LICMPass on loop %<unnamed loop> in function f (invalidated) ***",
       "LICMPass||loop|f"},
      {"*** IR Dump After LICMPass on Loop at depth 1 containing: %3<header>,%6<latch> ***",
       "LICMPass||loop|"},
      {"*** IR Dump After Call e.g. mcount() (post inlining) (post-ee) ***",
       "Call e.g. mcount() (post inlining)|post-ee||"},
      {"*** IR Dump After Hoist on demand (hoist) *** (function: f)",
       "Hoist on demand|hoist|function|f"},
      {"*** IR Dump After Rotate Loops (loop-rotate) *** (loop: %13)",
       "Rotate Loops|loop-rotate|loop|"},
      {"*** IR Dump After Inline (inline) ***; Function Attrs: nounwind", "Inline|inline||"},
      {"# *** IR Dump After Fold on x86 ***:", "Fold on x86|||"},
      {"*** IR Dump After Tail Duplication (taildup) on f omitted because no change ***",
       "Tail Duplication|taildup|function|f"},
      {"*** IR Pass LoopDeletionPass invalidated ***", "LoopDeletionPass|||"},
  };
  for (const auto &[line, expected] : forms)
    EXPECT_EQ(headerOf(line), expected) << line;
  EXPECT_FALSE(findLlvmHeader(R"(@s = constant [9 x i8] c"*** IR Dump After X ***\00")"));
}

const std::string passes =
    "-passes=globaldce,function(sroa,loop-mssa(loop-rotate,licm),loop(indvars,"
    "loop-deletion),simplifycfg,adce),cgscc(inline,argpromotion),globaldce,globaldce";

std::shared_ptr<const Trace> optTrace(std::vector<std::string> flags) {
  static const std::string ir = llvmIrOf("sorting.c", {"-O2", "-Xclang", "-disable-llvm-passes"});
  flags.insert(flags.begin(), {"sh", "-c", "exec opt-22 -S \"$@\" 2>&1", "sh", passes});
  return traceOf(runProgram(flags, ir).out);
}

void expectVerdictsOf(const Trace &expected, const Trace &trace, int maxUnknown) {
  ASSERT_EQ(trace.stages().size(), expected.stages().size());
  EXPECT_THAT(trace.warnings(), testing::IsEmpty());
  for (const Stage &stage : trace.stages()) {
    EXPECT_EQ(stage.pass, expected.stages()[stage.index - 1].pass);
    if (stage.verdict != Verdict::Unknown)
      EXPECT_EQ(stage.verdict, expected.stages()[stage.index - 1].verdict)
          << stage.index << ' ' << stage.pass;
  }
  EXPECT_LE(std::ranges::count(verdictsOf(trace), 'u'), maxUnknown) << verdictsOf(trace);
}

TEST(LlvmLogs, PrintChangedIsTakenAtItsWord) {
  const auto both = optTrace({"-print-after-all", "-print-before-all"});
  expectVerdictsOf(*both, *optTrace({"-print-changed"}), 0);
  expectVerdictsOf(*both, *optTrace({"-print-changed", "-print-before-changed"}), 0);

  const auto trace = optTrace({"-print-changed"});
  EXPECT_THAT(must(dumpedText(*trace, 0, Side::After)), HasSubstr("alloca"));
  // The input is the result of a first pass that changed nothing.
  EXPECT_EQ(must(dumpedText(*trace, 1, Side::After)),
            must(stageText(*trace, 0, Side::After, Extent::Whole)));
  EXPECT_GT(must(diffStage(*trace, 2, Extent::Unit, DiffMode::Structural)).linesRemoved, 5);
  EXPECT_THAT(verdictsOf(*optTrace({"-print-changed=quiet"})), Not(HasSubstr("n")));
}

TEST(LlvmLogs, ChangedLinesGiveBothSides) {
  for (const char *flag : {"-print-changed=diff", "-print-changed=cdiff"}) {
    const auto trace = optTrace({flag});
    EXPECT_THAT(trace->warnings(), testing::IsEmpty());
    EXPECT_THAT(verdictsOf(*trace), AllOf(testing::StartsWith("nc"), Not(HasSubstr("u"))));
    EXPECT_THAT(must(stageText(*trace, 2, Side::Before, Extent::Unit)), HasSubstr(" = alloca "));
    EXPECT_THAT(must(stageText(*trace, 2, Side::After, Extent::Unit)),
                AllOf(HasSubstr(" = phi "), Not(HasSubstr("alloca"))));
    EXPECT_EQ(mustFail(replayModule(*trace, 2, Side::After)).kind, ErrorKind::Unsupported);
  }
}

TEST(LlvmLogs, WiderScopesLeaveLessUnknown) {
  for (const auto &[flag, unknown] :
       {std::pair("-print-module-scope", 2), std::pair("-print-loop-func-scope", 4),
        std::pair("-print-pass-numbers", 12)}) {
    SCOPED_TRACE(flag);
    expectVerdictsOf(*optTrace({flag, "-print-after-all", "-print-before-all"}),
                     *optTrace({flag, "-print-after-all"}), unknown);
  }
}

TEST(LlvmLogs, AFilteredLogHoldsOnlyItsFunction) {
  const auto trace = optTrace({"-print-after-all", "-filter-print-funcs=triangle"});
  EXPECT_THAT(verdictsOf(*trace), testing::MatchesRegex("uc.*nn"));
  EXPECT_EQ(compilationsOf(*trace), std::string(trace->stages().size(), '1'));
}

TEST(LlvmLogs, AStaleCallerIsNeverBlamedOrReplayed) {
  const auto trace = optTrace({"-print-after-all"});
  const auto promotion = std::ranges::find_if(trace->stages(), [](const Stage &stage) {
    return stage.pass == "ArgumentPromotionPass" && stage.symbol == "keyOf";
  });
  ASSERT_NE(promotion, trace->stages().end());
  EXPECT_EQ(promotion->verdict, Verdict::Changed);
  EXPECT_THAT(mustFail(replayModule(*trace, promotion->index, Side::After)).message,
              HasSubstr("its caller sort"));
}

std::string function(std::string_view pass, std::string_view body) {
  return fmt::format("; *** IR Dump After {} on f ***\ndefine i32 @f(i32 %x) #0 {{\n{}}}\n", pass,
                     body);
}

TEST(LlvmLogs, NumbersCountOnlyBetweenNeighbours) {
  const std::string other = "; *** IR Dump After A on g ***\ndefine void @g() {\n  ret void\n}\n";
  const auto trace =
      traceOf(function("A", "  call void @g() #1\n") + other +
              function("B", "  call void @g() #2\n") + function("C", "  call void @g() #3\n"));
  EXPECT_EQ(verdictsOf(*trace), "uunc");
  EXPECT_EQ(must(diffStage(*trace, 4, Extent::Unit, DiffMode::Structural)).linesAdded, 1);
}

TEST(LlvmLogs, AModulePassIsNoNoOpWhereDefinitionsDiffer) {
  const auto module = [](const char *attributes) {
    return fmt::format(
        "; *** IR Dump After M on [module] ***\n; ModuleID = 'a'\n\ndefine i32 @f(i32 %x) #0 {{\n"
        "  ret i32 %x\n}}\n\nattributes #0 = {{ {} }}\n",
        attributes);
  };
  const std::string between = function("A", "  ret i32 %x\n");
  EXPECT_EQ(verdictsOf(*traceOf(module("cold") + between + module("cold") + between +
                                module("hot") + module("naked"))),
            "unnuuc");
}

std::string verdictsOfOpt(const char *pipeline, std::string_view ir) {
  return verdictsOf(*traceOf(runProgram({"opt-22", pipeline, "-print-after-all", "-S"}, ir).err));
}

TEST(LlvmLogs, AnEditBehindANumberIsNoNoOp) {
  // InstCombine makes the call `cold`, and its group keeps its number.
  const std::string exits = "declare void @exit(i32)\ndefine void @f() {\n  %dead = alloca i8\n"
                            "  call void @exit(i32 1) nounwind\n  unreachable\n}\n";
  EXPECT_EQ(
      verdictsOfOpt("-passes=function(dce),globaldce,function(instcombine),globalopt", exits)[2],
      'u');
  // With a change in plain sight beside it, and with no dump of the module after it.
  EXPECT_THAT(verdictsOfOpt("-passes=globaldce,function(dce,instcombine,sroa),globalopt", exits),
              testing::StartsWith("ucun"));
  EXPECT_EQ(verdictsOfOpt("-passes=globaldce,function(dce,instcombine)", exits), "ucu");
  // The module shows that nothing was edited.
  std::string returns = exits;
  returns.replace(returns.find("i32 1"), 5, "i32 0");
  EXPECT_THAT(verdictsOfOpt("-passes=globaldce,function(dce,instcombine),globalopt", returns),
              testing::StartsWith("ucn"));
}

TEST(LlvmLogs, AnEditToLocationsAloneIsNoNoOp) {
  const std::string ir = llvmIrOf("numeric.c", {"-O2", "-g", "-Xclang", "-disable-llvm-passes"});
  EXPECT_THAT(verdictsOfOpt("-passes=globaldce,function(add-discriminators)", ir),
              Not(HasSubstr("n")));
}

TEST(LlvmLogs, ADataLayoutIsPartOfTheModule) {
  const auto module = [](const char *pass, const char *layout) {
    return fmt::format("; *** IR Dump After {} on [module] ***\n; ModuleID = 'a'\n"
                       "target datalayout = \"{}\"\n\ndeclare void @f()\n",
                       pass, layout);
  };
  EXPECT_EQ(verdictsOf(*traceOf(module("A", "e") + module("B", "E") + module("C", "E"))), "ucn");
}

TEST(LlvmLogs, TheNewPassManagersCodeGeneratorIsOneCompilation) {
  const auto trace =
      traceOf(runProgram({"llc-22", "-O1", "-enable-new-pm", "-mtriple=amdgcn-amd-amdhsa",
                          "-mcpu=gfx90a", "-print-after-all", "-o", "/dev/null"},
                         "define void @f() {\n  ret void\n}\ndefine void @g() {\n  ret void\n}\n")
                  .err);
  EXPECT_GT(trace->stages().size(), 200U);
  EXPECT_EQ(trace->stages().back().compilation, 1);
}

TEST(LlvmLogs, ALoopIsComparedWithItsOwnBlocks) {
  const auto loop = [](const char *step) {
    return fmt::format("body:\n  %i = phi i32 [ 0, %0 ], [ %n, %body ]\n  %n = add i32 %i, {}\n"
                       "  br i1 %c, label %body, label %exit\n",
                       step);
  };
  const std::string exit = "exit:\n  ret i32 %n\n";
  const auto trace = traceOf(
      function("A", "  %c = icmp eq i32 %x, 0\n  br label %body\n\n" + loop("1") + "\n" + exit) +
      "; *** IR Dump After B on loop %body in function f ***\n\n; Loop:\n" + loop("2") +
      "\n; Exit blocks\n" + exit);
  const Diff diff = must(diffStage(*trace, 2, Extent::Unit, DiffMode::Structural));
  EXPECT_EQ(std::pair(diff.linesRemoved, diff.linesAdded), std::pair(1, 1));
  EXPECT_THAT(mustFail(replayModule(*trace, 2, Side::After)).message,
              HasSubstr("shows only the loop"));

  // The function's next dump brings the program up to date, even where a module's came between.
  const auto later =
      traceOf("; *** IR Dump After M on [module] ***\n; ModuleID = 'a'\n\ndefine i32 @f(i32 %x) "
              "{\n  ret i32 0\n}\n\ndeclare void @g()\n"
              "; *** IR Dump After B on loop %body in function f ***\n\n; Loop:\n" +
              loop("2") + "\n; Exit blocks\n" + exit + function("C", "  ret i32 %x\n"));
  EXPECT_FALSE(replayModule(*later, 2, Side::After));
  EXPECT_THAT(must(replayModule(*later, 3, Side::After)).text, HasSubstr("ret i32 %x"));
}

TEST(LlvmLogs, MachineIrCannotBeReplayed) {
  const auto trace = traceOf(runProgram({"llc-22", "-print-changed", "-o", "/dev/null"},
                                        "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n")
                                 .err);
  EXPECT_THAT(verdictsOf(*trace), AllOf(testing::StartsWith("cn"), Not(HasSubstr("u"))));
  EXPECT_THAT(must(dumpedText(*trace, 2, Side::After)), HasSubstr("# Machine code for function f"));
  EXPECT_THAT(mustFail(replayModule(*trace, 2, Side::After)).message, HasSubstr("Machine IR"));
}

} // namespace
} // namespace irscope::test
