#include "core/query/history/PassTotals.h"
#include "core/query/module/StageText.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string function(std::string_view name, std::string_view operation) {
  return fmt::format("func.func @{}() {{\n  {}\n}}\n", name, operation);
}

std::string module(const std::string &body) {
  return "module {\n" + body + "}\n";
}

const std::string f1 = function("f", "x.one");
const std::string f2 = function("f", "x.two");
const std::string g1 = function("g", "x.one");

TEST(Verdicts, AFunctionIsComparedWithItselfInTheModule) {
  const auto trace = traceOf(after("A", module(f1 + g1)) + after("B", f2) + after("B", g1) +
                             after("C", module(f2 + g1)) + after("D", module(f2)));
  EXPECT_EQ(verdictsOf(*trace), "ucnnc");
  EXPECT_EQ(trace->stages()[1].symbol, "f");
  EXPECT_EQ(trace->stages()[3].operation, "builtin.module");
}

TEST(Verdicts, TheFirstModuleDumpIsJudgedByTheFunctionsSeenSoFar) {
  EXPECT_EQ(verdictsOf(*traceOf(after("A", f1) + after("B", module(f2)))), "uc");
  EXPECT_EQ(verdictsOf(*traceOf(after("A", f1) + after("B", module(f1)))), "uu");
}

TEST(Verdicts, ValuesAtModuleLevelAreFollowedAcrossOperations) {
  const std::string defined = "%0 = x.a\n%1 = x.b\n";
  EXPECT_EQ(verdictsOf(*traceOf(after("A", module(defined + "x.loop %0 {\n}\n")) +
                                after("B", module(defined + "x.loop %1 {\n}\n")))),
            "uc");
}

TEST(Verdicts, ALoweredModuleIsKnownByWhatItDefinesAndNotByWhatItDeclares) {
  const auto lowered = [](std::string_view name) {
    return fmt::format("module {{\n  llvm.func @fma()\n  llvm.func @{}() {{\n    x.two\n  }}\n}}\n",
                       name);
  };
  const auto program = [](const std::string &a, const std::string &b) {
    return module("x.holder @a {\n" + a + "}\nx.holder @b {\n" + b + "}\n");
  };
  const auto nested = [](const std::string &body) {
    return "// -----// IR Dump After B (b) //----- //\n" + body + "\n";
  };
  const auto trace =
      traceOf(after("A", program(module(f1), module(g1))) + nested(lowered("f")) +
              nested(lowered("g")) + after("C", program(lowered("f"), lowered("g"))));
  EXPECT_EQ(verdictsOf(*trace), "uccn");
}

TEST(Verdicts, LocationsAloneAreCosmetic) {
  const auto trace = traceOf(after("A", function("f", "x.y loc(\"a\":1:1)")) +
                             after("B", function("f", "x.y loc(unknown)")));
  EXPECT_EQ(verdictsOf(*trace), "uc");
  EXPECT_TRUE(trace->stages()[1].cosmetic);
}

TEST(Verdicts, AChangedResourceIsAChange) {
  const auto withBlob = [](std::string_view blob) {
    return module(f1) + fmt::format("\n{{-#\n  builtin: {{\n    b: \"{}\"\n  }}\n#-}}\n", blob);
  };
  EXPECT_EQ(verdictsOf(*traceOf(after("A", withBlob("0x01")) + after("B", withBlob("0x02")) +
                                after("C", withBlob("0x02")))),
            "ucn");
}

TEST(Verdicts, SayWhatTheLogHides) {
  const std::string skipped = "func.func @f() {...}\n";
  EXPECT_THAT(traceOf(after("A", skipped) + after("B", skipped))->stages()[1].reason,
              HasSubstr("--mlir-print-skip-regions"));
  const std::string elided = function("f", "x.y dense_resource<__elided__>");
  EXPECT_THAT(traceOf(after("A", elided) + after("B", elided))->stages()[1].reason,
              HasSubstr("elided"));
}

TEST(Verdicts, GenericFormAfterAFailureMeansInvalidIrOnlyInNewerMlir) {
  const std::string generic = "\"func.func\"() <{sym_name = \"f\"}> ({\n}) : () -> ()\n";
  EXPECT_EQ(verdictsOf(*traceOf(after("A (a)", f1) + after("B Failed (b)", generic))), "uc");
  EXPECT_EQ(verdictsOf(*traceOf(after("A", f1) + after("B Failed", generic))), "uu");
}

TEST(Verdicts, ACutDumpIsUnknownAndSoIsTheChangeAfterIt) {
  const std::string cut = after("B", "func.func @f() {\n  x.tw");
  const auto trace = traceOf(after("A", f1) + cut + after("C", f2) + after("D", f1));
  EXPECT_EQ(verdictsOf(*trace), "uuuc");
  EXPECT_EQ(must(dumpedText(*trace, 2, Side::After)), "func.func @f() {\n  x.tw\n");
  EXPECT_THAT(mustFail(stageText(*trace, 2, Side::After, Extent::Whole)).message,
              HasSubstr("cut short"));
}

TEST(Verdicts, InterleavedTwinsAreNeverAFalseNoOp) {
  const auto kernels = [](const std::string &a, const std::string &b) {
    return module("gpu.module @a {\n" + a + "}\ngpu.module @b {\n" + b + "}\n");
  };
  // Each twin is changed by B, in an order that a single thread would not print.
  const auto trace = traceOf(after("A", kernels(f1, f1)) + after("B", f2) + after("B", f2) +
                             after("C", f2) + after("C", f2) + after("D", kernels(f2, f2)));
  EXPECT_THAT(verdictsOf(*trace), testing::MatchesRegex("uc[cu]nnn"));
}

