#include "tests/replay/bisect/SmallLogs.h"
#include "tests/support/Paths.h"

namespace irscope::test {
namespace {

using Json = nlohmann::json;

constexpr std::string_view product =
    R"(func.func @f(%a: memref<{0}x{0}xf32>, %b: memref<{0}x{0}xf32>, %c: memref<{0}x{0}xf32>) {{
  linalg.matmul ins(%a, %b : memref<{0}x{0}xf32>, memref<{0}x{0}xf32>) outs(%c : memref<{0}x{0}xf32>)
  return
}})";

/// The same with no line in common but the first.
constexpr std::string_view loops =
    R"(func.func @f(%a: memref<{0}x{0}xf32>, %b: memref<{0}x{0}xf32>, %c: memref<{0}x{0}xf32>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant {0} : index
  %depth = arith.constant {0} : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %rows) step (%c1, %c1) {{
    %start = memref.load %c[%i, %j] : memref<{0}x{0}xf32>
    %sum = scf.for %k = %c0 to %depth step %c1 iter_args(%before = %start) -> f32 {{
      %x = memref.load %a[%i, %k] : memref<{0}x{0}xf32>
      %y = memref.load %b[%k, %j] : memref<{0}x{0}xf32>
      %term = arith.mulf %x, %y : f32
      %after = arith.addf %before, %term : f32
      scf.yield %after : f32
    }}
    %inside = arith.cmpi ult, %j, %rows : index
    scf.if %inside {{
      memref.store %sum, %c[%i, %j] : memref<{0}x{0}xf32>
    }}
    scf.reduce
  }}
  return
}})";

class Operation : public Bisect {
protected:
  Json afterPlanting(const std::string &right, const std::string &wrong, int size = 5,
                     std::vector<std::string> options = {}) const {
    std::string lowered = fmt::format(loops, size);
    lowered.replace(lowered.find(right), right.size(), wrong);
    options.emplace_back("--search-time=0");
    const Answer answer = fromInput({fmt::format(product, size), lowered}, options);
    EXPECT_EQ(answer.verdict(), "culprit 1");
    return answer.report.at("culprit").at("operation");
  }

  Json between(const std::string &before, const std::string &after) const {
    return fromInput({before, after}, {"--search-time=0"}).report.at("culprit").at("operation");
  }

  static float numberIn(const Json &text) { return std::stof(text.get<std::string>()); }
};

TEST_F(Operation, WrongArithmeticComesWithItsOperandsAndTheRightValue) {
  // The second is too large for mutants, and for one run's log.
  for (const int size : {5, 160}) {
    const Json found = afterPlanting("arith.addf", "arith.subf", size);
    EXPECT_EQ(found.at("line"), 12) << size;
    EXPECT_EQ(found.at("text"), "%after = arith.subf %before, %term : f32");
    EXPECT_TRUE(found.at("sure"));
    EXPECT_EQ(found.at("repair").is_null(), size == 160);
    EXPECT_EQ(found.at("thread"), Json({0, 0, 0}));
    EXPECT_EQ(found.at("iteration"), 0);
    ASSERT_EQ(found.at("operands").size(), 2) << found;
    const float before = numberIn(found["operands"][0].at("value"));
    const float term = numberIn(found["operands"][1].at("value"));
    EXPECT_NEAR(numberIn(found.at("value")), before - term, 1e-6);
    EXPECT_NEAR(numberIn(found.at("expected")), before + term, 1e-6);
  }
}

TEST_F(Operation, AWrongAddress) {
  const Json found = afterPlanting("%b[%k, %j]", "%b[%j, %k]");
  EXPECT_EQ(found.at("line"), 10);
  EXPECT_THAT(found.at("repair"), testing::HasSubstr("exchanged"));
}

TEST_F(Operation, AWrongBoundIsItsConstant) {
  const Json found = afterPlanting("%depth = arith.constant 5", "%depth = arith.constant 4");
  EXPECT_EQ(found.at("line"), 5);
  EXPECT_EQ(found.at("value"), "4");
  EXPECT_EQ(found.at("expected"), "5");
}

TEST_F(Operation, AFaultIsFollowedBackFromItsAddress) {
  EXPECT_EQ(afterPlanting("%depth = arith.constant 5", "%depth = arith.constant 6").at("line"), 5);
}

TEST_F(Operation, AStoreThatNeverHappens) {
  const Json found = afterPlanting("ult, %j, %rows", "ugt, %j, %rows");
  EXPECT_EQ(found.at("line"), 15);
  EXPECT_EQ(found.at("element"), "arg2[0, 0]");
  EXPECT_EQ(found.at("guard").at("line"), 15);
  EXPECT_EQ(found.at("guard").at("value"), "false");
}

TEST_F(Operation, IsLeftOutOnRequest) {
  EXPECT_TRUE(afterPlanting("arith.addf", "arith.subf", 5, {"--no-operation"}).is_null());
}

