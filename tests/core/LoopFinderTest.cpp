#include "core/query/module/llvm/LoopFinder.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace irscope::test {
namespace {

std::string block(std::string_view label, int number, int constant) {
  return fmt::format("{}{}:\n  %v{} = add i32 %a, {}\n  br label %b{}\n", label, number, number,
                     constant, number + 1);
}

TEST(LoopFinder, FindsAnEditedOrRenamedBlockAmongFewOrMany) {
  for (const int count : {20, 2000}) {
    std::string function = "define void @f(i32 %a) {\n";
    for (int number = 0; number < count; ++number)
      function += block("b", number, 0) + '\n';
    const LoopFinder finder(function + "}\n");
    for (int number = 0; number < count; number += 7)
      for (const char *label : {"b", "renamed"})
        ASSERT_EQ(finder.find("; Loop:\n" + block(label, number, 1)),
                  "; Loop:\n" + block("b", number, 0));
  }
}

} // namespace
} // namespace irscope::test
