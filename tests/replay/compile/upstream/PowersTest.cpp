#include "tests/replay/driver/Direct.h"

#include <cmath>

namespace irscope::test {
namespace {

TEST(Powers, AnyIntegerIsAnExponent) {
  for (const auto &[base, exponent] :
       {std::pair{"f32", "i64"}, {"f32", "i32"}, {"f64", "i8"}, {"f16", "i16"}}) {
    SCOPED_TRACE(fmt::format("{} {}", base, exponent));
    const Ran ran = must(run(
        {fmt::format(R"(
      func.func @f(%x: tensor<32x{0}>, %n: tensor<32x{1}>) -> tensor<32x{0}> {{
        %y = math.fpowi %x, %n : tensor<32x{0}>, tensor<32x{1}>
        return %y : tensor<32x{0}>
      }})",
                     base, exponent),
         {{0, fmt::format("32x{}=-1.5..-1", base)}, {1, fmt::format("32x{}=-3..3", exponent)}}}));
    Values expected = ran.input(0);
    for (size_t i = 0; i < expected.size(); ++i)
      expected[i] = std::pow(expected[i], ran.input(1)[i]);
    EXPECT_THAT(ran.result(0), isNear(expected, base == std::string("f16") ? 2e-3 : 1e-5));
  }
}

TEST(Powers, AHugeOddExponentKeepsTheSign) {
  const Ran ran = must(run({R"(
    func.func @f(%x: memref<2xf32>, %n: i64) {
      %c0 = arith.constant 0 : index
      %v = vector.load %x[%c0] : memref<2xf32>, vector<2xf32>
      %ns = vector.broadcast %n : i64 to vector<2xi64>
      %y = math.fpowi %v, %ns : vector<2xf32>, vector<2xi64>
      vector.store %y, %x[%c0] : memref<2xf32>, vector<2xf32>
      return
    })",
                            {{0, "2xf32=-1"}, {1, "9007199254740993"}}}));
  EXPECT_THAT(ran.argument(0), ElementsAre(-1, -1));
}

} // namespace
} // namespace irscope::test
