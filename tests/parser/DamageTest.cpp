// Logs that were cut, crashed, mixed, or go past a limit.

#include "core/query/diff/StageDiff.h"
#include "core/query/history/Blame.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

#include <random>

namespace irscope::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

const std::string f1 = "func.func @f() {\n  x.one\n}\n";
const std::string f2 = "func.func @f() {\n  x.two\n}\n";

auto warns(int64_t line, const std::string &text) {
  return AllOf(Field(&Warning::line, line), Field(&Warning::message, HasSubstr(text)));
}

/// Every stage before the cut stays, and the cut one is never given a verdict that is not its own.
void expectCutsKeepStages(const std::string &log, int cuts) {
  const auto whole = traceOf(log);
  std::mt19937 random(1);
  for (int i = 0; i < cuts; ++i) {
    size_t length = log.size() / 20 + random() % (log.size() * 19 / 20);
    // Half of the cuts are at a line's end, where they are hardest to see.
    length = i % 2 == 0 ? length : log.rfind('\n', length) + 1;
    const std::string cut = log.substr(0, length);
    const auto trace = traceOf(cut);
    SCOPED_TRACE(fmt::format("cut after: {}", cut.substr(length - 200)));
    ASSERT_EQ(exported(*trace), cut);
    const auto lines = std::ranges::count(cut, '\n');
    ASSERT_GE(std::ssize(trace->stages()),
              std::ranges::count_if(whole->stages(),
                                    [&](const Stage &stage) { return stage.line <= lines; }));
    for (const Stage &stage : trace->stages()) {
      const Stage &expected = whole->stages().at(stage.index - 1);
      ASSERT_EQ(std::tie(stage.pass, stage.line), std::tie(expected.pass, expected.line));
      // Some verdicts rest on what follows: that the pipeline goes on, or a dump of the module.
      const bool neededTheRest = stage.reason.starts_with("the pipeline may") ||
                                 stage.reason.starts_with("the text is the same");
      if (stage.verdict != Verdict::Unknown ||
          (stage.index < std::ssize(trace->stages()) && !neededTheRest))
        ASSERT_EQ(nameOf(stage.verdict), nameOf(expected.verdict)) << stage.index;
    }
  }
}

TEST(Cuts, KeepTheStagesOfAnMlirLog) {
  for (const char *flag :
       {"--mlir-print-ir-after-all", "--mlir-print-debuginfo", "--mlir-print-op-generic"})
    expectCutsKeepStages(
        runMlirOpt("sample_dumps/programs/softmax.mlir",
                   "cse,cse,func.func(cse,canonicalize),cse,one-shot-bufferize,cse,"
                   "func.func(convert-linalg-to-loops,cse),cse,cse,cse,cse,cse,cse",
                   {"--mlir-print-ir-after-all", flag}),
        60);
}

TEST(Cuts, KeepTheStagesOfAnLlvmLog) {
  const std::string ir = llvmIrOf("sorting.c", {"-O2", "-Xclang", "-disable-llvm-passes"});
  const std::string passes =
      "-passes=function(sroa),globaldce,cgscc(inline,function(instcombine,loop(loop-rotate,"
      "indvars,loop-idiom)),function-attrs),globaldce,globaldce,globaldce";
  expectCutsKeepStages(
      runProgram({"opt-22", "-print-after-all", "-o", "/dev/null", passes}, ir).err, 120);
}

TEST(Cuts, WithinAStringThatLooksLikeAHeaderLeaveTheStageUnknown) {
  const std::string start = "; *** IR Dump After A on [module] ***\n; ModuleID = 'm'\n"
                            "@s = constant [9 x i8] c\"; *** IR Dump After N";
  EXPECT_EQ(verdictsOf(*traceOf(start + "\"\n\ndeclare void @f()\n" + start)), "uu");
}

TEST(Cuts, AfterALoopsHeadingLeaveTheStageUnknown) {
  const std::string start = "; *** IR Dump After A on loop %l in function f ***\n\n"
                            "; Preheader:\np:\n  br label %l\n\n; Loop:\n";
  EXPECT_EQ(verdictsOf(*traceOf(start + "l:\n  br label %l\n" + start)), "uu");
  EXPECT_THAT(traceOf(start)->warnings(), ElementsAre(warns(1, "cut short")));
}

