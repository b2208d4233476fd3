#include "replay/bundle/Summary.h"
#include "tests/replay/driver/Support.h"

#include <bit>
#include <cmath>

namespace irscope::test {
namespace {

Array arrayOf(ElementType type, const std::vector<uint64_t> &elements) {
  Array array{type,
              {static_cast<int64_t>(elements.size())},
              std::vector<std::byte>(elements.size() * sizeInBytes(type))};
  for (size_t i = 0; i < elements.size(); ++i)
    array.setBits(i, elements[i]);
  return array;
}

uint64_t bits(float value) {
  return std::bit_cast<uint32_t>(value);
}

TEST(Summary, TellsNanInfiniteAndUnwrittenApart) {
  EXPECT_EQ(summarize(arrayOf(ElementType::F32, {bits(NAN), bits(0.1F), bits(-3), bits(INFINITY),
                                                 0xFFFFFFFF, 0xFFFFFFFF})),
            "6xf32, min -3, max 0.1, mean -1.45, 1 NaN, 1 infinite, 2 unwritten");
  EXPECT_EQ(summarize(arrayOf(ElementType::F16, {0xFFFF, 0xFFFF})), "2xf16, 2 unwritten");
  EXPECT_EQ(summarize(arrayOf(ElementType::I8, {0xFF, 3})),
            "2xi8, min -1, max 3, mean 1, 1 perhaps unwritten");
}

TEST(Summary, ShowsSingleValuesInFull) {
  EXPECT_EQ(summarize(arrayOf(ElementType::I64, {9007199254740993})), "1xi64 = 9007199254740993");
  EXPECT_EQ(summarize(arrayOf(ElementType::F32, {})), "0xf32, empty");
}

} // namespace
} // namespace irscope::test
