#include "replay/bisect/inputs/ValuePicker.h"
#include "tests/replay/driver/Support.h"

namespace irscope::test {
namespace {

using namespace bisection;

/// Otherwise a culprit's `arguments` would not be the input that was run.
TEST(ValuePicker, EachArrayCanBeSpelledForAReplay) {
  ValuePicker picker(
      constantsOf({Language::Llvm, "icmp eq i64 %x, -70000\nfmul float %y, 0x3FB99999A0000000"},
                  {Language::Mlir, "arith.constant 1.000000e+300 : f64"}),
      1);
  for (uint64_t round = 0; round < 5000; ++round) {
    const auto type = static_cast<ElementType>(picker.below(13));
    const auto kind = static_cast<ValueKind>(picker.below(valueKindCount));
    const ArrayRecipe recipe = picker.elements(defaultRecipe(type, {picker.size() % 40}), kind);
    const std::string text = formatRecipe(recipe);
    ASSERT_EQ(makeArray(must(parseRecipe(text)), round, 0), makeArray(recipe, round, 0)) << text;
  }
}

TEST(IrConstants, TellsThoseThatAreComparedOrChanged) {
  const IrConstants found = constantsOf(
      {Language::Llvm,
       "%a = add i32 %x, 3\n%c = icmp slt i32 %a, -9\nstore float 2.5, ptr %p, align 4"},
      {Language::Llvm,
       "%a = add i32 %x, 3\n%b = mul i32 %a, 77\nstore float 0x4008000000000000, ptr %p"});
  EXPECT_THAT(found.integers.telling, testing::IsSupersetOf({-9, 77}));
  EXPECT_THAT(found.integers.telling, testing::Not(Contains(3)));
  EXPECT_THAT(found.integers.all, testing::AllOf(Contains(3), testing::Not(Contains(4))));
  EXPECT_THAT(found.floats.all, ElementsAre(2.5, 3.0));
}

} // namespace
} // namespace irscope::test