TEST(Repeats, OfAFunctionWithinADumpAreBlamedInOrder) {
  const auto function = [](std::string_view body) {
    return fmt::format("define void @f() {{\n{}  ret void\n}}\n", body);
  };
  const std::string call = "  call void @g()\n";
  const auto trace = traceOf("; *** IR Dump After A on f ***\n" + function("") +
                             "; *** IR Dump After B on (f) ***\n" + function(call) + function("") +
                             "; *** IR Dump After C on f ***\n" + function(""));
  const Blame blame = must(blameStage(*trace, must(History::of(*trace)), 3, Extent::Unit));
  EXPECT_THAT(blame.lines.at(1), ElementsAre(Field(&LineOrigin::stage, 1)));
}

TEST(Cuts, AreReported) {
  const auto trace = traceOf(after("A", f1) + after("B", f1).substr(0, 60));
  EXPECT_THAT(trace->warnings(), ElementsAre(warns(6, "cut short")));
}

TEST(Crashes, BelongToThePassThatHadBegun) {
  const std::string report =
      "opt: A.cpp:3: void f(): Assertion `x' failed.\n"
      "PLEASE submit a bug report to the project.\nStack dump:\n"
      "0.\tProgram arguments: opt\n #0 0x0000558 f() A.cpp:3\n#10 0x0000559 main\n";
  const auto trace =
      traceOf(before("A", f1) + after("A", f1) + before("B", f1) + report + "make: failed\n");
  EXPECT_THAT(
      must(trace->diagnostics()),
      ElementsAre(AllOf(Field(&Diagnostic::severity, "crash"), Field(&Diagnostic::text, report),
                        Field(&Diagnostic::message, HasSubstr("Assertion `x'")),
                        Field(&Diagnostic::stage, 2))));
  EXPECT_TRUE(trace->stages()[1].failed);
  EXPECT_EQ(must(trace->outputOf(2)), report + "make: failed\n");

  // With no Before dump the log does not show that pass, and what follows is another compilation.
  const auto afterOnly = traceOf(after("A", f1) + report + after("A", f2));
  EXPECT_EQ(must(afterOnly->diagnostics()).at(0).stage, std::nullopt);
  EXPECT_EQ(verdictsOf(*afterOnly), "uu");

  const auto whilePrinting = traceOf(after("A", f1) + after("B", "func.func @f() {") + report);
  EXPECT_EQ(must(whilePrinting->diagnostics()).at(0).text, report);
}

TEST(Crashes, OfARealCompilerKeepTheirStackTrace) {
  const std::string log =
      runProgram({"opt-22", "-passes=function(sroa,trigger-crash-function)", "-print-before-all",
                  "-disable-symbolication", "-disable-output"},
                 "define void @f() {\n  ret void\n}\n")
          .err;
  const auto trace = traceOf(log);
  EXPECT_THAT(must(trace->diagnostics()),
              ElementsAre(AllOf(
                  Field(&Diagnostic::stage, 2),
                  Field(&Diagnostic::text, AllOf(HasSubstr("Running pass"), HasSubstr("0x"))))))
      << log;
}

TEST(Crashes, AreNotFoundInStrings) {
  const std::string text = "func.func @f() attributes {a = \"%s: Assertion `%s' failed.\"} {\n}\n";
  const auto trace = traceOf(after("A", text) + after("B", text));
  EXPECT_EQ(verdictsOf(*trace), "un");
  EXPECT_THAT(must(trace->diagnostics()), testing::IsEmpty());
}

TEST(Warnings, SayThatALineWhichLooksLikeCodeIsNone) {
  const auto llvm = [](const char *pass, const char *line) {
    return fmt::format("; *** IR Dump After {} on f ***\ndefine void @f() {{\n  fence seq_cst\n{}"
                       "  ret void\n}}\n",
                       pass, line);
  };
  const auto mlir = [](const char *pass, const char *line) {
    return after(pass,
                 fmt::format("module {{\n  func.func @f() {{\n{}    return\n  }}\n}}\n", line));
  };
  for (const std::string &log :
       {llvm("A", "") + llvm("B", "  warnings.warn(text)\n") + llvm("C", ""),
        llvm("A", "") + llvm("B", "Output:\n") + llvm("C", ""),
        mlir("A", "") + mlir("B", "  warnings.warn(\n") + mlir("C", "")}) {
    const auto trace = traceOf(log);
    EXPECT_THAT(verdictsOf(*trace), testing::MatchesRegex("u[nu]n")) << log;
    EXPECT_THAT(trace->warnings(),
                ElementsAre(Field(&Warning::message, HasSubstr("another program"))));
  }
}

