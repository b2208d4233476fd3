#include "tests/app/Running.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Each kernel has a `@k`. Only the second's has anything for CSE to do.
const std::string kernels = R"(
func.func @host() { return }
gpu.module @first {
  gpu.func @k(%x: f32) kernel {
    gpu.printf "%f", %x : f32
    gpu.return
  }
}
gpu.module @second {
  gpu.func @k(%x: f32) kernel {
    %0 = arith.addf %x, %x : f32
    %1 = arith.addf %x, %x : f32
    gpu.printf "%f %f", %0, %1 : f32, f32
    gpu.return
  }
}
)";

/// 1 is on the module, 2 on @host, 3 and 4 in @first, 5 and 6 in @second, and 7 on the module.
std::string kernelLog(const Words &flags = {"--mlir-print-ir-after-all"}) {
  return mlirLog(kernels,
                 "symbol-dce,func.func(cse),gpu.module(lower-affine,gpu.func(cse)),symbol-dce",
                 flags);
}

json passes(std::string_view log, const Words &options, int status = 0) {
  Words words{"passes", "-"};
  words.insert(words.end(), options.begin(), options.end());
  return reportOf(words, log, status);
}

std::vector<int> listed(std::string_view log, const Words &options) {
  std::vector<int> indexes;
  const json report = passes(log, options);
  for (const json &stage : report["stages"])
    indexes.push_back(stage["index"]);
  return indexes;
}

std::vector<std::pair<int, int>> rangesOf(const json &rows) {
  std::vector<std::pair<int, int>> ranges;
  for (const json &row : rows)
    ranges.emplace_back(row["first"], row["last"]);
  return ranges;
}

/// A function of eight operations of one dialect.
std::string function(const std::string &name, const std::string &dialect) {
  std::string text = "func.func @" + name + "() {\n";
  for (int i = 0; i < 8; ++i)
    text += "  " + dialect + ".op\n";
  return text + "  return\n}\n";
}

std::string dumps(int count, const std::string &pass, const std::string &ir) {
  std::string log;
  for (int i = 0; i < count; ++i)
    log += fmt::format("// -----// IR Dump After {}{} //----- //\n{}\n", pass, i, ir);
  return log;
}

TEST(Passes, FiltersCombineAndKeepTheNumbers) {
  const std::string log = kernelLog();
  EXPECT_THAT(listed(log, {"--pass", "cse"}), ElementsAre(2, 4, 6));
  EXPECT_THAT(listed(log, {"--pass", "CSE", "--pass", "lower-affine"}), ElementsAre(2, 3, 4, 5, 6));
  EXPECT_THAT(listed(log, {"--pass", "*-*ce"}), ElementsAre(1, 7));
  EXPECT_THAT(listed(log, {"--pass", "cse", "--from", "3", "--to", "5"}), ElementsAre(4));
  EXPECT_THAT(listed(log, {"--verdict", "changed", "--verdict", "unknown"}), ElementsAre(1, 6));
  EXPECT_THAT(listed(log, {"--pass", "cse", "--hide-noops"}), ElementsAre(6));
  EXPECT_THAT(listed(log, {"--verdict", "failed"}), IsEmpty());
}

TEST(Passes, ASymbolTakesWhatIsNestedInIt) {
  for (const std::string &log :
       {kernelLog(), kernelLog({"--mlir-print-ir-after-all", "--mlir-print-ir-module-scope"})}) {
    EXPECT_THAT(listed(log, {"--symbol", "second"}), ElementsAre(5, 6));
    EXPECT_THAT(listed(log, {"--symbol", "@first", "--symbol", "host"}), ElementsAre(2, 3, 4));
    EXPECT_THAT(listed(log, {"--symbol", "k"}), ElementsAre(4, 6));
  }
}

TEST(Passes, LlvmNamesMayBeThoseOfTheSourceAndOfOpt) {
  const std::string log = llvmLog("int f(int) __asm__(\"_ZN5space3sumEi\");\n"
                                  "int f(int x) { return x; } int g(int x) { return x + 1; }",
                                  "function(sroa,early-cse)");
  for (const char *name : {"_ZN5space3sumEi", "space::sum(int)", "space::sum", "sum", "*::sum*"})
    EXPECT_THAT(listed(log, {"--symbol", name}), ElementsAre(1, 2)) << name;
  EXPECT_THAT(listed(log, {"--pass", "early-cse"}), ElementsAre(2, 4));
}

TEST(Passes, AnExactNameShutsOutLooserOnes) {
  const std::string ir = function("f", "a");
  const std::string log = "// -----// IR Dump After Canonicalizer (canonicalize) //----- //\n" +
                          ir + "\n// -----// IR Dump After CanonicalizePass (my-own) //----- //\n" +
                          ir;
  EXPECT_THAT(listed(log, {"--pass", "canonicalize"}), ElementsAre(1));
}

