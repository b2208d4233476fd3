// Real compilers' logs as terminals, pastes, notebooks and build tools leave them.

#include "core/support/Text.h"
#include "parser/Ingest.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <array>
#include <functional>
#include <map>
#include <random>

namespace irscope::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Edit = std::function<std::string(std::string)>;

std::string mlirLog() {
  return runMlirOpt("tests/parser/programs/functions.mlir",
                    "cse,func.func(canonicalize,cse,convert-linalg-to-loops,cse),cse,"
                    "convert-scf-to-cf,cse,convert-to-llvm,cse,cse",
                    {"--mlir-print-ir-after-all", "--mlir-disable-threading"});
}

std::string optLog() {
  return runProgram({"opt-22", "-print-after-all", "-disable-output",
                     "-passes=globaldce,function(sroa,lcssa,instcombine,loop(loop-rotate,indvars,"
                     "loop-idiom),dce),cgscc(inline,function-attrs),globaldce,globaldce"},
                    llvmIrOf("numeric.c", {"-O2", "-Xclang", "-disable-llvm-passes"}))
      .err;
}

std::string llcLog() {
  return runProgram({"llc-22", "-mtriple=x86_64", "-print-after-all", "-o", "/dev/null",
                     "-filter-print-funcs=sort"},
                    llvmIrOf("sorting.c", {"-O1", "--target=x86_64"}))
      .err;
}

std::string eachLine(std::string_view log, const Edit &edit) {
  std::string saved;
  for (const std::string_view line : splitLines(log))
    saved += edit(std::string(line));
  return saved;
}