TEST(Warnings, NameALineThatOnlyLooksLikeAHeader) {
  const auto trace =
      traceOf(after("A", f1) + "// -----// IR Dump During B (b) //----- //\n" + f2 +
              after("C", "func.func @f() {\n  x.y \"*** IR Dump After X ***\"\n}\n") +
              "// -----// X internal IR Dump After: Y\n// -----// LLVM IR Dump //----- //\n");
  EXPECT_THAT(trace->warnings(),
              ElementsAre(warns(6, "not understood: // -----// IR Dump During")));
}

TEST(Warnings, SayWhereThreadsMixedTheirText) {
  const std::string dump = "; *** IR Dump After A on f ***\ndefine void @f() {\n  ret void\n}\n";
  const auto trace = traceOf(dump + "; *** IR Dump After B on f ***\ndefine void @f() {\n  ret " +
                             "; *** IR Dump After A on g ***\ndefine void @g() {\n  ret void\n}\n");
  EXPECT_EQ(verdictsOf(*trace), "uuu");
  EXPECT_THAT(trace->warnings(),
              testing::Contains(warns(5, "several compilers wrote to it at once")));

  std::string debug;
  for (int i = 0; i < 6; ++i)
    debug += "[dialect-conversion:1] Legalizing [dialect-conversion:1] ** Insert\n";
  EXPECT_THAT(traceOf(after("A", f1) + debug)->warnings(),
              ElementsAre(warns(6, "mixed their output")));
}

TEST(Limits, RefuseOneDumpAndKeepTheRest) {
  std::string deep;
  for (int i = 0; i < 1002; ++i)
    deep.insert(0, "x.y {\n").append("}\n");
  std::string aliases = "#a0 = [1, 1]\n";
  for (int i = 1; i < 60; ++i)
    aliases += fmt::format("#a{} = [#a{}, #a{}]\n", i, i - 1, i - 1);
  const auto trace =
      traceOf(after("A", f1) + after("B", deep) + after("C", f1) +
              after("D", aliases + "module {\n  func.func @f() {\n    x.y #a59\n  }\n}\n") +
              after("E", f2) + after("F", f1));
  EXPECT_THAT(trace->stages()[1].reason, HasSubstr("nested more than 1000 deep"));
  EXPECT_THAT(trace->stages()[4].reason, HasSubstr("aliases expand"));
  EXPECT_EQ(verdictsOf(*trace), "uunuuc");
}

TEST(BareIr, OpensInEachLanguage) {
  const std::map<std::string, Language> files{
      {"// Comment\n!t = i32\nfunc.func @f() {\n}\n", Language::Mlir},
      {"module { func.func @f() { return } }\n", Language::Mlir},
      {"; Comment\n\n%s = type { i32 }\ndefine void @f() {\n  ret void\n}\n", Language::Llvm},
      {"//\n// Generated\n.version 7.0\n.target sm_80\n.visible .entry f()\n{\n ret;\n}\n",
       Language::Ptx}};
  for (const auto &[text, language] : files) {
    const auto trace = traceOf(text);
    ASSERT_EQ(verdictsOf(*trace), "u");
    EXPECT_EQ(trace->stages()[0].language, language);
    EXPECT_EQ(must(replayModule(*trace, 1, Side::After)).text, text);
  }
}

TEST(BareIr, HasItsUnbalancedBracketsReported) {
  const auto trace = traceOf(
      "#set = affine_set<(d0) : (d0 >= 0, d0 <= 4)>\nmodule {\n  a.func @f(%x: !t>) -> i1 {\n"
      "    a.b \")\" (%x : !a.c<[1]\n  }\n}\n");
  EXPECT_THAT(trace->warnings(),
              ElementsAre(warns(3, "`>` in column 19 closes nothing"),
                          warns(4, "`(` in column 13 is never closed"), warns(4, "`<`")));
}

} // namespace
} // namespace irscope::test
