#include "core/ir/References.h"

#include "core/query/diff/FollowLine.h"
#include "core/support/Text.h"

#include <gtest/gtest.h>

namespace irscope {
namespace {

/// The lines that mention the first `name` on `line`, with a `*` after the definition.
std::string mentionsOf(std::string_view text, Language language, int line, std::string_view name) {
  const References found =
      findReferences(text, language, {line, splitLines(text)[line - 1].find(name)}).value();
  std::string lines;
  for (size_t i = 0; i < found.mentions.size(); ++i)
    lines += fmt::format("{}{} ", found.mentions[i].line, found.definition == i ? "*" : "");
  return std::string(trim(lines));
}

constexpr std::string_view mlir = R"(#map = affine_map<(d0) -> (d0)>
module {
  func.func @f(%a: index) {
    %0 = affine.apply #map(%a)
    call @g(%0) : (index) -> ()
  }
  func.func @g(%a: index) {
    %0 = arith.addi %a, %a : index
  }
}
)";

TEST(References, MlirValuesKeepToTheirScope) {
  EXPECT_EQ(mentionsOf(mlir, Language::Mlir, 5, "%0"), "4* 5");
  EXPECT_EQ(mentionsOf(mlir, Language::Mlir, 8, "%a"), "7* 8 8");
  EXPECT_EQ(mentionsOf(mlir, Language::Mlir, 4, "#map"), "1* 4");
  EXPECT_EQ(mentionsOf(mlir, Language::Mlir, 5, "@g"), "5 7*");
  EXPECT_EQ(mentionsOf(mlir, Language::Mlir, 5, "call"), "");
  EXPECT_EQ(mentionsOf(mlir, Language::Mlir, 5, " "), "");
}

TEST(References, LlvmValuesKeepToTheirFunction) {
  constexpr std::string_view llvm = R"(define i32 @f(i32 %x) #0 {
  br label %exit
exit:
  %y = add i32 %x, 1
  ret i32 %y
}
define i32 @g(i32 %x) {
  ret i32 %x
}
attributes #0 = { nounwind }
)";
  EXPECT_EQ(mentionsOf(llvm, Language::Llvm, 4, "%x"), "1* 4");
  EXPECT_EQ(mentionsOf(llvm, Language::Llvm, 5, "%y"), "4* 5");
  EXPECT_EQ(mentionsOf(llvm, Language::Llvm, 2, "%exit"), "2 3*");
  EXPECT_EQ(mentionsOf(llvm, Language::Llvm, 1, "#0"), "1 10*");
}

TEST(FollowLine, AnOperationIsFoundUnderItsNewName) {
  constexpr std::string_view from = "func.func @f() {\n  %0 = t.a\n  t.gone\n  t.use %0\n}\n";
  constexpr std::string_view to =
      "func.func @f() {\n  %0 = x.b 1, 2\n  %1 = x.c 3, 4\n  %2 = t.a\n  t.use %2\n}\n";
  EXPECT_EQ(followLine(from, 1, to, Language::Mlir).value(), 1);
  EXPECT_EQ(followLine(from, 2, to, Language::Mlir).value(), 4);
  EXPECT_EQ(followLine(from, 3, to, Language::Mlir).value(), 0);
  EXPECT_EQ(followLine(from, 4, to, Language::Mlir).value(), 5);
}

} // namespace
} // namespace irscope
