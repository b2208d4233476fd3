#include "tests/app/Running.h"
#include "tests/support/Paths.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;

const std::string loop = R"(func.func @loop(%m: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    %0 = arith.mulf %x, %x : f32
    affine.store %0, %m[%i] : memref<8xf32>
  }
  return
}
)";
const std::string twins = R"(func.func @twins(%x: f32) -> (f32, f32) {
  %0 = arith.addf %x, %x : f32
  %1 = arith.addf %x, %x : f32
  return %0, %1 : f32, f32
}
)";

json compare(std::string_view a, std::string_view b, int status) {
  const ScratchFolder folder;
  return reportOf({"compare", folder.write("a.log", a), folder.write("b.log", b)}, {}, status);
}

TEST(Compare, FunctionsInAnotherOrderDoNotPart) {
  const std::string_view pipeline = "symbol-dce,func.func(cse,loop-invariant-code-motion),inline";
  EXPECT_EQ(
      compare(mlirLog(loop + twins, pipeline), mlirLog(twins + loop, pipeline), 0)["diverges"],
      nullptr);
}

TEST(Compare, AnAddedPassThatDoesNothingDoesNotPart) {
  const json report = compare(mlirLog(twins, "symbol-dce,cse,canonicalize"),
                              mlirLog(twins, "symbol-dce,lower-affine,cse,canonicalize"), 0);
  EXPECT_EQ(report["diverges"], nullptr);
  EXPECT_EQ(report["onlyInB"], (json{2}));
}

TEST(Compare, AnotherOptionPartsAtItsPass) {
  const auto unrolled = [](std::string_view program, char factor) {
    return mlirLog(program,
                   std::string("symbol-dce,func.func(cse,affine-loop-unroll{unroll-factor=") +
                       factor + "}),canonicalize");
  };
  const json report = compare(unrolled(loop + twins, '2'), unrolled(twins + loop, '4'), 1);
  EXPECT_EQ(report["diverges"], (json{{"a", 3}, {"b", 5}}));
  EXPECT_EQ(report["difference"]["units"][0]["symbol"], "loop");
  EXPECT_GT(report["difference"]["units"][0]["added"], 0);
}

TEST(Compare, ADroppedPassPartsWhereItWorked) {
  const json report = compare(mlirLog(twins, "symbol-dce,lower-affine,cse,inline"),
                              mlirLog(twins, "symbol-dce,lower-affine,inline"), 1);
  EXPECT_EQ(report["diverges"]["a"], 3);
  EXPECT_EQ(report["difference"]["kind"], "only-in-a");
}

TEST(Compare, ReorderedPassesPartAtTheFirstOfThem) {
  const json report =
      compare(mlirLog(loop, "symbol-dce,loop-invariant-code-motion,lower-affine"),
              mlirLog(loop, "symbol-dce,lower-affine,loop-invariant-code-motion"), 1);
  EXPECT_EQ(std::max(report["diverges"]["a"], report["diverges"]["b"]), 2);
}

TEST(Compare, LlvmPartsAtThePassThatOneLacks) {
  const std::string_view program = "int f(int x) { int y = x * 2; return y + y; }\n"
                                   "int g(int x) { return f(x); }";
  const json report = compare(llvmLog(program, "function(sroa,early-cse,instcombine,adce)"),
                              llvmLog(program, "function(sroa,early-cse,adce)"), 1);
  EXPECT_EQ(report["diverges"]["a"], 3);
  EXPECT_EQ(report["onlyInA"], (json{3, 7}));
}

} // namespace
} // namespace irscope::test
