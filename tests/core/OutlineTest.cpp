#include "core/ir/mlir/MlirOutline.h"

#include "core/support/Text.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;

std::vector<std::string_view> spellings(std::string_view text) {
  std::vector<std::string_view> all;
  for (const Token &token : lexMlir(text))
    all.push_back(token.text);
  return all;
}

/// `name@symbol{...}{...}` for each operation.
std::string shapeOf(const std::vector<Operation> &operations) {
  std::string shape;
  for (const Operation &op : operations) {
    shape += fmt::format("{}{}{}{}", shape.empty() ? "" : " ", op.name,
                         op.symbol.empty() ? "" : "@", op.symbol);
    for (const Region &region : op.regions)
      shape += "{" + shapeOf(region.operations) + "}";
  }
  return shape;
}

std::string shapeOf(std::string_view text) {
  return shapeOf(must(outlineMlir(text)).operations);
}

TEST(MlirLexer, SplitsNamesNumbersAndArrows) {
  EXPECT_THAT(spellings("%6:2 = a.b %6#1, ^bb0 : (i32)->!t.p<4x8xf32> 1.5e-03 0xFF @\"g h\""),
              ElementsAre("%6", ":", "2", "=", "a.b", "%6", "#1", ",", "^bb0", ":", "(", "i32", ")",
                          "->", "!t.p", "<", "4", "x8xf32", ">", "1.5e-03", "0xFF", "@\"g h\""));
  EXPECT_THAT(spellings("%c-1_i32 %a->%b"), ElementsAre("%c-1_i32", "%a", "->", "%b"));
}

TEST(MlirLexer, StringsHideBracesAndComments) {
  EXPECT_THAT(spellings(R"(x "a \" } // b" y // z })"), ElementsAre("x", R"("a \" } // b")", "y"));
  EXPECT_THAT(spellings("\"open\nnext"), ElementsAre("\"open", "next"));
}

std::string withoutComments(std::string_view text) {
  std::string code;
  for (const std::string_view spelling : spellings(text))
    code += spelling;
  return code;
}

TEST(MlirLexer, SlashesWithinATypeOrAttributeAreNoComment) {
  for (const std::string code : {"!d.t<a//b>", "#d.a<http://x>", "!d<t//>", "#d.a<(a)->b///c>",
                                 "tensor<4x!d.t<u<v>//w>>", "#d.a<\">\"//b>"}) {
    EXPECT_EQ(withoutComments(code + " // gone > \n"), code);
    EXPECT_EQ(withoutComments(code + "//gone"), code);
  }
  EXPECT_EQ(withoutComments("!d.t<a // b // c> {"), "!d.t<a//b//c>{");
  EXPECT_EQ(withoutComments("#d.a<set<d0 >= 0> // b>"), "#d.a<set<d0>=0>//b>");
  EXPECT_EQ(withoutComments("#d.a<\n  url = http://x\n>//gone"), "#d.a<url=http://x>");
}

TEST(MlirLexer, CommentsWithinBracketsStayComments) {
  EXPECT_EQ(withoutComments("#d.a<[ // a -> b<c>\n  1,// one\n  // two\n]>"), "#d.a<[1,]>");
  EXPECT_EQ(withoutComments("f(%a: !d.t<x>, //a > b\n  %b)"), "f(%a:!d.t<x>,%b)");
  EXPECT_EQ(withoutComments("tuple<i32, // a > b\n  i8>"), "tuple<i32,i8>");
  EXPECT_EQ(withoutComments("!alias <//gone>\n"), "!alias<");
  EXPECT_EQ(withoutComments("!cut.short<\n^bb1:  // pred: ^bb0"), "!cut.short<^bb1:");
}

TEST(MlirLexer, UnquotesEscapes) {
  EXPECT_EQ(unquote(R"(@"a\22b\0A\\")"), "a\"b\n\\");
  EXPECT_EQ(unquote("@main$0"), "main$0");
}

TEST(Outline, FindsOperationsOfUnknownDialects) {
  EXPECT_EQ(shapeOf(R"(#map = affine_map<(d0) -> (d0)>
module {
  my.thing public @t attributes {a = {b = 1}} {
    %0:2 = my.assume
        %a[<min = 1>],
        %b[<min = 2>]
      : index, index
    scf.if %c {
      my.yield
    } else {
    } {note = "}"}
    return
  }
}
)"),
            "module{my.thing@t{my.assume scf.if{my.yield}{} return}}");
}

TEST(Outline, KeepsTheCasesOfASwitchTogether) {
  EXPECT_EQ(shapeOf(R"(func.func @f() {
  scf.index_switch %i
  case 0 {
    scf.yield
  }
  default {
  }
  cf.switch %x : i32, [
    default: ^bb1,
    1: ^bb1
  ]
^bb1:
  return
}
)"),
            "func.func@f{scf.index_switch{scf.yield}{} cf.switch return}");
}

TEST(Outline, ReadsSymbolsInGenericForm) {
  EXPECT_EQ(shapeOf("\"func.func\"() <{sym_name = \"f\"}> ({\n  \"func.return\"() : () -> ()\n"
                    "}) : () -> ()\n"),
            "func.func@f{func.return}");
  // MLIR 14 prints the name after the body.
  EXPECT_EQ(shapeOf("\"func\"() ({\n}) {sym_name = \"g h\"} : () -> ()\n"), "func@g h{}");
}

TEST(Outline, FindsAliasesOnBothSidesAndResources) {
  const Outline outline = must(outlineMlir("!t = tuple<i1>\nmodule {\n} loc(#loc)\n#loc = "
                                           "loc(unknown)\n\n{-#\n  a: {\n  }\n#-}\n"));
  ASSERT_EQ(outline.aliases.size(), 2U);
  EXPECT_EQ(outline.textOf(outline.aliases[0].value), "tuple<i1>");
  EXPECT_EQ(outline.textOf(outline.aliases[1].value), "loc(unknown)");
  EXPECT_EQ(outline.textOf(outline.resources), "{-#\n  a: {\n  }\n#-}");
  EXPECT_EQ(shapeOf(outline.operations), "module{}");
}

TEST(Outline, RefusesRegionsPastTheLimit) {
  std::string text;
  for (size_t i = 0; i < maxRegionDepth; ++i)
    text += "a.b {\n";
  EXPECT_TRUE(outlineMlir(text));
  EXPECT_THAT(mustFail(outlineMlir(text + "a.b {\n")).message, testing::HasSubstr("1000 deep"));
}

TEST(Text, PrintableEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[2J\tb\r\nc\rd\xc2\x9b\xc3\xa9"),
            "a\\x1b[2J\tb\r\nc\\x0dd\\x9b\xc3\xa9");
}

} // namespace
} // namespace irscope::test