std::string through(const std::string &command, const std::string &text) {
  const Finished finished = runProgram({"sh", "-c", command}, text);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

auto warnsOnce(const auto &message) {
  return ElementsAre(Field(&Warning::message, message));
}

class PastedForms : public testing::TestWithParam<std::string> {
protected:
  /// Each verdict is the clean log's or unknown. Gives how many more are unknown.
  int expectNoWrongVerdict(const Trace &trace) const {
    const std::string found = verdictsOf(trace);
    EXPECT_EQ(found.size(), verdicts.size());
    int lost = 0;
    for (size_t i = 0; i < std::min(found.size(), verdicts.size()); ++i) {
      EXPECT_TRUE(found[i] == verdicts[i] || found[i] == 'u') << "stage " << i + 1;
      lost += found[i] == verdicts[i] ? 0 : 1;
    }
    return lost;
  }

  const std::string log = GetParam() == "mlir"  ? mlirLog()
                          : GetParam() == "opt" ? optLog()
                                                : llcLog();
  const std::string verdicts = verdictsOf(*traceOf(log));
};

TEST_P(PastedForms, ThatLoseNothingGiveTheLogBack) {
  const auto json = [](const nlohmann::json &value) { return value.dump(1) + '\n'; };
  std::vector<std::string> lines;
  for (const std::string_view line : splitLines(log))
    lines.push_back(std::string(line) + '\n');
  const std::string escapeHtml = R"(sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&#34;/g)";
  const std::map<std::string, std::string> forms{
      {"CR", through(R"(tr '\n' '\r')", log)},
      {"CRCRLF", eachLine(log, [](const std::string &line) { return line + "\r\r\n"; })},
      {"double-spaced", through("sed G", log)},
      {"numbered", through("cat -n", log)},
      {"first indent lost", through("sed '2,$s/^./    &/'", log)},
      {"quoted and stripped", through(R"(sed 's/^/# | /; s/^# | $/# |/')", log)},
      {"no-break spaces", through("sed 's/ /\u00a0/g'", log)},
      {"a few no-break spaces", through("sed 's/ = /\u00a0= /'", log)},
      {"JSON string", json(log)},
      {"JSON lines",
       eachLine(log,
                [](const std::string &line) {
                  return nlohmann::json{{"log", line + '\n'}, {"stream", "stderr"}}.dump() + '\n';
                })},
      {"JSON records", eachLine(log,
                                [](const std::string &line) {
                                  return nlohmann::json{{"level", "info"}, {"msg", line}}.dump() +
                                         '\n';
                                })},
      {"notebook", json({{"cells",
                          {{{"source", {"!grep 'IR Dump' log"}},
                            {"outputs", {{{"name", "stderr"}, {"text", lines}}}}}}}})},
      {"repr", through("python3 -c 'import sys; print(sys.stdin.buffer.read())'", log)},
      {"HTML", "<pre>" + through(escapeHtml + "'", log) + "</pre>"},
      {"HTML with breaks", "<html>" + through(escapeHtml + R"(; s/ /\&nbsp;/g; s/$/<br>/')", log)},
  };
  for (const auto &[name, saved] : forms) {
    const auto trace = traceOf(saved);
    EXPECT_TRUE(exported(*trace) == log) << name;
    EXPECT_THAT(trace->warnings(), IsEmpty()) << name;
  }
}

TEST_P(PastedForms, ThatLoseOnlyBlanksKeepTheVerdicts) {
  for (const char *command : {R"(awk '{printf "%-120s\n", $0}')", "sed 's/^[ \t]*//'", "grep .",
                              "sed 's/^  /\t/'", "expand"}) {
    const auto trace = traceOf(through(command, log));
    EXPECT_EQ(verdictsOf(*trace), verdicts) << command;
    EXPECT_THAT(trace->warnings(), IsEmpty()) << command;
  }
}

TEST_P(PastedForms, WrappedLinesAreRejoined) {
  for (const int width : {41, 64, 80, 97}) {
    const std::string fold = fmt::format("fold -w{}", width);
    for (const std::string &command : {fold, fold + " | sed 's/ *$//'", fold + " | sed 's/^/> /'",
                                       "sed 's/^/[rank0]: /' | " + fold, fold + " -s"}) {
      SCOPED_TRACE(command);
      const auto trace = traceOf(through("expand | " + command, log));
      EXPECT_EQ(verdictsOf(*trace), verdicts);
      EXPECT_THAT(trace->warnings(), warnsOnce(HasSubstr("wrapped at")));
    }
  }
  EXPECT_TRUE(exported(*traceOf(through("fold -b -w80", log))) == log);
}

TEST_P(PastedForms, CutLinesLeaveTheirDumpsUnknown) {
  const auto trace = traceOf(through("cut -c1-110", log));
  EXPECT_GT(expectNoWrongVerdict(*trace), 0);
  EXPECT_THAT(trace->warnings(), warnsOnce(HasSubstr("cut off at a fixed width")));
}

TEST_P(PastedForms, OtherProgramsLinesAreSetAside) {
  for (const std::string foreign :
       {"make[1]: Leaving directory '/src'", "[17/40] Linking CXX executable a", "FAILED: a.o",
        "   Compiling serde v1.0.3", "  CC      init/main.o", "-- Generating done", "all is well",
        "b.cc:3:1: warning: unused variable 'x'", "12:00:01 step 4", "\r 45%|##  | 3/7\r"}) {
    SCOPED_TRACE(foreign);
    const std::string_view kept = trim(foreign);
    int count = 0;
    const std::string written = foreign.ends_with('\r') ? foreign : foreign + '\n';
    const auto trace = traceOf(eachLine(log, [&](const std::string &line) {
      return fmt::format("{}{}\n", ++count % 11 == 0 ? written : "", line);
    }));
    EXPECT_EQ(verdictsOf(*trace), verdicts);
    EXPECT_THAT(trace->warnings(), warnsOnce(HasSubstr("another program wrote lines")));
    std::string other;
    for (const OtherOutput &output : must(trace->otherOutput()))
      other += output.text;
    for (const Diagnostic &diagnostic : must(trace->diagnostics()))
      other += diagnostic.text;
    EXPECT_EQ(std::ranges::count(splitLines(other), kept, trim), count / 11);
  }
}

TEST_P(PastedForms, ALineWrittenIntoAnotherLeavesItsDumpUnknown) {
  int count = 0;
  const auto trace = traceOf(eachLine(log, [&](std::string line) {
    if (line.starts_with("  ") && trim(line).starts_with('%') && ++count % 150 == 0)
      line.insert(line.rfind(' ') + 1, "[17/40] Linking CXX executable a\n");
    return line + '\n';
  }));
  EXPECT_THAT(expectNoWrongVerdict(*trace),
              AllOf(testing::Gt(0), testing::Lt(std::ssize(verdicts) / 2)));
  EXPECT_THAT(trace->warnings(), warnsOnce(HasSubstr("another program wrote into it")));
}

INSTANTIATE_TEST_SUITE_P(Compilers, PastedForms, testing::Values("mlir", "opt", "llc"),
                         [](const auto &each) { return each.param; });

/// The logs take turns, each writing up to so many bytes.
std::string interleave(std::array<std::string_view, 2> logs, size_t longestTurn) {
  std::mt19937 random(1);
  std::string mixed;
  while (!logs[0].empty() || !logs[1].empty())
    for (std::string_view &log : logs) {
      const std::string_view turn = log.substr(0, log.find(' ', random() % longestTurn));
      mixed += turn;
      log.remove_prefix(turn.size());
    }
  return mixed;
}

TEST(TwoCompilers, LeaveUnknownAllThatTheyWroteAtOnce) {
  const std::map<std::string, std::string> logs{{"--mlir-disable-threading", mlirLog()},
                                                {"codegen-units", optLog()}};
  for (const auto &[advice, log] : logs)
    for (const size_t longestTurn : {1000, 5000}) {
      const std::string alone = verdictsOf(*traceOf(log));
      const auto trace =
          traceOf(fmt::format("{0}{1}{0}", log, interleave({log, log}, longestTurn)));
      const std::string verdicts = verdictsOf(*trace);
      EXPECT_THAT(verdicts, AllOf(testing::StartsWith(alone),
                                  testing::EndsWith(alone.substr(alone.size() / 2))));
      // The last dumps of the compiler that ends later may be whole.
      const std::string mixed = verdicts.substr(alone.size(), verdicts.size() - 2 * alone.size());
      EXPECT_GT(std::ranges::count(mixed, 'u'), std::ssize(mixed) * 3 / 4) << mixed;
      EXPECT_THAT(trace->warnings(),
                  warnsOnce(AllOf(HasSubstr("several compilers"), HasSubstr(advice))));
    }
}

TEST(TwoCompilers, AreAdvisedOnInTheirOwnTerms) {
  std::string triton;
  for (int i = 0; i < 40; ++i)
    triton += before("Combine (triton-combine)",
                     "module {\n  tt.func @k(%a: i32) {\n    %0 = a.b %a : i32\n  }\n}\n");
  const std::string llvm = optLog();
  EXPECT_THAT(traceOf(interleave({triton, triton}, 300))->warnings(),
              warnsOnce(AllOf(HasSubstr("MLIR_ENABLE_DUMP"), Not(HasSubstr("--mlir")))));
  EXPECT_THAT(traceOf(interleave({llvm, llvm}, 300))->warnings(),
              warnsOnce(Not(HasSubstr("mlir"))));
}

TEST(Advice, NamesMlirsSwitchesForTritonOptAlone) {
  const std::string pass = "Combine (triton-combine)";
  const std::string kernel = "module {\n  tt.func @k() {\n    tt.return\n  }\n}\n";
  const std::string generic = "\"builtin.module\"() ({\n  \"tt.func\"() ({\n  }) : () -> ()\n"
                              "}) : () -> ()\n";
  const auto trace = traceOf(before(pass, generic) + before("CSE (cse)", kernel));
  ASSERT_EQ(trace->stages().size(), 2);
  for (const Stage &stage : trace->stages())
    EXPECT_THAT(stage.reason, AllOf(HasSubstr("MLIR_ENABLE_DUMP"), Not(HasSubstr("--mlir"))));
  EXPECT_THAT(traceOf(after(pass, kernel))->stages().front().reason,
              HasSubstr("--mlir-print-ir-before-all"));
}

TEST(Wrapping, OfASignatureBeforeItsBraceHidesNoChange) {
  const auto function = [](std::string_view body) {
    return fmt::format(
        "func.func @f(%a: memref<16x16xf32>, %b: memref<16x16xf32>) -> \ni32 {{\n{}}}\n", body);
  };
  const std::string first = after("A", function("  a.one\n"));
  EXPECT_EQ(verdictsOf(*traceOf(first + after("B", function("  a.two\n")))), "uc");
  // One such line is too little to go by.
  const auto alone = traceOf(first);
  EXPECT_THAT(alone->warnings(), warnsOnce(HasSubstr("wrapped")));
  EXPECT_THAT(alone->stages()[0].reason, HasSubstr("broken"));
}

TEST(Wrapping, IsFoundWhereTheFirstLongLineComesLate) {
  std::string log;
  while (log.size() < 2 << 20)
    log += after("A", "func.func @f() {\n  a.b\n}\n");
  log += after("B", "func.func @f() {\n  a.b \"" + std::string(1 << 20, 'x') + "\"\n}\n");
  EXPECT_TRUE(exported(*traceOf(through("fold -w200", log))) == log);
}

TEST(Excerpts, AreNotTakenForWholeDumps) {
  const auto function = [](std::string_view middle) {
    return fmt::format("func.func @f() {{\n  a.one\n{}  a.two\n}}\n", middle);
  };
  for (const char *mark : {"...\n", "[... 312 lines truncated ...]\n"})
    EXPECT_EQ(verdictsOf(*traceOf(after("A", function("")) + after("B", function(mark)))), "uu");
}

TEST(OddIr, IsNotTakenForDamage) {
  const std::string log =
      after("A", "func.func @f() {\n  nvvm.setmaxregister decrease 40\n  a.b [\nFirst,\nSecond\n]\n"
                 "  a.c %x\n      {keep_dimensions}\n\n  Torch.op\n  terminator\n}\n") +
      "le pr\u00e9processeur\u00a0: fini\n" +
      "; *** IR Dump After B on [module] ***\n; ModuleID = 'My File'\n"
      "@g = global %Pair zeroinitializer, align 4\n\ndefine void @f() {\n  ret void\n}\n"
      "The function is now\ndefine void @f() {\n  unreachable\n}\n"
      "# *** IR Dump After C (c) ***:\n# Machine code for function f: NoPHIs\nsave "
      "points:\n%bb.0\n\n"
      "bb.0:\n  noconvergent S_BARRIER\n  PseudoRET implicit killed $x10\n"
      "  Return debug-location !28; /a.c:2:51\n\n"
      "# End machine code for function f.\n\n"
      "*** IR Dump After D (d) on f ***\n # Machine code for function f: NoPHIs\n+Frame "
      "Objects:\n+save points are empty\n bb.0:\n"
      "; *** IR Dump After E on [module] ***\n; ModuleID = 'w'\n$\"??0A@@\" = comdat "
      "any\n\ndeclare void @f()\n";
  const auto trace = traceOf(log);
  EXPECT_EQ(exported(*trace), log);
  EXPECT_THAT(trace->warnings(), IsEmpty());
}

TEST(TypedIr, HasNoForeignLines) {
  const ScratchFolder folder;
  const std::string log = after("A", "func.func @f() {\n  a.one\nterminator\n}\n");
  must(ingest(folder.write("log", log), folder / "trace", {.isTyped = true}));
  EXPECT_EQ(exported(*must(Trace::open(folder / "trace"))), log);
}

} // namespace
} // namespace irscope::test