TEST(Passes, NoMatchGivesAnEmptyListAndAHint) {
  const std::string log = kernelLog();
  const json report = passes(log, {"--pass", "affine", "--symbol", "sec"});
  EXPECT_EQ(report["stages"], json::array());
  EXPECT_THAT(report["hints"].get<Words>(),
              ElementsAre(HasSubstr("lower-affine"), HasSubstr("second")));
  EXPECT_THAT(
      passes(mlirLog(kernels, "cse,symbol-dce"), {"--symbol", "host"})["hints"].get<Words>(),
      ElementsAre(HasSubstr("stages 1 to 2")));
  EXPECT_EQ(passes(log, {"--outline", "--verdict", "failed"})["phases"], json::array());
}

TEST(Passes, BadValuesAreBadUsage) {
  const std::string log = kernelLog();
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--verdict", "same"}, "no-op"},      {{"--to", "8"}, "1 to 7"},
      {{"--from", "x"}, "--from"},           {{"--from", "5", "--to", "4"}, "backwards"},
      {{"--symbol", ""}, "cannot be empty"}, {{"--all"}, "--outline"}};
  for (const auto &[options, message] : cases) {
    Words words{"passes", "-"};
    words.insert(words.end(), options.begin(), options.end());
    const Finished finished = runIrscope(words, log);
    EXPECT_EQ(finished.status, 2) << message;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
}

TEST(PassesOutline, PhasesEndWhereTheDialectsChange) {
  const json phases =
      passes(dumps(30, "A", function("f", "high")) + dumps(7, "B", function("f", "middle")) +
                 dumps(40, "C", function("f", "low")),
             {"--outline"})["phases"];
  EXPECT_THAT(rangesOf(phases),
              ElementsAre(std::pair(1, 30), std::pair(31, 37), std::pair(38, 77)));
  EXPECT_EQ(phases[1]["dialects"][0], "middle");
  EXPECT_EQ(phases[1]["firstPass"], "B0");
  EXPECT_EQ(phases[1]["changed"], 1);
  EXPECT_EQ(phases[1]["noops"], 6);
  EXPECT_EQ(phases[0]["unknown"], 1);
}

TEST(PassesOutline, InterleavedUnitsAreOnePhaseThatASymbolOpens) {
  const auto module = [](const std::string &dialect) {
    return "module {\n" + function("f", dialect) + function("g", dialect) + "}\n";
  };
  const std::string log = dumps(5, "Start", module("high")) + dumps(9, "A", function("f", "high")) +
                          dumps(9, "A", function("g", "high")) +
                          dumps(9, "B", function("g", "low")) +
                          dumps(9, "B", function("f", "low")) + dumps(5, "End", module("low"));
  const json outline = passes(log, {"--outline"});
  EXPECT_THAT(rangesOf(outline["phases"]),
              ElementsAre(std::pair(1, 5), std::pair(6, 41), std::pair(42, 46)));
  EXPECT_EQ(outline["phases"][1]["unitCount"], 2);
  EXPECT_THAT(rangesOf(outline["units"]), ElementsAre(std::pair(6, 41), std::pair(15, 32)));

  const json phases = passes(log, {"--outline", "--symbol", "f"})["phases"];
  EXPECT_THAT(rangesOf(phases), ElementsAre(std::pair(6, 14), std::pair(33, 41)));
  EXPECT_THAT(phases[1]["dialects"].get<Words>(), Not(Contains("high")));
}

TEST(PassesOutline, AUnitCountsWhatIsNestedInIt) {
  const json units = passes(kernelLog(), {"--outline"})["units"];
  EXPECT_THAT(rangesOf(units), ElementsAre(std::pair(2, 2), std::pair(3, 4), std::pair(5, 6)));
  EXPECT_EQ(units[2]["symbol"], "second");
  EXPECT_EQ(units[2]["changed"], 1);
  EXPECT_EQ(units[2]["noops"], 1);
}

TEST(PassesOutline, AWrapperStaysWithThePassesThatItRan) {
  const json phases = passes(mlirLog(kernels,
                                     "symbol-dce,composite-fixed-point-pass{pipeline=lower-affine,"
                                     "cse,canonicalize,sccp},symbol-dce",
                                     {"--mlir-print-ir-before-all", "--mlir-print-ir-after-all"}),
                             {"--outline"})["phases"];
  // Two rounds of four passes, and the wrapper itself.
  EXPECT_THAT(rangesOf(phases), ElementsAre(std::pair(1, 1), std::pair(2, 10), std::pair(11, 11)));
  EXPECT_EQ(phases[1]["wrapper"], 10);
}

TEST(PassesOutline, FitsAScreenHoweverManyUnitsThereAre) {
  std::string log;
  for (int i = 0; i < 300; ++i)
    log += dumps(2, "P", function("f" + std::to_string(i), "a"));
  log += dumps(1, "Q", function("f299", "b"));
  const std::string text = outputOf({buildPath("bin/irscope"), "passes", "-", "--outline"}, log);
  EXPECT_LT(std::ranges::count(text, '\n'), 45);
  EXPECT_THAT(text, HasSubstr("@f299\n"));
  EXPECT_THAT(outputOf({buildPath("bin/irscope"), "passes", "-", "--outline", "--all"}, log),
              HasSubstr("@f150\n"));
}

} // namespace
} // namespace irscope::test
