#include "core/query/equivalence/llvm/QuickDifference.h"

#include "core/ir/llvm/LlvmCanonical.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace irscope::test {
namespace {

/// Each `?` is a number. Some stand where they name nothing.
constexpr std::array<std::string_view, 15> lines{
    "  %a = load i32, ptr %p, align 4, !tbaa !?\n",
    "  %b = add i32 %x, ?, !dbg !?\n",
    "  call void @g() #?, !dbg !?\n",
    "  call void @g(metadata !?) #?\n",
    "  store i32 1, ptr %p, !dbg !?, !alias.scope !?, !noalias !?\n",
    "  br label %next, !llvm.loop !?\n",
    "    #dbg_value(i32 %x, !?, !DIExpression(), !?)\n",
    "  call void asm \"mov #?, !? \", \"\"() #?\n",
    "  call void @\"h !? \"(), !dbg !?\n",
    "  call void @\"h\"(ptr @\"a b\") #?, !noalias !?\n",
    "next:  ; preds = %entry #? \n",
    "  %v? = mul i32 %x, %x\n",
    "  ret void, !dbg  !?\n",
    "  ret void, !dbg !?x\n",
    "  fence seq_cst, !mmra !{!?, !?}\n"};

std::string filled(std::string_view pattern, const std::vector<unsigned> &numbers) {
  std::string text;
  for (size_t next = 0; const char c : pattern)
    text += c == '?' ? std::to_string(numbers[next++]) : std::string(1, c);
  return text;
}

TEST(QuickDifference, AgreesWithLexingEverything) {
  std::mt19937 random(1);
  std::map<QuickDifference, int> seen;
  for (int round = 0; round < 20000; ++round) {
    std::string pattern = "define void @f(ptr %p, i32 %x) #? !dbg !? {\n";
    for (unsigned count = random() % 4; count > 0; --count)
      pattern += lines[random() % lines.size()];
    pattern += "}\n";
    std::vector<unsigned> numbers(std::ranges::count(pattern, '?'));
    for (unsigned &number : numbers)
      number = 6 + random() % 8;
    const std::string before = filled(pattern, numbers);
    for (unsigned edits = 1 + random() % 2; edits > 0; --edits)
      numbers[random() % numbers.size()] = 6 + random() % 12;
    const std::string after = filled(pattern, numbers);

    const LlvmForm a = LlvmForm::of(before);
    const LlvmForm b = LlvmForm::of(after);
    const bool onlyNumbers = a.code == b.code && a.names == b.names && a.locations == b.locations;
    const QuickDifference found = findQuickDifference(before, after);
    const std::map<QuickDifference, bool> holds{
        {QuickDifference::Code, a.code != b.code},
        {QuickDifference::Numbers, onlyNumbers && a.numbers != b.numbers},
        {QuickDifference::LocationNumbers, onlyNumbers && a.numbers == b.numbers && a != b},
        {QuickDifference::Unclear, true}};
    ASSERT_TRUE(holds.at(found)) << before << after;
    ++seen[found];
  }
  ASSERT_EQ(seen.size(), 4);
  for (const auto &[kind, count] : seen)
    EXPECT_GT(count, 500);
}

} // namespace
} // namespace irscope::test
