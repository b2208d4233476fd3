// Several compilations in one log give the verdicts that each gives alone.

#include "core/query/module/StageText.h"
#include "core/support/Files.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

void expectKeptApart(const std::vector<std::string> &logs) {
  std::string joined;
  std::string verdicts;
  std::string compilations;
  for (char number = '1'; const std::string &log : logs) {
    const auto alone = traceOf(log);
    EXPECT_EQ(compilationsOf(*alone), std::string(alone->stages().size(), '1'));
    joined += log;
    verdicts += verdictsOf(*alone);
    compilations.append(alone->stages().size(), number++);
  }
  const auto trace = traceOf(joined);
  EXPECT_EQ(compilationsOf(*trace), compilations);
  EXPECT_EQ(verdictsOf(*trace), verdicts);
}

std::string sample(const std::string &name) {
  return must(readFile(sourcePath("sample_dumps/" + name + ".log")));
}

TEST(Compilations, OfAnyTwoSamples) {
  const std::vector<std::string> names{"elementwise", "matmul", "hostmix", "staged", "tiling-bug"};
  for (const std::string &first : names) {
    for (const std::string &second : names) {
      SCOPED_TRACE(testing::Message() << first << ", " << second);
      expectKeptApart({sample(first), sample(second)});
    }
  }
}

TEST(Compilations, OfShortMlirPipelines) {
  const std::string functions = "tests/parser/programs/functions.mlir";
  const std::string softmax = "sample_dumps/programs/softmax.mlir";
  const std::string matmul = "sample_dumps/programs/matmul.mlir";
  for (const char *phase : {"--mlir-print-ir-after-all", "--mlir-print-ir-before-all"}) {
    for (const char *pipeline : {"cse,one-shot-bufferize,convert-linalg-to-loops,cse",
                                 "func.func(cse,linalg-generalize-named-ops,canonicalize),one-shot-"
                                 "bufferize,func.func(convert-linalg-to-loops,cse)"}) {
      SCOPED_TRACE(testing::Message() << phase << ' ' << pipeline);
      const auto log = [&](const std::string &program) {
        return runMlirOpt(program, pipeline, {phase, "--mlir-disable-threading"});
      };
      expectKeptApart({log(softmax), log(softmax), log(matmul), log(functions)});
    }
  }
}

TEST(Compilations, APipelineThatRepeatsItselfIsOne) {
  const auto trace = traceOf(runMlirOpt("tests/parser/programs/functions.mlir",
                                        "cse,canonicalize,cse,canonicalize,cse,canonicalize",
                                        {"--mlir-print-ir-after-all"}));
  EXPECT_EQ(compilationsOf(*trace), "111111");
}

TEST(Compilations, EndWithAFailureAndItsWrappers) {
  const std::string f = "func.func @f() {\n}\n";
  const std::string g = "func.func @g() {\n}\n";
  const std::string module = "module {\n" + f + g + "}\n";
  const auto trace = traceOf(after("A", module) + after("B Failed", f) + after("B", g) +
                             after("W Failed", module) + after("C", module));
  EXPECT_EQ(compilationsOf(*trace), "11112");
}

TEST(Compilations, OfLlvm) {
  const auto opt = [](const char *program, const char *passes) {
    return runProgram({"opt-22", passes, "-print-after-all", "-o", "/dev/null"},
                      llvmIrOf(program, {"-O2", "-Xclang", "-disable-llvm-passes"}))
        .err;
  };
  const std::string numeric = opt("numeric.c", "-O1");
  const std::string brief = opt("sorting.c", "-passes=globaldce,function(sroa)");
  const std::string llc = runProgram({"llc-22", "-O0", "-print-after-all", "-o", "/dev/null"},
                                     "define void @f() {\n  ret void\n}\n")
                              .err;
  expectKeptApart({numeric, numeric, brief, brief, llc, llc, numeric});
}

TEST(Compilations, LlvmMayRunInTheMiddleOfMlir) {
  const std::string module = "module {\n  func.func @f() {\n  }\n}\n";
  const auto llvm = [](const char *pass) {
    return fmt::format("; *** IR Dump After {} on f ***\ndefine void @f() {{\n  ret void\n}}\n",
                       pass);
  };
  const auto trace = traceOf(after("A", module) + llvm("SROAPass") + llvm("GVNPass") +
                             after("B", "func.func @f() {\n}\n"));
  EXPECT_EQ(compilationsOf(*trace), "1221");
  EXPECT_EQ(verdictsOf(*trace), "uunn");
  EXPECT_EQ(must(stageText(*trace, 4, Side::Before, Extent::Whole)), module);
}

} // namespace
} // namespace irscope::test
