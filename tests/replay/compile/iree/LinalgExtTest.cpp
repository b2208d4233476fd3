#include "tests/replay/compile/Products.h"
#include "tests/replay/driver/Direct.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace irscope::test {
namespace {

/// Runs `code`, which makes %result from %x, and may use an %empty tensor of the result's type.
Ran runOn(std::string_view from, std::string_view to, std::string_view code) {
  return must(run({fmt::format(R"(!in = tensor<{}>
!out = tensor<{}>
util.func public @main(%x: !in) -> !out {{
%empty = tensor.empty() : !out
{}
util.return %result : !out
}}
)",
                               from, to, code)}));
}

/// A region that yields `operation` of two f32.
std::string yielding(std::string_view operation, std::string_view type) {
  return fmt::format(
      "{{\n^bb0(%a: f32, %b: f32):\n%c = {} %a, %b : f32\niree_linalg_ext.yield %c : {}\n}}",
      operation, type);
}

TEST(IreeLinalgExt, SortsEachRow) {
  const Ran ran = runOn("3x9xf32", "3x9xf32",
                        "%result = iree_linalg_ext.sort dimension(1) outs(%x : !in) " +
                            yielding("arith.cmpf olt,", "i1") + " -> !out");
  Values expected = ran.input(0);
  for (auto row = expected.begin(); row != expected.end(); row += 9)
    std::sort(row, row + 9);
  EXPECT_EQ(ran.result(0), expected);
}

TEST(IreeLinalgExt, ScansWithOrWithoutEachElement) {
  for (const bool inclusive : {true, false}) {
    const Ran ran = runOn("9xf32", "9xf32",
                          fmt::format(R"(%start = arith.constant dense<5.0> : tensor<f32>
%result, %last = iree_linalg_ext.scan dimension(0) inclusive({}) ins(%x : !in) outs(%empty, %start : !out, tensor<f32>) {} -> !out, tensor<f32>)",
                                      inclusive, yielding("arith.addf", "f32")));
    Values sums = ran.input(0);
    if (inclusive)
      std::inclusive_scan(sums.begin(), sums.end(), sums.begin());
    else
      std::exclusive_scan(sums.begin(), sums.end(), sums.begin(), 5.0);
    EXPECT_THAT(ran.result(0), isNear(sums));
  }
}

TEST(IreeLinalgExt, FindsThePlacesOfTheLargest) {
  const std::string greater = yielding("arith.cmpf ogt,", "i1");
  const Ran three = runOn("20xf32", "3xi32",
                          R"(%low = arith.constant dense<-9.0> : tensor<3xf32>
%none = arith.constant dense<0> : !out
%values, %result = iree_linalg_ext.topk dimension(0) ins(%x : !in) outs(%low, %none : tensor<3xf32>, !out) )" +
                              greater + " -> tensor<3xf32>, !out");
  const Values x = three.input(0);
  Values places(20);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, std::greater(), [&](double at) { return x[static_cast<size_t>(at)]; });
  EXPECT_THAT(three.result(0), ElementsAre(places[0], places[1], places[2]));

  const Ran one = runOn("20xf32", "i32",
                        R"(%low = arith.constant dense<-9.0> : tensor<f32>
%value, %result = iree_linalg_ext.arg_compare dimension(0) ins(%x : !in) outs(%low, %empty : tensor<f32>, !out) )" +
                            greater + " -> tensor<f32>, !out");
  EXPECT_THAT(one.result(0), ElementsAre(places[0]));
}

