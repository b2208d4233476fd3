#include "replay/bundle/Array.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace irscope {
namespace {

double valueOf(ElementType type, uint64_t bits) {
  Array array{type, {}, std::vector<std::byte>(sizeInBytes(type))};
  array.setBits(0, bits);
  return array.at(0);
}

bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

TEST(Array, ReadsEveryShortFloatAsTheCompilerDoes) {
  for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
    const double half = std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
    ASSERT_TRUE(same(valueOf(ElementType::F16, bits), half)) << bits;
    ASSERT_TRUE(same(valueOf(ElementType::BF16, bits), std::bit_cast<float>(bits << 16))) << bits;
  }
}

TEST(Array, RoundsToTheNearestShortFloatWithTiesToEven) {
  for (const ElementType type : {ElementType::F16, ElementType::BF16}) {
    for (uint64_t bits = 0; std::isfinite(valueOf(type, bits + 1)); ++bits) {
      const double value = valueOf(type, bits);
      const double midpoint = (value + valueOf(type, bits + 1)) / 2;
      ASSERT_EQ(floatBits(type, value), bits);
      ASSERT_EQ(floatBits(type, -value), bits | 0x8000);
      ASSERT_EQ(floatBits(type, std::nextafter(midpoint, 0)), bits);
      ASSERT_EQ(floatBits(type, midpoint), bits + bits % 2);
      ASSERT_EQ(floatBits(type, std::nextafter(midpoint, HUGE_VAL)), bits + 1);
    }
  }
}

TEST(Array, ConvertsTheExtremesOfShortFloats) {
  EXPECT_EQ(floatBits(ElementType::F16, 65519.9), 0x7BFF);
  EXPECT_EQ(floatBits(ElementType::F16, 65520), 0x7C00);
  EXPECT_EQ(floatBits(ElementType::F16, -HUGE_VAL), 0xFC00);
  EXPECT_EQ(floatBits(ElementType::F16, 1e-300), 0);
  EXPECT_EQ(floatBits(ElementType::F16, NAN), 0x7E00);
  EXPECT_EQ(floatBits(ElementType::BF16, 1e39), 0x7F80);
  EXPECT_EQ(floatBits(ElementType::BF16, NAN), 0x7FC0);
}

TEST(Array, ReadsIntegersByTheirSign) {
  EXPECT_EQ(valueOf(ElementType::I8, 0xFF), -1);
  EXPECT_EQ(valueOf(ElementType::U8, 0xFF), 255);
  EXPECT_EQ(valueOf(ElementType::I16, 0x8000), -32768);
  EXPECT_EQ(valueOf(ElementType::U32, 0xFFFFFFFF), 4294967295.0);
  EXPECT_EQ(valueOf(ElementType::I64, UINT64_MAX), -1);
  EXPECT_EQ(valueOf(ElementType::I1, 0xFF), 1);
}

TEST(Array, SpellsTypesAsMlirDoes) {
  EXPECT_EQ(parseElementType("index"), ElementType::I64);
  EXPECT_EQ(parseElementType("si16"), ElementType::I16);
  EXPECT_EQ(parseElementType("ui8"), ElementType::U8);
  EXPECT_EQ(parseElementType("i4"), std::nullopt);
  EXPECT_EQ(formatShape({64, -1}, ElementType::BF16), "64x?xbf16");
}

TEST(Array, CountsBytesWithoutOverflow) {
  EXPECT_EQ(byteCount({3, 5}, ElementType::F16), 30);
  EXPECT_EQ(byteCount({}, ElementType::F64), 8);
  EXPECT_EQ(byteCount({-1}, ElementType::I8), std::nullopt);
  EXPECT_EQ(byteCount({int64_t{1} << 32, int64_t{1} << 32}, ElementType::I8), std::nullopt);
}

} // namespace
} // namespace irscope
