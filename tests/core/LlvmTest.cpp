#include "core/ir/Demangle.h"
#include "core/ir/IrLanguage.h"
#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/query/diff/Diff.h"
#include "core/query/module/llvm/Unnumbered.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;

const std::string module = R"(; ModuleID = 'a.c'
%pair = type { i32, i32 }
@text = constant [2 x i8] c"}\00"

; Function Attrs: nounwind
define i32 @"a b"(i32 %0, ptr byval(%pair) %p) #0 {
  %2 = add i32 %0, 1, !dbg !7
  br label %3

3:                                                ; preds = %1
  %4 = load i32, ptr %p, !tbaa !5
  %5 = mul i32 %2, %4
  ret i32 %5
}

declare void @g()

attributes #0 = { nounwind "target-cpu"="sm_80" }
)";

std::string replaced(const std::string &text, const std::map<std::string, std::string> &edits) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const auto edit = std::ranges::find_if(edits, [&](const auto &each) {
      return text.compare(at, each.first.size(), each.first) == 0;
    });
    result += edit == edits.end() ? text.substr(at, 1) : edit->second;
    at += edit == edits.end() ? 1 : edit->first.size();
  }
  return result;
}

std::pair<int, int> removedAndAdded(std::string_view before, std::string_view after,
                                    Language language = Language::Llvm) {
  const Diff diff = must(diffTexts(before, after, DiffMode::Structural, language));
  return {diff.linesRemoved, diff.linesAdded};
}

TEST(LlvmOutline, CutsAModuleAtItsFunctions) {
  const LlvmOutline outline = outlineLlvm(module);
  ASSERT_EQ(outline.functions.size(), 2U);
  EXPECT_EQ(outline.functions[0].name, "a b");
  EXPECT_THAT(std::string(outline.functions[0].text), testing::StartsWith("; Function Attrs"));
  EXPECT_EQ(outline.functions[1].text, "declare void @g()\n\n");
  EXPECT_EQ(fmt::format("{}{}{}{}", outline.head, outline.functions[0].text,
                        outline.functions[1].text, outline.tail),
            module);
  EXPECT_EQ(splitBlocks(outline.functions[0].text).size(), 2U);
}

TEST(LlvmForm, TellsCodeFromNamesAndNumbers) {
  const LlvmForm form = LlvmForm::of(module);
  const auto codeStays = [&](const std::map<std::string, std::string> &edits) {
    const LlvmForm edited = LlvmForm::of(replaced(module, edits));
    EXPECT_NE(edited, form);
    return edited.code == form.code;
  };
  EXPECT_TRUE(codeStays({{"%2", "%sum"}, {"%3", "%next"}, {"3:", "next:"}}));
  EXPECT_TRUE(codeStays({{"!5", "!9"}, {"#0", "#3"}}));
  EXPECT_TRUE(codeStays({{", !dbg !7", ""}}));
  EXPECT_FALSE(codeStays({{"%2, %4", "%4, %2"}}));
  EXPECT_FALSE(codeStays({{"%pair", "%other"}}));
  EXPECT_FALSE(codeStays({{"Attrs: nounwind", "Attrs: cold"}}));
  EXPECT_EQ(LlvmForm::of(replaced(module, {{"preds = %1", "preds = %9"}})), form);
}

TEST(LlvmDiff, AnInsertionIsOneLineAndARewiringShows) {
  EXPECT_EQ(
      removedAndAdded(module, replaced(module, {{"  %2 = add", "  %2 = sub i32 %0, 1\n  %3 = add"},
                                                {"%2", "%3"},
                                                {"%3", "%4"},
                                                {"3:", "4:"},
                                                {"%4", "%5"},
                                                {"%5", "%6"},
                                                {"!5", "!6"}})),
      std::pair(0, 1));
  EXPECT_EQ(removedAndAdded(module, replaced(module, {{"%2, %4", "%4, %4"}})), std::pair(1, 1));
}

TEST(LlvmDiff, ANumberThatStandsForSomethingElseShows) {
  const auto calling = [](int group) {
    return fmt::format("define void @f() {{\n  call void @g() #{}\n}}\n", group);
  };
  const std::string groups = "attributes #0 = { nounwind }\nattributes #1 = { cold }\n";
  EXPECT_EQ(removedAndAdded(calling(0) + groups, calling(1) + groups), std::pair(1, 1));
  EXPECT_EQ(
      removedAndAdded(calling(0) + groups,
                      calling(1) + "attributes #1 = { nounwind }\nattributes #2 = { cold }\n"),
      std::pair(0, 0));
}

TEST(LlvmDiff, MachineIrForgetsSlotIndexes) {
  EXPECT_EQ(removedAndAdded("bb.0:\n  liveins: $edi\n  RET 0\n",
                            "0B\tbb.0:\n\t  liveins: $edi\n16B\t  NOOP\n32B\t  RET 0\n",
                            Language::Machine),
            std::pair(0, 1));
}

TEST(Unnumbered, KeepsAttributesAndDropsMetadata) {
  const LlvmOutline outline = outlineLlvm(module);
  const std::string_view function = outline.functions[0].text;
  EXPECT_THAT(withoutNumbers(function, stringAttributesOf(function, outline.tail)),
              testing::AllOf(testing::HasSubstr(R"(%p) nounwind "target-cpu"="sm_80" {)"),
                             testing::HasSubstr("ptr %p\n"),
                             testing::Not(testing::HasSubstr("!"))));
  EXPECT_THAT(parameterTypesOf(function), ElementsAre("i32", "ptr"));
}

// The expected names are those of c++filt and of Rust's source.
TEST(Demangle, KnowsCppAndRust) {
  EXPECT_EQ(demangle("_ZN6shapes5StackIdE4pushERKd"), "shapes::Stack<double>::push(double const&)");
  EXPECT_EQ(demangle("_Z1fv, main"), "f(), main");
  EXPECT_EQ(
      demangle(
          "_ZN54_$LT$u32$u20$as$u20$core..iter..Sum$LT$$RF$u32$GT$$GT$3sum17h9a677c43bcd48bd2E"),
      "<u32 as core::iter::Sum<&u32>>::sum");
  EXPECT_EQ(demangle("_RNvCs1234_7mycrate3foo"), "mycrate::foo");
}

TEST(Symbols, AreListedInEachLanguage) {
  const auto listed = [](std::string_view text, Language language) {
    std::vector<std::string> rows;
    for (const SymbolEntry &entry : must(irLanguage(language).listSymbols(text)))
      rows.push_back(
          fmt::format("{} {} {} {}", entry.line, entry.depth, entry.operation, entry.symbol));
    return rows;
  };
  EXPECT_THAT(listed(module, Language::Llvm),
              ElementsAre("3 0 global text", "6 0 define a b", "16 0 declare g"));
  EXPECT_THAT(
      listed("module {\n  a.global @x\n  a.func @f() {\n    a.call @g()\n  }\n}\n", Language::Mlir),
      ElementsAre("1 0 module ", "2 1 a.global x", "3 1 a.func f"));
  EXPECT_THAT(listed(".func (.param .b32 r) helper(\n)\n.visible .entry main(\n", Language::Ptx),
              ElementsAre("1 0 .func helper", "3 0 .entry main"));
}

} // namespace
} // namespace irscope::test