TEST(IreeLinalgExt, GathersAndScattersRows) {
  const std::string rows = "%rows = arith.constant dense<[2, 0, 2]> : tensor<3xi32>\n";
  const Ran gathered =
      runOn("3x2xf32", "3x2xf32",
            rows + "%result = iree_linalg_ext.gather dimension_map = [0] "
                   "ins(%x, %rows : !in, tensor<3xi32>) outs(%empty : !out) -> !out");
  const Values x = gathered.input(0);
  EXPECT_THAT(gathered.result(0), ElementsAre(x[4], x[5], x[0], x[1], x[4], x[5]));

  const Ran scattered =
      runOn("3x2xf32", "3x2xf32",
            rows +
                "%ones = arith.constant dense<1.0> : !out\n"
                "%result = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) "
                "ins(%x, %rows : !in, tensor<3xi32>) outs(%ones : !out) " +
                yielding("arith.addf", "f32") + " -> !out");
  EXPECT_THAT(scattered.result(0),
              isNear({1 + x[2], 1 + x[3], 1, 1, 1 + x[0] + x[4], 1 + x[1] + x[5]}));
}

TEST(IreeLinalgExt, MapsThePlacesOfStoresAndLoads) {
  const Ran stored = runOn("2x2xf32", "2x2xf32", R"(%sevens = arith.constant dense<7.0> : !out
%result = iree_linalg_ext.map_store %x into %sevens {
^bb0(%i: index, %j: index):
%apart = arith.cmpi ne, %i, %j : index
iree_linalg_ext.yield %j, %i, %apart : index, index, i1
} : !in into !out -> !out)");
  EXPECT_THAT(stored.result(0), ElementsAre(7, stored.input(0)[2], stored.input(0)[1], 7));

  const Ran loaded = runOn("2xf32", "4xf32", R"(%result = iree_linalg_ext.map_load %x into %empty {
^bb0(%i: index):
%before = affine.apply affine_map<(i) -> (i - 1)>(%i)
%seven = arith.constant 7.0 : f32
iree_linalg_ext.yield %before, %seven : index, f32
} : !in into !out -> !out)");
  EXPECT_THAT(loaded.result(0), ElementsAre(7, loaded.input(0)[0], loaded.input(0)[1], 7));
}

TEST(IreeLinalgExt, Im2colListsEachWindowInEitherForm) {
  for (const char *offsets : {"offsets = [0, 0, 0] output_sizes = [[1], [2], [2, 2]]",
                              "m_offset = [0] * [1] k_offset = [0] * [1]"}) {
    const Ran ran = runOn("1x6x2xf32", "1x2x4xf32",
                          fmt::format("%result = iree_linalg_ext.im2col strides = [3] dilations = "
                                      "[2] kernel_size = [2] {} batch_pos = [0] m_pos = [1] k_pos "
                                      "= [2] ins(%x : !in) outs(%empty : !out) -> !out",
                                      offsets));
    const Values x = ran.input(0);
    EXPECT_THAT(ran.result(0), ElementsAre(x[0], x[1], x[4], x[5], x[6], x[7], x[10], x[11]));
  }
}

TEST(IreeLinalgExt, AttentionWeighsRowsByTheSoftmaxOfTheirProducts) {
  const Ran ran = runOn("3x4xf32", "3x4xf32", R"(%scale = arith.constant 0.5 : f32
%result = iree_linalg_ext.attention {indexing_maps = [affine_map<(m, k, j, n) -> (m, k)>, affine_map<(m, k, j, n) -> (j, k)>, affine_map<(m, k, j, n) -> (j, n)>, affine_map<(m, k, j, n) -> ()>, affine_map<(m, k, j, n) -> (m, n)>]} ins(%x, %x, %x, %scale : !in, !in, !in, f32) outs(%empty : !out) {
^bb0(%score: f32):
iree_linalg_ext.yield %score : f32
} -> !out)");
  const Values x = ran.input(0);
  Values weights(9);
  for (int i = 0; i < 9; ++i)
    weights[i] =
        std::exp(std::inner_product(&x[i / 3 * 4], &x[i / 3 * 4] + 4, &x[i % 3 * 4], 0.0) / 2);
  for (auto row = weights.begin(); row != weights.end(); row += 3)
    std::transform(row, row + 3, row,
                   [sum = row[0] + row[1] + row[2]](double w) { return w / sum; });
  EXPECT_THAT(ran.result(0), isNear(productOf(weights, x, 3)));
}

} // namespace
} // namespace irscope::test
