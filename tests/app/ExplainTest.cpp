#include "tests/app/Running.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// Bufferization knows no elementwise operation on tensors.
constexpr std::string_view unknownOperation = R"(
func.func @sound(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  %1 = arith.addf %x, %x : f32
  %2 = arith.mulf %0, %1 : f32
  return %2 : f32
}
func.func @faulty(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %dead = arith.negf %x : f32
  %0 = arith.addf %t, %t : tensor<4xf32>
  %1 = math.exp %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
)";

TEST(Explain, NamesThePassTheOperationAndWhatShapedIt) {
  const std::string log = mlirLog(unknownOperation, "symbol-dce,func.func(cse),one-shot-bufferize");
  const json report = reportOf({"explain", "-"}, log);
  EXPECT_EQ(report["failed"], 4);
  EXPECT_EQ(report["diagnostics"][0]["severity"], "error");
  EXPECT_EQ(report["diagnostics"][0]["stage"], 4);
  EXPECT_EQ(report["operation"]["name"], "arith.addf");
  EXPECT_THAT(report["operation"]["text"].get<std::string>(), HasSubstr("tensor<4xf32>"));
  EXPECT_THAT(report["history"].get<std::vector<int>>(), testing::Contains(3));
  EXPECT_THAT(runIrscope({"explain", "-"}, log).out,
              HasSubstr("failed at stage 4, one-shot-bufferize"));
}

TEST(Explain, ASoundCompileHasNothingToExplain) {
  const json report = reportOf({"explain", "-"}, mlirLog(unknownOperation, "cse,canonicalize"));
  EXPECT_EQ(report["failed"], nullptr);
  EXPECT_EQ(report["diagnostics"], json::array());
  EXPECT_EQ(report["history"], json::array());
}

TEST(Explain, ACrashOfOptGivesItsCauseAndTheLastGoodIr) {
  const std::string log =
      llvmLog("int f(int x) { return x + 1; }", "mem2reg,trigger-crash-function",
              {"-print-before-all", "-print-after-all"});
  const json report = reportOf({"explain", "-"}, log);
  EXPECT_EQ(report["failed"], 2);
  EXPECT_FALSE(report["crash"]["frames"].empty());
  EXPECT_EQ(report["lastGood"], (json{{"stage", 2}, {"before", true}}));
}

TEST(Explain, TheFailedDispatchLog) {
  const auto log = realLog("iree-cuda-failed-dispatch.log");
  if (!log)
    GTEST_SKIP() << noRealLogs;
  const json report = reportOf({"explain", *log});
  EXPECT_EQ(report["failed"], 148);
  EXPECT_EQ(report["history"], (json{130, 143, 145, 146}));
  EXPECT_EQ(report["wrappers"], (json{149, 150}));
  EXPECT_EQ(report["operation"]["name"], "linalg.generic");
  EXPECT_EQ(report["operation"]["enclosing"], (json{"func.func", "scf.for", "scf.for"}));
  EXPECT_EQ(report["operation"]["passedOverBy"], (json{130}));
  EXPECT_THAT(runIrscope({"explain", *log}).out,
              HasSubstr("a new scf.forall, and left this one outside"));
}

TEST(Explain, ARealCrashGivesItsAssertion) {
  const auto log = realLog("tilelang-ascend-stacktrace.log");
  if (!log)
    GTEST_SKIP() << noRealLogs;
  const json report = reportOf({"explain", *log});
  EXPECT_THAT(report["crash"]["cause"].get<std::string>(), HasSubstr("Assertion"));
  // The first three have no symbols, and are the signal handler's.
  EXPECT_THAT(report["crash"]["frames"][0].get<std::string>(), testing::StartsWith("9 "));
  EXPECT_EQ(report["lastGood"], (json{{"stage", 48}, {"before", true}}));
}

} // namespace
} // namespace irscope::test
