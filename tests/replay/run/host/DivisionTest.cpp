#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/Outcomes.h"

#include <limits>

namespace irscope::test {
namespace {

Job dividing(std::string_view instruction, int64_t dividend, int64_t divisor) {
  HostCode host;
  host.store(host.argumentSlot(0), 0, host.compute(instruction, dividend, divisor), "u32");
  return host.job({ints({0})});
}

TEST(HostDivision, ByZeroIsAFault) {
  for (const char *operation : {"div", "rem"})
    for (const char *type : {"s16", "u16", "s32", "u32", "s64", "u64"})
      EXPECT_THAT(failureOf(dividing(fmt::format("{}.{}", operation, type), 100, 0)),
                  HasSubstr("host code: integer division by zero"));
}

TEST(HostDivision, OfTheLeastValueByMinusOneIsAFault) {
  constexpr int32_t least = std::numeric_limits<int32_t>::min();
  EXPECT_THAT(failureOf(dividing("div.s32", least, -1)), HasSubstr("overflows"));
  EXPECT_THAT(failureOf(dividing("rem.s64", std::numeric_limits<int64_t>::min(), -1)),
              HasSubstr("overflows"));
  EXPECT_EQ(runWell(dividing("div.s32", least + 1, -1)).arguments[0]->at(0), 2147483647);
  EXPECT_EQ(runWell(dividing("div.u32", least, -1)).arguments[0]->at(0), 0);
}

TEST(HostDivision, AKernelDoesNotTrap) {
  const std::string kernel = kernelAround("div.u32 %r2, 100, %t; st.u32 [%result], %r2;");
  EXPECT_THAT(valuesOf(*runWell(kernelJob(kernel, {1, 2}, ints({0}), ints({0, 0}))).arguments[1]),
              ElementsAre(-1, 100));
}

} // namespace
} // namespace irscope::test
