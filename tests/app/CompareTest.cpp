#include "tests/app/Running.h"
#include "tests/support/Paths.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;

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

json compare(std::string_view a, std::string_view b, int status, Words options = {}) {
  const ScratchFolder folder;
  options.insert(options.begin(), {"compare", folder.write("a.log", a), folder.write("b.log", b)});
  return reportOf(options, {}, status);
}

/// `2 3 result f g`, for each place that `--all` finds.
Words placesOf(std::string_view a, std::string_view b) {
  Words places;
  const json report = compare(a, b, 1, {"--all"});
  for (const json &place : report["places"]) {
    places.push_back(place["a"].dump() + ' ' + place["b"].dump() + ' ' +
                     place["kind"].get<std::string>());
    for (const json &unit : place["units"])
      if (!unit["symbol"].is_null())
        places.back() += ' ' + unit["symbol"].get<std::string>();
  }
  return places;
}

/// `old new`, for each symbol of this operation.
Words renamesIn(const json &report, std::string_view operation) {
  Words renames;
  for (const json &rename : report["renamed"])
    if (rename["operation"] == operation)
      renames.push_back(rename["a"].get<std::string>() + ' ' + rename["b"].get<std::string>());
  return renames;
}

std::string dump(const std::string &pass, const std::string &ir) {
  return "// -----// IR Dump After " + pass + " //----- //\n" + ir + '\n';
}

std::string function(const std::string &name, const std::string &body) {
  return "func.func @" + name + "() {\n  " + body + "\n  return\n}\n";
}

std::string moduleOf(const std::string &parts) {
  return "module {\n" + parts + "}\n";
}

struct Dispatch {
  int number = 0;
  std::string summary;
  /// What its own pass makes of it.
  std::string lowered = "low.op";

  std::string executable() const { return "main_dispatch_" + std::to_string(number); }
  std::string entry() const { return executable() + '_' + summary; }
};

