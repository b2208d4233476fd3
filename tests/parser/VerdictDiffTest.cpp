// A verdict and its diff never disagree.

#include "core/query/diff/StageDiff.h"
#include "parser/OpenTrace.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>

namespace irscope::test {
namespace {

void expectDiffsAgree(const Trace &trace) {
  for (const Stage &stage : trace.stages()) {
    if (stage.verdict == Verdict::Unknown)
      continue;
    const Result<Diff> diff = diffStage(trace, stage.index, Extent::Unit, DiffMode::Structural);
    // The compiler may state a verdict and print no IR.
    if (!diff) {
      EXPECT_EQ(diff.error().kind, ErrorKind::Unsupported);
      continue;
    }
    EXPECT_EQ(diff->linesAdded + diff->linesRemoved > 0 || diff->foldsEveryChange,
              stage.verdict == Verdict::Changed)
        << "stage " << stage.index << ' ' << stage.pass << ' ' << stage.operation << ": "
        << stage.reason;
  }
}

/// One to eight of the steps, joined by commas.
std::string randomPipeline(std::span<const std::string_view> steps, std::mt19937 &random) {
  std::vector<std::string_view> chosen(1 + random() % 8);
  std::ranges::generate(chosen, [&] { return steps[random() % steps.size()]; });
  return fmt::format("{}", fmt::join(chosen, ","));
}

/// Each of the flags, or not.
std::vector<std::string> someOf(std::vector<std::string> flags, std::mt19937 &random) {
  std::erase_if(flags, [&](const std::string &) { return random() % 3 != 0; });
  return flags;
}

TEST(VerdictAndDiff, AgreeUnderRandomMlirPipelines) {
  constexpr std::array<std::string_view, 10> steps{
      "cse",
      "canonicalize",
      "inline",
      "symbol-dce",
      "strip-debuginfo",
      "func.func(cse,sccp)",
      "func.func(convert-linalg-to-affine-loops,canonicalize)",
      "lower-affine,convert-scf-to-cf",
      "gpu.module(gpu.func(canonicalize,cse))",
      "composite-fixed-point-pass{pipeline=cse}"};
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const std::string pipeline = randomPipeline(steps, random);
    std::vector<std::string> flags =
        someOf({"--mlir-print-debuginfo", "--mlir-print-op-generic", "--mlir-print-local-scope",
                "--mlir-print-ir-module-scope", "--mlir-print-ir-before-all",
                "--mlir-print-value-users", "--mlir-elide-elementsattrs-if-larger=1"},
               random);
    flags.insert(flags.end(),
                 {"--mlir-disable-threading",
                  seed % 4 == 0 ? "--mlir-print-ir-before-all" : "--mlir-print-ir-after-all"});
    SCOPED_TRACE(fmt::format("{} {}", pipeline, fmt::join(flags, " ")));
    expectDiffsAgree(*traceOf(runMlirOpt(seed % 2 == 0 ? "tests/parser/programs/functions.mlir"
                                                       : "tests/parser/programs/namesakes.mlir",
                                         "cse," + pipeline, flags)));
  }
}

TEST(VerdictAndDiff, AgreeUnderRandomLlvmPipelines) {
  constexpr std::array<std::string_view, 10> steps{"globaldce",
                                                   "globalopt",
                                                   "inferattrs",
                                                   "function(sroa,simplifycfg)",
                                                   "function(instnamer)",
                                                   "function(instcombine<no-verify-fixpoint>,gvn)",
                                                   "cgscc(inline,function-attrs,argpromotion)",
                                                   "function(loop-mssa(loop-rotate,licm))",
                                                   "function(loop(indvars,loop-deletion))",
                                                   "strip"};
  const std::array programs{
      llvmIrOf("sorting.c", {"-O2", "-Xclang", "-disable-llvm-passes"}),
      llvmIrOf("numeric.c", {"-O2", "-g", "-Xclang", "-disable-llvm-passes"})};
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> command =
        someOf({"-print-module-scope", "-print-loop-func-scope", "-print-before-all"}, random);
    command.insert(command.begin(),
                   {"opt-22", "-S", "-passes=globaldce," + randomPipeline(steps, random),
                    seed % 4 == 0   ? "-print-before-all"
                    : seed % 4 == 1 ? "-print-changed"
                                    : "-print-after-all"});
    if (seed % 4 == 1)
      std::erase(command, "-print-before-all");
    SCOPED_TRACE(fmt::format("{}", fmt::join(command, " ")));
    expectDiffsAgree(*traceOf(runProgram(command, programs[random() % 2]).err));
  }
}

TEST(VerdictAndDiff, AgreeFromSourceToMachineCode) {
  expectDiffsAgree(
      *traceOf(runProgram({"clang-22", "-O2", "-S", "-o", "/dev/null", "-mllvm", "-print-after-all",
                           sourcePath("tests/parser/programs/shapes.cc")})
                   .err));
}

TEST(VerdictAndDiff, AgreeOnAFirstPassWhoseInputIsSpelledOtherwise) {
  const ScratchFolder folder;
  const std::string code = "define void @f() {\n  ret void\n}\n";
  const std::string log = folder.write(
      "log", "; *** IR Dump After A on [module] ***\n; ModuleID = 'b'\nsource_filename = \"b\"\n"
             "target datalayout = \"e\"\n\n" +
                 code);
  const auto withInput = [&](const std::string &layout) {
    return must(
        openTrace(log, {.input = folder.write("a.ll", "; ModuleID = 'a'\n" + layout + code)}));
  };
  EXPECT_EQ(verdictsOf(*withInput("")), "n");
  expectDiffsAgree(*withInput(""));
  EXPECT_EQ(verdictsOf(*withInput("target datalayout = \"E\"\n")), "u");
}

TEST(VerdictAndDiff, AgreeWhereAnAliasStandsForSeveralLines) {
  const auto global = [](std::string_view value) {
    return fmt::format("func.func @f() {{\n  %0 = x.data {} : i8\n  x.use %0\n}}\n", value);
  };
  const std::string list = "#x.list<2, [\n    dense<1>,\n    dense<2>,\n]>";
  const std::string other = "#x.list<2, [\n    dense<1>,\n    dense<3>,\n]>";
  const auto trace =
      traceOf("// -----// IR Dump After A //----- //\n#list = " + list + "\nmodule {\n" +
              global("#list") + "}\n\n\n" + after("B", global(list)) + after("C", global(other)));
  EXPECT_EQ(verdictsOf(*trace), "unc");
  expectDiffsAgree(*trace);
}

} // namespace
} // namespace irscope::test
