#include "core/support/Text.h"
#include "tests/app/Running.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr std::string_view lowering =
    "symbol-privatize{exclude=scale},func.func(cse,convert-linalg-to-affine-loops,lower-affine),"
    "convert-scf-to-cf,func.func(canonicalize),symbol-dce,convert-arith-to-llvm";
const Words moduleScope{"--mlir-print-ir-after-all", "--mlir-print-ir-module-scope"};

std::string functions() {
  return sourceText("tests/parser/programs/functions.mlir");
}

/// The stages that made and last changed the first line that holds `text`.
std::pair<int, int> blameOf(const json &report, std::string_view text) {
  for (const json &line : report["lines"])
    if (line["text"].get<std::string>().find(text) != std::string::npos)
      return {line["introduced"], line["changed"]};
  return {-1, -1};
}

TEST(Blame, FollowsLinesThroughRenumbering) {
  const std::string log = mlirLog(R"(func.func @f(%m: memref<8xf32>, %x: f32) {
    %dead = arith.negf %x : f32
    %a = arith.addf %x, %x : f32
    %b = arith.addf %x, %x : f32
    %c = arith.mulf %a, %b : f32
    %d = math.exp %c : f32
    affine.for %i = 0 to 8 { affine.store %d, %m[%i] : memref<8xf32> }
    return })",
                                  "symbol-dce,func.func(cse,lower-affine),inline");
  const json report = reportOf({"blame", "-", "3"}, log);
  EXPECT_EQ(blameOf(report, "math.exp"), std::pair(1, 1));
  EXPECT_EQ(blameOf(report, "arith.mulf"), std::pair(1, 2));
  EXPECT_EQ(blameOf(report, "arith.constant 8"), std::pair(3, 3));
  EXPECT_EQ(blameOf(report, "scf.for").second, 3);
}

TEST(Blame, OfLlvm) {
  const std::string log = llvmLog("int g(int);\nint f(int x) { return g(x) * 8; }",
                                  "function(mem2reg,adce,instcombine,simplifycfg)");
  const json report = reportOf({"blame", "-", "4"}, log);
  EXPECT_EQ(blameOf(report, "define"), std::pair(1, 1));
  // It gains an attribute.
  EXPECT_EQ(blameOf(report, "call i32 @g"), std::pair(1, 3));
  EXPECT_EQ(blameOf(report, "shl").second, 3);
}

/// The stages at which the number of lines with `text` changes, and that number, by plain counting
/// in a log that has the whole module each time.
json countedIn(std::string_view wholeLog, std::string_view text) {
  json totals = json::array();
  int stage = 0;
  ptrdiff_t last = 0;
  for (const std::string &body : bodiesOf(wholeLog)) {
    const ptrdiff_t count = std::ranges::count_if(
        splitLines(body), [&](std::string_view line) { return line.find(text) != line.npos; });
    ++stage;
    if (std::exchange(last, count) != count)
      totals.push_back({stage, count});
  }
  return totals;
}

json found(std::string_view log, const std::string &text) {
  json totals = json::array();
  const json report = reportOf({"find", "-", "-F", text}, log);
  for (const json &stage : report["stages"])
    totals.push_back({stage["index"], stage["total"]});
  return totals;
}

TEST(Find, AgreesWithCountingInWholeModules) {
  const std::string whole = mlirLog(functions(), lowering, moduleScope);
  for (const std::string &log : {whole, mlirLog(functions(), lowering)})
    for (const char *text : {"affine.apply", "scf.for", "cf.br", "arith.constant 2.0", "nowhere"})
      EXPECT_EQ(found(log, text), countedIn(whole, text)) << text;
}

TEST(Find, OfLlvm) {
  const std::string program = sourceText("tests/parser/programs/sorting.c");
  const std::string_view passes = "globalopt,function(sroa,simplifycfg,instcombine),globaldce";
  const std::string whole = llvmLog(program, passes, {"-print-after-all", "-print-module-scope"});
  for (const char *text : {" alloca ", " phi ", " switch "})
    EXPECT_EQ(found(llvmLog(program, passes), text), countedIn(whole, text)) << text;
}

TEST(Find, SeesThroughAliases) {
  const json stages =
      reportOf({"find", "-", "FLOORDIV +2", "-i"}, mlirLog(functions(), lowering))["stages"];
  ASSERT_EQ(stages.size(), 2);
  EXPECT_EQ(stages[1]["pass"], "LowerAffinePass");
  EXPECT_EQ(stages[1]["total"], 0);
}

TEST(Find, RefusesABadPattern) {
  const Finished finished = runIrscope({"find", "-", "f("}, mlirLog(functions(), "cse"));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("--fixed"));
}

TEST(Stats, DoNotCreditAPassWithWhatItsDumpIsFirstToShow) {
  const std::string log = mlirLog(R"(func.func @f(%x: f32) {
    %dead = arith.negf %x : f32
    return })",
                                  "func.func(sccp,cse),symbol-dce");
  for (const char *stage : {"1", "3"})
    EXPECT_THAT(runIrscope({"stats", "-", stage}, log).out,
                testing::AllOf(HasSubstr("func.return"), testing::Not(HasSubstr("+"))));
}

TEST(Stats, AgreeWithMlirsOwnCounts) {
  const json stages = reportOf({"stats", "-"}, mlirLog(functions(), lowering))["stages"];
  const Words bodies = bodiesOf(mlirLog(functions(), lowering, moduleScope));
  ASSERT_EQ(stages.size(), bodies.size());
  for (size_t i = 0; i < bodies.size(); i += 4) {
    json expected = json::parse(
        runProgram({"mlir-opt-22", "--print-op-stats=json", "-o", "/dev/null"}, bodies[i]).err);
    json actual = stages[i]["operations"];
    // A dump may leave these out.
    for (const char *implied : {"scf.yield", "affine.yield"}) {
      expected.erase(implied);
      actual.erase(implied);
    }
    EXPECT_EQ(actual, expected) << "stage " << i + 1;
  }
}

} // namespace
} // namespace irscope::test