TEST(Verdicts, KernelsOfOneNameNeedNoDumpOfTheirParents) {
  const std::string kernel = "gpu.func @k() {\n  x.one\n}\n";
  const auto trace =
      traceOf(after("A", kernel) + after("B", kernel) + after("A", kernel) + after("B", kernel));
  EXPECT_EQ(verdictsOf(*trace), "unun");
  EXPECT_EQ(compilationsOf(*trace), "1111");
  EXPECT_THAT(must(stageText(*trace, 1, Side::After, Extent::Whole)), HasSubstr("gpu.module"));
}

TEST(Verdicts, UnnamedSiblingsAreKeptApart) {
  const auto nested = [](const std::string &body) { return "builtin.module {\n" + body + "}\n"; };
  const std::string root = module(f1 + nested(f1) + nested(f2));
  const auto trace = traceOf(after("A", root) + after("B", nested(f1)) + after("C", nested(f1)) +
                             after("B", nested(f2)) + after("C", nested(f2)) + after("D", root));
  EXPECT_EQ(verdictsOf(*trace), "unnnnn");
}

TEST(Verdicts, ABeforeDumpOwnsTheChangeThatFollowsIt) {
  const auto trace = traceOf(before("A", module(f1)) + before("B", f1) + before("C", module(f2)) +
                             before("D", module(f2)));
  EXPECT_EQ(verdictsOf(*trace), "ncnu");
  EXPECT_EQ(must(dumpedText(*trace, 2, Side::Before)), f1);
  EXPECT_EQ(must(dumpedText(*trace, 2, Side::After)), f2);
}

TEST(Verdicts, ABareFileIsOneStage) {
  const std::string text = "// Two functions.\n#m = 1\n" + f1 + "#n = 2\n" + g1;
  const auto trace = traceOf(text);
  EXPECT_EQ(verdictsOf(*trace), "u");
  EXPECT_EQ(must(stageText(*trace, 1, Side::After, Extent::Whole)), text);
}

TEST(Diagnostics, BelongToThePassWhoseHeaderFollows) {
  const auto stagesOf = [](const std::string &log) {
    std::vector<int> stages;
    for (const Diagnostic &diagnostic : must(traceOf(log)->diagnostics()))
      stages.push_back(diagnostic.stage.value_or(0));
    return stages;
  };
  const std::string error = "a.mlir:1:1: error: no\na.mlir:1:1: note: here\n";
  EXPECT_THAT(stagesOf(after("A", f1) + error + after("B Failed", f1) + error),
              ElementsAre(2, 2, 0, 0));
  EXPECT_THAT(stagesOf(before("A", f1) + error + before("B", f1)), ElementsAre(1, 1));
  // With threads they are held back until every function is done.
  EXPECT_THAT(stagesOf(after("A Failed", f1) + after("A", g1) + error), ElementsAre(1, 1));
}

TEST(PassTotals, NeverCountAWrapperOrAFailureAsANoOp) {
  const auto trace =
      traceOf(after("CSE (cse)", f1) + after("CSE (cse)", f1) + after("CSE (cse)", f2) +
              after("Inliner (inline)", f2) + after("CSE Failed (cse)", f2));
  const std::vector<PassTotals> totals = totalsByPass(trace->stages());
  ASSERT_EQ(totals.size(), 2U);
  EXPECT_EQ(std::tuple(totals[0].runs, totals[0].noOps, totals[0].changed, totals[0].unknown),
            std::tuple(4, 1, 1, 1));
  EXPECT_EQ(std::tuple(totals[1].pass, totals[1].noOps), std::tuple("Inliner", 0));
}

TEST(ReplayModule, BorrowsWhatTheFunctionDumpsSoFarLack) {
  const std::string callee = function("callee", "x.load @table");
  const std::string caller = function("caller", "call @callee()");
  const auto trace = traceOf(after("A", callee) + after("A", g1) + after("A", caller) +
                             after("B", module("x.global @table\n" + callee + g1 + caller)));
  const ReplayModule first = must(replayModule(*trace, 1, Side::After));
  EXPECT_THAT(first.borrowedSymbols, ElementsAre("caller", "table"));
  EXPECT_THAT(first.text, HasSubstr("  x.global @table\n"));
  EXPECT_THAT(must(replayModule(*trace, 1, Side::After, "g")).borrowedSymbols,
              testing::Contains("g"));
  EXPECT_THAT(must(replayModule(*trace, 4, Side::After)).borrowedSymbols, ElementsAre());
  EXPECT_EQ(must(firstStageDefining(*trace, "caller")), 3);
  EXPECT_EQ(must(firstStageDefining(*trace, "absent")), 0);
}

TEST(ReplayModule, PutsAKernelBackInItsModule) {
  const auto trace =
      traceOf(after("A", f1) + after("B", module("gpu.module @m {\n" + f2 + "}\n" +
                                                 function("host", "gpu.launch_func @m::@f"))));
  const ReplayModule replayed = must(replayModule(*trace, 1, Side::After));
  EXPECT_THAT(replayed.borrowedSymbols, ElementsAre("m", "host"));
  EXPECT_THAT(replayed.text, HasSubstr("  gpu.module @m {\n    func.func @f() {\n      x.one\n"));
}

} // namespace
} // namespace irscope::test
