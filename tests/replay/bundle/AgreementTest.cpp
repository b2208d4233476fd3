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

TEST(Compare, GivesTheLargestErrorsAndTellsKindsOfLossApart) {
  const Array expected = arrayOf(F32, {6}, {1, -2, 3, 4, 5, 6});
  const Array initial = arrayOf(F32, {6}, {0, 0, 0, 0, 0, 5.5});
  Array actual = arrayOf(F32, {6}, {1.5, -2, NAN, HUGE_VAL, 0, 5.5});
  actual.setBits(4, UINT64_MAX);
  const ArrayComparison found = compareArrays(expected, actual, {.initial = &initial});
  EXPECT_EQ(found.differingCount, 5);
  EXPECT_EQ(found.nanCount, 1);
  EXPECT_EQ(found.infiniteCount, 1);
  EXPECT_EQ(found.unwrittenCount, 2);
  EXPECT_EQ(found.largestError, 0.5);
  EXPECT_EQ(found.largestRelativeError, 0.5);
  EXPECT_EQ(found.largestUlps, 1 << 22);
  EXPECT_EQ(differingElements(expected, actual),
            (std::vector{true, false, true, true, true, true}));
  EXPECT_EQ(compareArrays(actual, expected, {.ignoresUnwritten = true}).differingCount, 4);
}

TEST(Compare, AToleranceReplacesTheUsualAllowance) {
  const auto within = [](const Tolerance &tolerance, double expected, double actual) {
    return compareArrays(arrayOf(F16, {}, {expected}), arrayOf(F16, {}, {actual}), {tolerance})
               .agreement != Different;
  };
  EXPECT_TRUE(within({.absolute = 1, .relative = 0.5}, 4, 7));
  EXPECT_FALSE(within({.absolute = 1, .relative = 0.25}, 4, 7));
  EXPECT_FALSE(within({.absolute = 0}, 1, 1.001));
  // The least f16 values on either side of zero.
  EXPECT_TRUE(within({.ulps = 2}, 0x1p-24, -0x1p-24));
  EXPECT_FALSE(within({.ulps = 1}, 0x1p-24, -0x1p-24));
}

TEST(Compare, AHugeMaskExcusesNoOtherError) {
  EXPECT_EQ(compareArrays(arrayOf(F32, {4}, {1, -1e30, -1e30, 2}),
                          arrayOf(F32, {4}, {1, -1e30, -1e30, 3}))
                .agreement,
            Different);
}

TEST(Compare, AllowsRoundingInPrintedFractionsOnly) {
  EXPECT_EQ(comparePrinted("[0.333333,   2]\n", "[0.333334, 2.00001]\n").agreement, Close);
  EXPECT_EQ(comparePrinted("1000000\n", "1000001\n").agreement, Different);
  EXPECT_EQ(comparePrinted("a\n1.5\n", "a\n1.6\n").description,
            "printed line 2 is `1.6`, not `1.5`");
}

TEST(Compare, AllowsPrintedHalvesTheirOwnRounding) {
  // 2.51172 and 2.51367 are neighbours in f16, and 2.51272 is no f16.
  EXPECT_EQ(comparePrinted("[2.4668, 2.51172]\n", "[2.4668, 2.51367]\n").agreement, Close);
  EXPECT_EQ(comparePrinted("[2.4668, 2.51172]\n", "[2.4668, 2.51272]\n").agreement, Different);
  EXPECT_EQ(comparePrinted("[2.4668, 2.51172]\n", "[2.4668, 2.60156]\n").agreement, Different);
  EXPECT_EQ(comparePrinted("500.5\n", "501.5\n").agreement, Different);
}

TEST(Compare, TakesPrintedLinesInAnyOrder) {
  EXPECT_EQ(comparePrinted("a\nb\n", "b\na\n").agreement, Close);
  EXPECT_EQ(comparePrinted("a\nb\n", "a\na\n").agreement, Different);
}

TEST(ComparePrinted, KeepsToALimitInUlps) {
  // Floats near a million are a sixteenth apart.
  EXPECT_EQ(comparePrinted("1000000.0\n", "1000001.0\n", {.ulps = 15}).agreement,
            Agreement::Different);
  EXPECT_EQ(comparePrinted("1000000.0\n", "1000001.0\n", {.ulps = 16}).agreement, Agreement::Close);
}

} // namespace
} // namespace irscope