TEST_F(Operation, ARepairThatOneRunAloneSupportsIsNotSure) {
  const auto choosing = [](const char *body) {
    return fmt::format("func.func @f() -> i1 {{\n{}\n  return %r : i1\n}}", body);
  };
  const Answer answer = fromInput(
      {choosing("  %r = arith.constant true"), choosing(R"(  %big = arith.constant 4294967296 : i64
  %cut = arith.trunci %big : i64 to i32
  %zero = arith.constant 0 : i32
  %r = arith.cmpi sgt, %cut, %zero : i32)")});
  const Json &found = answer.report.at("culprit").at("operation");
  EXPECT_FALSE(found.at("sure"));
  EXPECT_EQ(found.at("candidates").size(), 3);
}

TEST_F(Operation, ABranchThatOnlySteersRoundTheFaultIsNotToBlame) {
  const Answer answer = fromInput({R"(func.func @f(%x: i32, %y: i32) -> i32 {
  %r = arith.muli %x, %y : i32
  return %r : i32
})",
                                   R"(func.func @f(%x: i32, %y: i32) -> i32 {
  %few = arith.constant 4 : i32
  %short = arith.cmpi ult, %y, %few : i32
  %r = scf.if %short -> i32 {
    %plain = arith.muli %y, %x : i32
    scf.yield %plain : i32
  } else {
    %mask = arith.constant 255 : i32
    %low = arith.andi %y, %mask : i32
    %high = arith.subi %y, %low : i32
    %first = arith.muli %x, %low : i32
    %second = arith.muli %x, %high : i32
    %both = arith.subi %first, %second : i32
    scf.yield %both : i32
  }
  return %r : i32
})"},
                                  {"--arg=0=77", "--arg=1=1001", "--search-time=0"});
  const Json &found = answer.report.at("culprit").at("operation");
  for (const Json &candidate : found.at("candidates"))
    EXPECT_GT(candidate.at("line"), 7) << found;
}

TEST_F(Operation, ATensorThatNothingUsesPointsToWhatShouldHave) {
  const Answer answer =
      fromInput({R"(func.func @f(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %sum = arith.addf %a, %b : tensor<8xf32>
  %square = arith.mulf %sum, %sum : tensor<8xf32>
  %r = arith.subf %square, %b : tensor<8xf32>
  return %r : tensor<8xf32>
})",
                 R"(func.func @f(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %0 = linalg.add ins(%a, %b : tensor<8xf32>, tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  %1 = linalg.square ins(%0 : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  %2 = linalg.sub ins(%0, %b : tensor<8xf32>, tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  return %2 : tensor<8xf32>
})"},
                {"--search-time=0"});
  EXPECT_EQ(answer.report.at("culprit").at("operation").at("line"), 5);
}

TEST_F(Operation, OneLaneOfAConstantThatBreaksItsProgression) {
  const auto adding = [](const char *steps) {
    return fmt::format(R"(func.func @f(%x: memref<4xi32>) {{
  %c0 = arith.constant 0 : index
  {}
  %old = vector.load %x[%c0] : memref<4xi32>, vector<4xi32>
  %new = arith.addi %old, %steps : vector<4xi32>
  vector.store %new, %x[%c0] : memref<4xi32>, vector<4xi32>
  return
}})",
                       steps);
  };
  const Json found = between(adding(R"(%lanes = vector.step : vector<4xindex>
  %steps = arith.index_cast %lanes : vector<4xindex> to vector<4xi32>)"),
                             adding("%steps = arith.constant dense<[1, 1, 2, 3]> : vector<4xi32>"));
  EXPECT_EQ(found.at("line"), 3);
  EXPECT_EQ(found.at("repair"), "with 0 in place of 1 in lane 0");
}

TEST_F(Operation, AWrongAxis) {
  const Json found =
      between(fmt::format(product, 5),
              R"(func.func @f(%a: memref<5x5xf32>, %b: memref<5x5xf32>, %c: memref<5x5xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c5, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c1, %sz = %c1) {
    %i = gpu.block_id y
    %j = gpu.thread_id x
    scf.for %k = %c0 to %c5 step %c1 {
      %x = memref.load %a[%i, %k] : memref<5x5xf32>
      %y = memref.load %b[%k, %j] : memref<5x5xf32>
      %z = memref.load %c[%i, %j] : memref<5x5xf32>
      %sum = math.fma %x, %y, %z : f32
      memref.store %sum, %c[%i, %j] : memref<5x5xf32>
    }
    gpu.terminator
  }
  return
})");
  EXPECT_EQ(found.at("line"), 6);
  EXPECT_EQ(found.at("repair"), "with x in place of y");
}

std::string exchanging(std::string_view slot, std::string_view barrier) {
  return fmt::format(R"(func.func @f(%data: memref<64xf32>) {{
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%words : memref<64xf32, 3>) {{
    %own = memref.load %data[%tx] : memref<64xf32>
    %slot = arith.{} %tx, %c32 : index
    memref.store %own, %words[%slot] : memref<64xf32, 3>
    {}
    %seen = memref.load %words[%tx] : memref<64xf32, 3>
    memref.store %seen, %data[%tx] : memref<64xf32>
    gpu.terminator
  }}
  return
}})",
                     slot, barrier);
}

