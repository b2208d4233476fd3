#include "core/ir/IrLanguage.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope {
namespace {

using test::must;
using testing::ElementsAre;
using testing::Field;

/// A function `f` with two additions, and the same with another operation in the place of one.
struct Example {
  Language language;
  std::string_view text;
  std::string_view edited;
  std::string addition;
};

const std::array examples{
    Example{Language::Mlir,
            "func.func @f(%a: i32) {\n  %0 = arith.addi %a, %a : i32\n  %1 = arith.addi %0, %a : "
            "i32\n}\n",
            "func.func @f(%a: i32) {\n  %0 = arith.addi %a, %a : i32\n  %1 = arith.muli %0, %a : "
            "i32\n}\n",
            "arith.addi"},
    Example{Language::Llvm,
            "define void @f(i32 %a) {\n  %b = add i32 %a, %a\n  %c = add i32 %b, %a\n}\n",
            "define void @f(i32 %a) {\n  %b = add i32 %a, %a\n  %c = mul i32 %b, %a\n}\n", "add"},
    Example{Language::Machine,
            "# Machine code for function f: IsSSA\n  %1:gr32 = ADD32rr %0, %0\n  %2:gr32 = ADD32rr "
            "%1, %0\n",
            "# Machine code for function f: IsSSA\n  %1:gr32 = ADD32rr %0, %0\n  %2:gr32 = "
            "IMUL32rr %1, %0\n",
            "ADD32rr"},
    Example{Language::Ptx,
            "// A comment\n.version 7.0\n.entry f() {\n\tadd.s32 %r1, %r0, %r0;\n\tadd.s32 %r2, "
            "%r1, %r0;\n}\n",
            "// A comment\n.version 7.0\n.entry f() {\n\tadd.s32 %r1, %r0, %r0;\n\tsub.s32 %r2, "
            "%r1, %r0;\n}\n",
            "add"},
};

TEST(Languages, EachIsRegisteredAndHasAnExample) {
  for (size_t number = 0; number < languageNames.size(); ++number) {
    const auto id = static_cast<Language>(number);
    EXPECT_EQ(irLanguage(id).id, id);
    EXPECT_EQ(std::ranges::count(examples, id, &Example::language), id == Language::Plain ? 0 : 1);
  }
}

TEST(Languages, EachAnswersForItsOwnText) {
  for (const auto &[id, text, edited, addition] : examples) {
    const IrLanguage &language = irLanguage(id);
    SCOPED_TRACE(language.title);
    EXPECT_EQ(recognizeLanguage(text), id);
    EXPECT_THAT(must(language.listSymbols(text)), ElementsAre(Field(&SymbolEntry::symbol, "f")));
    EXPECT_EQ(must(language.countOperations(text))[addition], 2);
    EXPECT_EQ(must(language.countOperations(edited))[addition], 1);
    EXPECT_EQ(must(language.isSameCode(text, std::string(text) + "\n")), true);
    EXPECT_EQ(must(language.isSameCode(text, edited)), false);
  }
}

TEST(Languages, ProseIsNone) {
  EXPECT_EQ(recognizeLanguage("make: Nothing to be done for 'all'.\n"), std::nullopt);
}

} // namespace
} // namespace irscope
