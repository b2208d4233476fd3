#include "tests/replay/bisect/SmallLogs.h"

namespace irscope::test {
namespace {

/// A long sum whose terms depend on no float input. `start` is what the sum begins at.
std::string summing(const std::string &index, const std::string &start = "0.0") {
  return fmt::format(R"(func.func @f() -> f32 {{
  %c0 = arith.constant 0 : index
  %last = arith.constant 39999 : index
  %start = arith.constant dense<{}> : tensor<f32>
  %empty = tensor.empty() : tensor<40000xf32>
  %sum = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                         iterator_types = ["reduction"]}}
      ins(%empty : tensor<40000xf32>) outs(%start : tensor<f32>) {{
  ^bb0(%unused: f32, %before: f32):
    %i = linalg.index 0 : index
    %j = {} : index
    %word = arith.index_cast %j : index to i32
    %x = arith.sitofp %word : i32 to f32
    %term = math.sin %x : f32
    %after = arith.addf %before, %term : f32
    linalg.yield %after : f32
  }} -> tensor<f32>
  %result = tensor.extract %sum[] : tensor<f32>
  return %result : f32
}})",
                     start, index);
}

const std::string upward = "arith.addi %i, %c0";
const std::string downward = "arith.subi %last, %i";

TEST_F(Bisect, AllowsTheRoundingOfASumThatNoInputFeeds) {
  const Answer answer = fromInput({summing(upward), summing(downward)});
  EXPECT_EQ(answer.verdict(), "agree");
  EXPECT_THAT(answer.notes(), testing::Contains(testing::HasSubstr("or sums by one ULP")));
}

TEST_F(Bisect, StillBlamesASmallChangeOfSuchASum) {
  EXPECT_EQ(fromInput({summing(upward), summing(upward, "0.001")}).verdict(), "culprit 1");
}

} // namespace
} // namespace irscope::test
