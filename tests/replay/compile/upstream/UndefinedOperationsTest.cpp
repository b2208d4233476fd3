#include "tests/replay/compile/Checked.h"

namespace irscope::test {
namespace {

using Arguments = std::vector<std::string>;

struct Case {
  std::string name;
  std::string parameters;
  std::string body;
  std::vector<Arguments> defined;
  std::vector<Arguments> undefined;
  /// Whether a Target is checked too.
  bool isCertain = false;
};

const std::string rows = "%m: memref<?x4xf32>, %i: index, %j: index";
const std::string tensorAndTwo = "%t: tensor<?xf32>, %i: index, %j: index";
const std::string twoIndexes = "%i: index, %j: index";
const std::string most = std::to_string(INT64_MAX);

const Case cases[] = {
    {"memref.load",
     rows,
     "%0 = memref.load %m[%i, %j] : memref<?x4xf32>",
     {{"2x4xf32", "1", "3"}},
     {{"2x4xf32", "0", "4"}, {"2x4xf32", "1", "-1"}},
     true},
    {"affine.store",
     rows,
     "%x = arith.constant 0.0 : f32\naffine.for %k = 0 to 2 {\n"
     "affine.store %x, %m[%k, symbol(%j) floordiv 2] : memref<?x4xf32>\n}",
     {{"3x4xf32", "0", "7"}},
     {{"3x4xf32", "0", "8"}, {"3x4xf32", "0", "-1"}},
     true},
    {"tensor.extract",
     "%t: tensor<2x2xf32>, %i: index",
     "%0 = tensor.extract %t[%i, %i] : tensor<2x2xf32>",
     {{"2x2xf32", "1"}},
     {{"2x2xf32", "2"}}},
    {"vector.load",
     rows,
     "%0 = vector.load %m[%i, %j] : memref<?x4xf32>, vector<2xf32>",
     {{"2x4xf32", "0", "2"}},
     {{"2x4xf32", "0", "3"}}},
    {"vector.maskedstore",
     rows,
     "%v = arith.constant dense<0.0> : vector<4xf32>\n"
     "%k = arith.constant dense<[false, true, true, false]> : vector<4xi1>\n"
     "vector.maskedstore %m[%i, %j], %k, %v : memref<?x4xf32>, vector<4xi1>, vector<4xf32>",
     {{"3x4xf32", "1", "1"}, {"3x4xf32", "1", "-1"}},
     {{"3x4xf32", "1", "2"}}},
    {"vector.transfer_read",
     rows,
     "%x = arith.constant 0.0 : f32\n%k = vector.create_mask %j, %j : vector<8x8xi1>\n"
     "%0 = vector.mask %k {\nvector.transfer_read %m[%i, %i], %x {in_bounds = [false, true]} : "
     "memref<?x4xf32>, vector<8x8xf32> } : vector<8x8xi1> -> vector<8x8xf32>",
     {{"2x4xf32", "0", "4"}, {"2x4xf32", "9", "0"}},
     {{"2x4xf32", "1", "4"}, {"2x4xf32", "-1", "1"}}},
    {"linalg.add",
     "%a: memref<?xf32>, %b: memref<?xf32>",
     "linalg.add ins(%a, %b : memref<?xf32>, memref<?xf32>) outs(%a : memref<?xf32>)",
     {{"3xf32", "3xf32"}, {"0xf32", "0xf32"}},
     {{"3xf32", "4xf32"}},
     true},
    {"linalg.conv_1d",
     "%a: tensor<?xf32>, %k: tensor<?xf32>, %o: tensor<?xf32>",
     "%0 = linalg.conv_1d ins(%a, %k : tensor<?xf32>, tensor<?xf32>) outs(%o : tensor<?xf32>) -> "
     "tensor<?xf32>",
     {{"5xf32", "2xf32", "3xf32"}, {"0xf32", "2xf32", "0xf32"}},
     {{"3xf32", "2xf32", "3xf32"}}},
    {"arith.addf",
     "%a: tensor<?xf32>, %b: tensor<?xf32>",
     "%0 = arith.addf %a, %b : tensor<?xf32>",
     {{"3xf32", "3xf32"}},
     {{"3xf32", "4xf32"}}},
    {"linalg.pack",
     "%a: tensor<?xf32>, %b: tensor<?x2xf32>",
     "%0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<?xf32> -> "
     "tensor<?x2xf32>",
     {{"4xf32", "2x2xf32"}},
     {{"3xf32", "2x2xf32"}, {"4xf32", "3x2xf32"}}},
    {"memref.copy",
     "%a: memref<?xf32>, %b: memref<?xf32>",
     "memref.copy %a, %b : memref<?xf32> to memref<?xf32>",
     {{"3xf32", "3xf32"}},
     {{"3xf32", "4xf32"}},
     true},
    {"tensor.empty", "%i: index", "%0 = tensor.empty(%i) : tensor<?xf32>", {{"0"}}, {{"-1"}}},
    {"tensor.extract_slice",
     tensorAndTwo,
     "%0 = tensor.extract_slice %t[%i][%j][2] : tensor<?xf32> to tensor<?xf32>",
     {{"6xf32", "1", "3"}, {"6xf32", "9", "0"}, {"0xf32", "0", "0"}},
     {{"6xf32", "2", "3"}, {"6xf32", "0", "-1"}, {"6xf32", "4", most}}},
    {"tensor.insert_slice",
     tensorAndTwo,
     "%e = tensor.empty() : tensor<8xf32>\n"
     "%0 = tensor.insert_slice %t into %e[%i][%j][1] : tensor<?xf32> into tensor<8xf32>",
     {{"3xf32", "5", "3"}},
     {{"3xf32", "0", "4"}}},
    {"tensor.cast",
     "%t: tensor<?xf32>",
     "%0 = tensor.cast %t : tensor<?xf32> to tensor<2xf32>",
     {{"2xf32"}},
     {{"3xf32"}}},
    {"memref.cast",
     rows,
     "%v = memref.subview %m[%i, 0][1, 2][1, %j] : memref<?x4xf32> to memref<2xf32, strided<[?], "
     "offset: ?>>\n%0 = memref.cast %v : memref<2xf32, strided<[?], offset: ?>> to memref<2xf32>",
     {{"2x4xf32", "0", "1"}},
     {{"2x4xf32", "1", "1"}, {"2x4xf32", "0", "2"}}},
    {"tensor.expand_shape",
     tensorAndTwo,
     "%0 = tensor.expand_shape %t [[0, 1]] output_shape [%i, 2] : tensor<?xf32> into "
     "tensor<?x2xf32>",
     {{"6xf32", "3", "0"}, {"0xf32", "0", "0"}},
     {{"7xf32", "3", "0"}}},
    {"tensor.reshape",
     tensorAndTwo,
     "%s = tensor.from_elements %i, %j : tensor<2xindex>\n"
     "%0 = tensor.reshape %t(%s) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>",
     {{"6xf32", "3", "2"}},
     {{"6xf32", "2", "2"}, {"6xf32", "-3", "-2"}}},
    {"memref.assume_alignment",
     rows,
     "%v = memref.subview %m[0, %j][1, 1][1, 1] : memref<?x4xf32> to memref<f32, strided<[], "
     "offset: ?>>\n%0 = memref.assume_alignment %v, 8 : memref<f32, strided<[], offset: ?>>",
     {{"1x4xf32", "0", "2"}},
     {{"1x4xf32", "0", "1"}}},
    {"scf.for",
     "%l: i8, %u: i8, %s: i8",
     "scf.for %k = %l to %u step %s : i8 {\n}",
     {{"0", "125", "5"}, {"127", "-128", "3"}},
     {{"0", "127", "5"}, {"0", "0", "0"}}},
    {"scf.forall",
     twoIndexes,
     "scf.forall (%k) = (1) to (%i) step (%j) {\n}",
     {{"9", "2"}, {std::to_string(INT64_MIN), "2"}},
     {{"9", "0"}, {"9", "-1"}},
     true},
    {"affine.apply",
     twoIndexes,
     "%0 = affine.apply affine_map<()[a, b] -> (a mod b)>()[%i, %j]",
     {{"-5", "3"}},
     {{"5", "-3"}, {most, "3"}}},
    {"affine.delinearize_index",
     twoIndexes,
     "%0:2 = affine.delinearize_index %i into (2, %j) : index, index",
     {{"5", "3"}},
     {{"6", "3"}, {"0", "0"}}},
};

class UndefinedOperation : public testing::TestWithParam<Case> {};

TEST_P(UndefinedOperation, FaultsAndNothingElseDoes) {
  const Case &each = GetParam();
  const std::string stage =
      fmt::format("func.func @f({}) {{\n{}\nreturn\n}}", each.parameters, each.body);
  const Checked source(stage);
  const Checked target(stage, Instrumentation::Target);
  for (const Arguments &arguments : each.defined) {
    EXPECT_EQ(source.faultOn(arguments), "") << testing::PrintToString(arguments);
    EXPECT_EQ(target.faultOn(arguments), "") << testing::PrintToString(arguments);
  }
  for (const Arguments &arguments : each.undefined) {
    SCOPED_TRACE(testing::PrintToString(arguments));
    EXPECT_THAT(source.faultOn(arguments), isUndefined(each.name, ""));
    if (each.isCertain)
      EXPECT_THAT(target.faultOn(arguments), isUndefined(each.name, ""));
  }
}

INSTANTIATE_TEST_SUITE_P(Checks, UndefinedOperation, testing::ValuesIn(cases),
                         [](const auto &each) {
                           std::string name = each.param.name;
                           std::ranges::replace(name, '.', '_');
                           return name;
                         });

TEST(Checks, LeaveParallelLoopsOnTheDevice) {
  const Checked source(R"(func.func @f(%m: memref<4x4xf32>, %n: index) {
  %x = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    affine.store %x, %m[0, %i] : memref<4x4xf32>
  }
  return
})");
  EXPECT_EQ(source.run({"4x4xf32", "4"}).launchCount, 1);
  EXPECT_THAT(source.faultOn({"4x4xf32", "5"}),
              isUndefined("affine.store %x, %m[0, %i]`", "bounds"));
}