/// Stage 2 outlines the dispatches, and then a pass lowers each. `calls` are places in
/// `dispatches`.
std::string dispatchLog(const std::vector<Dispatch> &dispatches, const std::vector<int> &calls) {
  std::string outlined;
  std::string lowered;
  for (const Dispatch &one : dispatches) {
    outlined += "flow.executable private @" + one.executable() + " {\n" +
                moduleOf(function(one.entry(), "high." + one.summary)) + "}\n";
    lowered += dump("Lower", function(one.entry(), one.lowered));
  }
  std::string body;
  for (const int call : calls)
    body += "flow.dispatch @" + dispatches[call].executable() + "::@" + dispatches[call].entry() +
            "\n  ";
  return dump("Start", moduleOf(function("main", "model.op"))) +
         dump("Outline", moduleOf(outlined + function("main", body))) + lowered;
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

TEST(Compare, AllListsWhereEachFunctionDivergesAndConverges) {
  const auto log = [](const std::string &own) {
    return dump("Start", moduleOf(function("f", "a.op") + function("g", "a.op"))) +
           dump("One", function("f", "b." + own)) + dump("One", function("g", "b.op")) +
           dump("Two", function("f", "c." + own)) + dump("Two", function("g", "c." + own)) +
           dump("Three", function("f", "d.op")) + dump("Four", function("f", "e." + own));
  };
  EXPECT_THAT(placesOf(log("x"), log("y")),
              ElementsAre("2 2 result f", "5 5 result g", "6 6 convergence f", "7 7 result f"));
  EXPECT_EQ(compare(log("x"), log("y"), 1)["places"], nullptr);
  EXPECT_EQ(compare(log("x"), log("x"), 0, {"--all"})["places"], json::array());
}

TEST(Compare, AllSeesALaterPassMakeUpForADroppedOne) {
  EXPECT_THAT(placesOf(mlirLog(twins, "symbol-dce,cse,lower-affine,sccp,inline,cse"),
                       mlirLog(twins, "symbol-dce,lower-affine,sccp,inline,cse")),
              ElementsAre("2 1 only-in-a twins", "7 6 convergence twins"));
}

TEST(Compare, ADifferenceThatIsCarriedIntoANewPartIsNotNew) {
  const auto log = [](const std::string &own) {
    return dump("Start", moduleOf(function("f", "a.op"))) +
           dump("One", moduleOf(function("f", own))) +
           dump("Link", moduleOf("gpu.module @linked {\n" + function("f", own) + "}\n"));
  };
  EXPECT_THAT(placesOf(log("b.x"), log("b.y")), ElementsAre("2 2 result f"));
}

TEST(Compare, RenumberedDispatchesAreNoDifference) {
  const json report = compare(dispatchLog({{0, "matmul_8x8"}, {1, "softmax_8"}}, {0, 1}),
                              dispatchLog({{0, "softmax_8"}, {1, "matmul_8x8"}}, {1, 0}), 0);
  EXPECT_THAT(renamesIn(report, "flow.executable"),
              ElementsAre("main_dispatch_0 main_dispatch_1", "main_dispatch_1 main_dispatch_0"));
  EXPECT_EQ(report["onlyInA"], json::array());
}

TEST(Compare, ACallOfAnotherDispatchIsADifference) {
  EXPECT_THAT(placesOf(dispatchLog({{0, "matmul_8x8"}, {1, "softmax_8"}}, {0, 1}),
                       dispatchLog({{0, "softmax_8"}, {1, "matmul_8x8"}}, {0, 1})),
              ElementsAre("2 2 result main"));
}

TEST(Compare, OneMoreDispatchLeavesTheOthersPaired) {
  const std::string a =
      dispatchLog({{0, "matmul_8x8"}, {1, "add_8"}, {2, "matmul_8x8"}}, {0, 1, 2});
  const std::string b = dispatchLog(
      {{0, "softmax_8"}, {1, "matmul_8x8"}, {2, "add_8"}, {3, "matmul_8x8", "low.other"}},
      {0, 1, 2, 3});
  const json report = compare(a, b, 1);
  EXPECT_EQ(report["onlyInA"], json::array());
  EXPECT_EQ(report["onlyInB"], json::array({3}));
  EXPECT_THAT(placesOf(a, b),
              ElementsAre("2 2 result main main_dispatch_0 main_dispatch_0_softmax_8",
                          "5 6 result main_dispatch_2_matmul_8x8"));
}

TEST(Compare, ADispatchOfAnotherShapeIsHeldAgainstItsCounterpart) {
  const json report = compare(dispatchLog({{0, "matmul_8x8"}}, {0}),
                              dispatchLog({{0, "fill_4"}, {1, "matmul_4x4"}}, {1}), 1);
  EXPECT_THAT(renamesIn(report, "func.func"),
              ElementsAre("main_dispatch_0_matmul_8x8 main_dispatch_1_matmul_4x4"));
  const json &unit = report["difference"]["units"][0];
  EXPECT_EQ(unit["symbolInB"], "main_dispatch_1_matmul_4x4");
  EXPECT_EQ(unit["onlyIn"], nullptr);
}

TEST(Compare, OfEqualDispatchesThoseThatAreKeptPairUp) {
  const auto log = [](const std::vector<Dispatch> &all, const Dispatch &kept) {
    std::string outlined;
    const auto executable = [](const Dispatch &one) {
      return "flow.executable @" + one.executable() + " {\n" +
             moduleOf(function(one.entry(), "high.op")) + "}\n";
    };
    for (const Dispatch &one : all)
      outlined += executable(one);
    return dump("Outline", moduleOf(outlined)) + dump("Deduplicate", moduleOf(executable(kept))) +
           dump("Lower", function(kept.entry(), "low.op"));
  };
  const json report = compare(log({{1, "add"}, {2, "add"}}, {1, "add"}),
                              log({{3, "add"}, {4, "add"}}, {4, "add"}), 0);
  EXPECT_THAT(renamesIn(report, "flow.executable"),
              ElementsAre("main_dispatch_1 main_dispatch_4", "main_dispatch_2 main_dispatch_3"));
}

TEST(Compare, FunctionsOfTheInputKeepTheirNames) {
  const auto log = [](const std::string &first, const std::string &second) {
    return dump("Start", moduleOf(function("layer_1", first) + function("layer_2", second)));
  };
  EXPECT_THAT(placesOf(log("a.x", "a.y"), log("a.y", "a.x")),
              ElementsAre("1 1 first-sight layer_1 layer_2"));
}

TEST(Compare, WhatIsOnlyDeclaredIsNeverRenamed) {
  for (const std::string declarer : {"func.func", "vm.import"}) {
    const auto log = [&](const std::string &callee) {
      return dump("Start", moduleOf(function("f", "math.log"))) +
             dump("Lower", moduleOf(fmt::format("{} private @{}()\n", declarer, callee) +
                                    function("f", "call @" + callee + "()")));
    };
    EXPECT_EQ(compare(log("log_2"), log("log_10"), 1)["renamed"], json::array());
  }
}

TEST(Compare, APassThatPrintsTheModuleIsNotBlamedForOtherFunctions) {
  const auto define = [](const std::string &name, const std::string &value) {
    return "define i32 @" + name + "() {\n  ret i32 " + value + "\n}\n";
  };
  const auto after = [](const std::string &run) { return "; *** IR Dump After " + run + " ***\n"; };
  const auto module = [&](const std::string &ofG) {
    return "; ModuleID = 'm'\n\n" + define("f", "0") + '\n' + define("g", ofG);
  };
  const std::string start = after("APass on [module]") + module("0");
  const std::string glimpse = after("LoopDeletionPass on loop %l in function f") + module("1");
  const auto end = [&](const std::string &ofG) { return after("BPass on [module]") + module(ofG); };
  EXPECT_EQ(compare(start + end("1"), start + glimpse + end("1"), 0)["diverges"], nullptr);
  EXPECT_EQ(compare(start + end("0"), start + glimpse + end("1"), 1)["diverges"],
            (json{{"a", 2}, {"b", 3}}));
}

} // namespace
} // namespace irscope::test
