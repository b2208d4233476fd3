// Checks verdicts from an after-only log against the compiler's own Before and After text.

#include "core/query/diff/StageDiff.h"
#include "tests/parser/Logs.h"
#include "tests/parser/TrueRuns.h"
#include "tests/support/Expect.h"
#include "tests/support/Process.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace irscope::test {
namespace {

struct Pipeline {
  std::string name;
  std::string program;
  std::string passes;
  /// The runs on units that no earlier dump shows, counted from the program and the pipeline.
  size_t firstSights = 1;
};

const std::string functions = "tests/parser/programs/functions.mlir";
const std::string duplicateSymbols = "tests/parser/programs/namesakes.mlir";

const std::vector<Pipeline> pipelines{
    {"AlternatingScopes", functions,
     "cse,func.func(canonicalize,cse),symbol-dce,cse,func.func(convert-linalg-to-loops,lower-"
     "affine,"
     "canonicalize),canonicalize,strip-debuginfo,func.func(convert-scf-to-cf,cse),convert-to-llvm,"
     "llvm.func(canonicalize,cse),reconcile-unrealized-casts,cse"},
    // Six functions, and then the module, which nothing changes.
    {"FunctionsFirst", functions, "func.func(cse,canonicalize,cse),cse,symbol-dce,func.func(cse)",
     7},
    {"Wrappers", functions,
     "cse,inline,func.func(cse),composite-fixed-point-pass{pipeline=canonicalize},cse"},
    {"DuplicateSymbols", duplicateSymbols,
     "symbol-dce,gpu.module(gpu.func(canonicalize,cse,canonicalize)),builtin.module(func.func(cse),"
     "canonicalize,cse),cse,gpu.module(gpu.func(cse),convert-gpu-to-nvvm,llvm.func(cse,cse))"},
    {"OneRunEachOnDuplicateSymbols", duplicateSymbols,
     "symbol-dce,gpu.module(gpu.func(canonicalize)),cse"},
    // Four kernels, two modules and the root.
    {"DuplicateSymbolsFirst", duplicateSymbols,
     "gpu.module(gpu.func(canonicalize,cse,canonicalize)),builtin.module(canonicalize,cse),cse", 7},
    {"ToBinary", "sample_dumps/programs/softmax.mlir",
     "canonicalize,one-shot-bufferize{bufferize-function-boundaries},func.func(cse,"
     "convert-linalg-to-parallel-loops,gpu-map-parallel-loops,convert-parallel-loops-to-gpu),"
     "gpu-kernel-outlining,gpu.module(gpu.func(cse,canonicalize)),lower-affine,convert-scf-to-cf,"
     "nvvm-attach-target{chip=sm_80},gpu.module(convert-gpu-to-nvvm,cse,canonicalize,cse),cse,"
     "gpu-to-llvm,reconcile-unrealized-casts,gpu-module-to-binary{format=isa},cse"},
};

struct Printing {
  std::string name;
  std::vector<std::string> flags;
};

const std::vector<Printing> printings{
    {"Plain", {}},
    {"ModuleScope", {"--mlir-print-ir-module-scope"}},
    {"Generic", {"--mlir-print-op-generic"}},
    {"Locations", {"--mlir-print-debuginfo"}},
    {"Everything",
     {"--mlir-print-ir-module-scope", "--mlir-print-op-generic", "--mlir-print-debuginfo"}},
    {"LocalScope", {"--mlir-print-local-scope"}},
    {"ValueUsers", {"--mlir-print-value-users", "--mlir-print-unique-ssa-ids"}},
};

class Oracle : public testing::TestWithParam<std::tuple<Pipeline, Printing>> {
protected:
  static std::string makeLog(std::vector<std::string> flags) {
    const auto &[pipeline, printing] = GetParam();
    flags.emplace_back("--mlir-disable-threading");
    flags.insert(flags.end(), printing.flags.begin(), printing.flags.end());
    return runMlirOpt(pipeline.program, pipeline.passes, flags);
  }
};

TEST_P(Oracle, AfterOnlyVerdictsAgreeWithBeforeAndAfterText) {
  const std::string both = makeLog({"--mlir-print-ir-after-all", "--mlir-print-ir-before-all"});
  const std::vector<TrueRun> runs = trueRuns(both);
  const auto trace = traceOf(makeLog({"--mlir-print-ir-after-all"}));
  const auto fullTrace = traceOf(both);
  ASSERT_GE(runs.size(), 5U) << both;
  ASSERT_EQ(trace->stages().size(), runs.size());
  ASSERT_EQ(fullTrace->stages().size(), runs.size());

  size_t unknown = 0;
  for (const Stage &stage : trace->stages()) {
    SCOPED_TRACE(fmt::format("stage {}, {}: {}", stage.index, stage.pass, stage.reason));
    const TrueRun &run = runs[stage.index - 1];
    const std::string_view truth = run.before == run.after ? "no-op" : "changed";
    EXPECT_FALSE(stage.failed);
    EXPECT_EQ(nameOf(fullTrace->stages()[stage.index - 1].verdict), truth);
    EXPECT_EQ(stage.wrapper, run.hasNestedRuns);
    EXPECT_EQ(fullTrace->stages()[stage.index - 1].parent != 0, run.nestedInWrapper);
    EXPECT_EQ(stage.compilation, 1);
    if (stage.verdict == Verdict::Unknown) {
      unknown += run.nestedInWrapper || run.hasNestedRuns ? 0 : 1;
      continue;
    }
    EXPECT_EQ(nameOf(stage.verdict), truth);
    const Diff diff = must(diffStage(*trace, stage.index, Extent::Unit, DiffMode::Structural));
    EXPECT_EQ(diff.linesAdded + diff.linesRemoved > 0 || diff.foldsEveryChange,
              stage.verdict == Verdict::Changed);
  }
  const bool moduleScope = both.find("' operation") != std::string::npos;
  EXPECT_EQ(unknown, moduleScope ? 1 : std::get<Pipeline>(GetParam()).firstSights)
      << verdictsOf(*trace);
}

TEST_P(Oracle, BeforeOnlyVerdictsAgreeWithBeforeAndAfterText) {
  std::vector<TrueRun> runs =
      trueRuns(makeLog({"--mlir-print-ir-after-all", "--mlir-print-ir-before-all"}));
  std::ranges::sort(runs, {}, &TrueRun::start);
  const auto trace = traceOf(makeLog({"--mlir-print-ir-before-all"}));
  ASSERT_EQ(trace->stages().size(), runs.size());
  for (const Stage &stage : trace->stages()) {
    const TrueRun &run = runs[stage.index - 1];
    if (stage.verdict != Verdict::Unknown)
      EXPECT_EQ(stage.verdict == Verdict::NoOp, run.before == run.after) << stage.index;
  }
  EXPECT_LE(std::ranges::count(verdictsOf(*trace), 'u') * 2, std::ssize(runs))
      << verdictsOf(*trace);
}

INSTANTIATE_TEST_SUITE_P(
    MlirOpt, Oracle, testing::Combine(testing::ValuesIn(pipelines), testing::ValuesIn(printings)),
    [](const auto &info) { return std::get<0>(info.param).name + std::get<1>(info.param).name; });

TEST(WholeModule, IsWhatTheCompilerPrintsAtModuleScope) {
  for (const Pipeline &pipeline : {pipelines[0], pipelines[3]}) {
    std::vector<std::string> flags{"--mlir-print-ir-after-all", "--mlir-disable-threading"};
    const auto spliced = traceOf(runMlirOpt(pipeline.program, pipeline.passes, flags));
    flags.emplace_back("--mlir-print-ir-module-scope");
    const auto whole = traceOf(runMlirOpt(pipeline.program, pipeline.passes, flags));
    std::set<std::string> checked;
    for (const Stage &stage : spliced->stages()) {
      const std::string text = must(stageText(*spliced, stage.index, Side::After, Extent::Whole));
      if (stage.verdict != Verdict::Changed || !checked.insert(text).second)
        continue;
      // Parsing and printing it again gives the root's own spelling.
      const Finished reprinted = runProgram({"mlir-opt-22"}, text);
      const Finished expected =
          runProgram({"mlir-opt-22"}, must(dumpedText(*whole, stage.index, Side::After)));
      ASSERT_EQ(reprinted.status, 0) << reprinted.err;
      EXPECT_EQ(reprinted.out, expected.out) << "stage " << stage.index;
    }
  }
}

TEST(Threads, InterleavedFunctionsKeepTheirVerdicts) {
  const Pipeline &pipeline = pipelines[0];
  const auto byUnit = [&](const std::vector<std::string> &flags) {
    std::map<std::string, std::string> verdicts;
    const auto trace = traceOf(runMlirOpt(pipeline.program, pipeline.passes, flags));
    for (const Stage &stage : trace->stages())
      verdicts[stage.symbol] += nameOf(stage.verdict);
    return verdicts;
  };
  EXPECT_EQ(byUnit({"--mlir-print-ir-after-all"}),
            byUnit({"--mlir-print-ir-after-all", "--mlir-disable-threading"}));
}

/// Deals the dumps of each top-level operation out in a random order, as threads would print them.
TEST(Threads, AnyInterleavingOfDuplicateSymbolsGivesNoWrongVerdict) {
  const std::string passes = "symbol-dce,gpu.module(gpu.func(cse,canonicalize,cse)),cse";
  const std::string log = runMlirOpt(duplicateSymbols, passes,
                                     {"--mlir-print-ir-after-all", "--mlir-disable-threading"});
  const std::vector<TrueRun> runs = trueRuns(runMlirOpt(
      duplicateSymbols, passes,
      {"--mlir-print-ir-after-all", "--mlir-print-ir-before-all", "--mlir-disable-threading"}));
  const std::vector<std::string> dumps = cutAtHeaders(log);
  constexpr size_t kernels = 4;
  constexpr size_t passesEach = 3;
  ASSERT_EQ(dumps.size(), kernels * passesEach + 2);
  int known = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::vector<size_t> turns(kernels * passesEach);
    for (size_t i = 0; i < turns.size(); ++i)
      turns[i] = i / passesEach;
    std::ranges::shuffle(turns, std::mt19937(seed));
    std::vector<size_t> order{0};
    for (std::array<size_t, kernels> done{}; const size_t kernel : turns)
      order.push_back(1 + kernel * passesEach + done[kernel]++);
    order.push_back(dumps.size() - 1);
    std::string shuffled;
    for (const size_t index : order)
      shuffled += dumps[index];
    const auto trace = traceOf(shuffled);
    for (const Stage &stage : trace->stages()) {
      const TrueRun &run = runs[order[stage.index - 1]];
      known += stage.verdict == Verdict::Unknown ? 0 : 1;
      ASSERT_TRUE(stage.verdict == Verdict::Unknown ||
                  (stage.verdict == Verdict::NoOp) == (run.before == run.after))
          << "seed " << seed << ", stage " << stage.index << ": " << verdictsOf(*trace) << ' '
          << testing::PrintToString(order);
    }
  }
  EXPECT_GT(known, 300);
}

} // namespace
} // namespace irscope::test
