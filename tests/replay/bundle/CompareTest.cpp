#include "replay/bundle/Compare.h"

#include <gtest/gtest.h>

#include <cmath>

namespace irscope {
namespace {

using enum Agreement;
using enum ElementType;

Array arrayOf(ElementType type, std::vector<int64_t> shape, const std::vector<double> &values) {
  Array array{type, std::move(shape), std::vector<std::byte>(values.size() * sizeInBytes(type))};
  for (size_t i = 0; i < values.size(); ++i)
    array.setBits(i, isFloat(type) ? floatBits(type, values[i]) : static_cast<int64_t>(values[i]));
  return array;
}

Agreement agreementOf(ElementType type, double expected, double actual) {
  return compareArrays(arrayOf(type, {}, {expected}), arrayOf(type, {}, {actual})).agreement;
}

TEST(Compare, AllowsEachFloatTypeItsRoundingAndIntegersNone) {
  EXPECT_EQ(agreementOf(F32, 1, 1), Identical);
  EXPECT_EQ(agreementOf(F32, 1, 1 + 1e-6), Close);
  EXPECT_EQ(agreementOf(F32, 1, 1.001), Different);
  EXPECT_EQ(agreementOf(F16, 1, 1.001), Close);
  EXPECT_EQ(agreementOf(F64, 1, 1 + 1e-6), Different);
  EXPECT_EQ(agreementOf(I32, 1e9, 1e9 + 1), Different);
}

TEST(Compare, NeverRoundsToOrFromWhatIsNotFinite) {
  EXPECT_EQ(agreementOf(F32, NAN, -NAN), Close);
  EXPECT_EQ(agreementOf(F32, 0.0, -0.0), Close);
  for (const double other : {3e38, -HUGE_VAL, double{NAN}}) {
    EXPECT_EQ(agreementOf(F32, HUGE_VAL, other), Different);
    EXPECT_EQ(agreementOf(F32, other, HUGE_VAL), Different);
  }
}

TEST(Compare, NamesTheFirstDifferenceAndCountsAll) {
  const Array expected = arrayOf(I8, {2, 3}, {0, 1, 2, 3, 4, 5});
  const ArrayComparison found = compareArrays(expected, arrayOf(I8, {2, 3}, {0, 1, 2, 4, 4, -5}));
  EXPECT_EQ(found.description, "[1, 0] is 4, not 3");
  EXPECT_EQ(found.differingCount, 2);
  EXPECT_EQ(found.largestError, 10);
  EXPECT_EQ(compareArrays(expected, arrayOf(I8, {3, 2}, {0, 1, 2, 3, 4, 5})).agreement, Different);
}

TEST(Compare, TakesPrintedLinesInAnyOrder) {
  EXPECT_EQ(comparePrinted("a\nb\n", "b\na\n").agreement, Close);
  EXPECT_EQ(comparePrinted("a\nb\n", "a\na\n").agreement, Different);
}

} // namespace
} // namespace irscope
