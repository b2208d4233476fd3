#include "core/query/history/llvm/LlvmChecks.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/support/Text.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace irscope::test {
namespace {

// A value has the name of a type, a switch has two edges to one block, and one block is dead.
constexpr std::string_view program = R"(%late = type { i32, i32 }
define i32 @f(i32 %n, ptr %p) {
entry:
  %slot = alloca %late
  %a = add i32 %n, 1
  switch i32 %a, label %head [
    i32 1, label %exit
    i32 2, label %exit
  ]
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %q = getelementptr %late, ptr %p, i32 %i
  %c = icmp slt i32 %i, %a
  br i1 %c, label %then, label %latch
then:
  %v = load i32, ptr %q
  store i32 %v, ptr %slot
  br label %latch
latch:
  %w = phi i32 [ %v, %then ], [ %a, %head ]
  %next = add i32 %i, %w
  %d = icmp eq i32 %next, %n
  br i1 %d, label %exit, label %head
dead:
  %x = add i32 %y, %late
  %y = add i32 %n, 2
  ret i32 %x
exit:
  %r = phi i32 [ %a, %entry ], [ %a, %entry ], [ %next, %latch ]
  %late = mul i32 %r, %a
  ret i32 %late
}
)";

/// Moves an instruction, or sends a branch elsewhere.
std::string mutated(std::mt19937 &random) {
  const std::vector<std::string_view> views = splitLines(program);
  std::vector<std::string> lines(views.begin(), views.end());
  const auto pick = [&](std::string_view start) {
    while (true)
      if (const size_t line = random() % lines.size(); lines[line].starts_with(start))
        return line;
  };
  if (random() % 4 == 0) {
    constexpr std::array labels{"entry", "head", "then", "latch", "dead", "exit"};
    std::string &branch = lines[pick("  br ")];
    branch.replace(branch.rfind('%') + 1, std::string::npos, labels[random() % labels.size()]);
  } else {
    const size_t from = pick("  %");
    const std::string moved = lines[from];
    lines.erase(lines.begin() + from);
    lines.insert(lines.begin() + pick(random() % 2 == 0 ? "  br " : "  %"), moved);
  }
  std::string text;
  for (const std::string &line : lines)
    text += line + '\n';
  return text;
}

TEST(LlvmChecks, AgreeWithTheVerifier) {
  std::mt19937 random(1);
  int rejected = 0;
  constexpr int rounds = 80;
  for (int round = 0; round < rounds; ++round) {
    const std::string text = round == 0 ? std::string(program) : mutated(random);
    const Finished verified = runProgram({"llvm-as-22", "-disable-output"}, text);
    rejected += verified.status == 0 ? 0 : 1;
    ASSERT_EQ(breaksStructuralRule(outlineLlvm(text).functions.at(0).text), verified.status != 0)
        << text << verified.err;
    ASSERT_EQ(std::ranges::any_of(splitLines(verified.err), isStructuralRule), verified.status != 0)
        << verified.err;
  }
  EXPECT_GT(rejected, rounds / 4);
  EXPECT_LT(rejected, rounds - 5);
}

TEST(LlvmChecks, FindNothingInOptimizedCodeWithExceptionsAndDebugInformation) {
  for (const char *file : {"shapes.cc", "sorting.c"}) {
    const Finished compiled = runProgram({"clang-22", "-O2", "-g", "-S", "-emit-llvm", "-o", "-",
                                          sourcePath("tests/parser/programs") / file});
    const LlvmOutline outline = outlineLlvm(compiled.out);
    ASSERT_FALSE(outline.functions.empty()) << compiled.err;
    for (const LlvmFunction &function : outline.functions)
      EXPECT_FALSE(breaksStructuralRule(function.text)) << function.text;
  }
}

} // namespace
} // namespace irscope::test