TEST_F(Operation, AMissingBarrierGivesTheTwoAccesses) {
  const Json found = between(exchanging("xori", "gpu.barrier"), exchanging("xori", ""));
  EXPECT_TRUE(found.at("conflict")) << found;
  std::vector<std::string> texts;
  for (const Json &candidate : found.at("candidates"))
    texts.push_back(candidate.at("text"));
  EXPECT_THAT(texts, testing::UnorderedElementsAre(testing::HasSubstr("store %own, %words"),
                                                   testing::HasSubstr("load %words")));
}

TEST_F(Operation, ARaceFromAWrongIndexGivesThatIndex) {
  const Json found = between(exchanging("xori", "gpu.barrier"), exchanging("ori", "gpu.barrier"));
  EXPECT_FALSE(found.at("conflict"));
  EXPECT_EQ(found.at("line"), 7);
}

TEST_F(Operation, ABlocksArgumentInPlaceOfAnotherValue) {
  const Json found = between(R"(func.func @f(%x: i32) -> i32 {
  %c7 = arith.constant 7 : i32
  %r = arith.muli %x, %c7 : i32
  return %r : i32
})",
                             R"(func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %first = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %count = arith.constant 7 : i64
  cf.br ^loop(%first, %zero : i64, i32)
^loop(%i: i64, %sum: i32):
  %next = arith.addi %sum, %sum : i32
  %j = arith.addi %i, %one : i64
  %more = arith.cmpi slt, %j, %count : i64
  cf.cond_br %more, ^loop(%j, %next : i64, i32), ^end
^end:
  return %next : i32
})");
  EXPECT_EQ(found.at("line"), 8);
  EXPECT_THAT(found.at("repair"), testing::EndsWith("in place of %sum"));
}

TEST_F(Operation, PoisonThatShowsAsAWrongValueIsFollowedToItsMaker) {
  const Json found = between(R"(func.func @f(%x: memref<4xf32>) {
  %v = affine.load %x[2] : memref<4xf32>
  affine.store %v, %x[0] : memref<4xf32>
  return
})",
                             R"(func.func @f(%x: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %all = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  %halves = vector.shape_cast %all : vector<4xf32> to vector<2x2xf32>
  %half = vector.extract %halves[-1] : vector<2xf32> from vector<2x2xf32>
  %v = vector.extract %half[0] : f32 from vector<2xf32>
  memref.store %v, %x[%c0] : memref<4xf32>
  return
})");
  EXPECT_EQ(found.at("line"), 5);
}

TEST_F(Operation, ANumberThatThePassHasLost) {
  const auto scaling = [](const char *factor) {
    return fmt::format("func.func @f(%x: f32) -> f32 {{\n  %k = arith.constant {} : f32\n  %r = "
                       "arith.mulf %x, %k : f32\n  return %r : f32\n}}",
                       factor);
  };
  EXPECT_EQ(between(scaling("0.125"), scaling("7.5")).at("repair"), "with 0.125 in place of 7.5");
}

TEST_F(Operation, TheTilingSampleSkipsElementSixByItsComparison) {
  const Answer answer(sourcePath("sample_dumps/tiling-bug.log"), {});
  const Json &found = answer.report.at("culprit").at("operation");
  EXPECT_EQ(found.at("element"), "arg0[6]");
  EXPECT_EQ(found.at("line"), 15);
  EXPECT_EQ(found.at("expected"), "true");
  const Json &guard = found.at("guard");
  EXPECT_EQ(guard.at("text"), "%4 = arith.cmpi ult, %3, %c10 : index");
  EXPECT_EQ(guard.at("operands"),
            Json::parse(R"([{"name": "%3", "value": "12"}, {"name": "%c10", "value": "10"}])"));
  EXPECT_EQ(guard.at("value"), "false");
}

TEST_F(Operation, ALongDiffOpensAtIt) {
  const auto chain = [](const char *type, const char *last) {
    std::string text = "func.func @f(%v0: i32) -> i32 {\n";
    for (int number = 1; number <= 100; ++number)
      text += fmt::format("  %v{} = arith.{} %v{}, %v0 : i32\n", number, number == 90 ? last : type,
                          number - 1);
    return text + "  return %v100 : i32\n}";
  };
  const std::string scaled = "func.func @f(%v0: i32) -> i32 {\n  %n = arith.constant 101 : i32\n"
                             "  %r = arith.muli %v0, %n : i32\n  return %r : i32\n}";
  const auto log = folder.write("long.log", dump("After", "a", scaled) +
                                                dump("After", "b", chain("addi", "subi")));
  const std::string out = runIrscope({"bisect", log.string(), "--arg=0=123457"}).out;
  EXPECT_THAT(out, testing::HasSubstr("\n+  %v90 = arith.subi"));
  EXPECT_THAT(out, testing::Not(testing::HasSubstr("\n+  %v2 = ")));
}

} // namespace
} // namespace irscope::test