TEST(Checks, LoweringAddsNoPoison) {
  const Checked source(R"(func.func @f(%m: memref<4xf32>, %i: index) -> f32 {
  %back = memref.subview %m[3][4][-1] : memref<4xf32> to memref<4xf32, strided<[-1], offset: 3>>
  %0 = memref.load %back[%i] : memref<4xf32, strided<[-1], offset: 3>>
  return %0 : f32
})");
  EXPECT_EQ(source.faultOn({"4xf32", "2"}), "");
}

TEST(Checks, LoweringKeepsWhatIsUndefined) {
  const Checked source(R"(func.func @f(%x: f32) -> (f32, i8, i8, tensor<2xf32>) {
  %root = math.tanh %x fastmath<nnan> : f32
  %most = arith.constant 127 : i8
  %sum = arith.addi %most, %most overflow<nsw> : i8
  %poison = ub.poison : i8
  %empty = tensor.empty() : tensor<2xf32>
  return %root, %sum, %poison, %empty : f32, i8, i8, tensor<2xf32>
})");
  EXPECT_EQ(source.run({"1"}).undefined.size(), 3);
  const Outcome onNan = source.run({"nan"});
  ASSERT_EQ(onNan.undefined.size(), 4);
  EXPECT_TRUE(onNan.undefined[0].isPoison);
}

} // namespace
} // namespace irscope::test
