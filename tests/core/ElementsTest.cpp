#include "core/ir/Elements.h"

#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/mlir/MlirCanonical.h"
#include "core/query/diff/ChangedElements.h"
#include "core/query/diff/Diff.h"
#include "tests/support/Expect.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

namespace irscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Strings = std::vector<std::string>;

const Strings mlirElements{"{}",         "-{}.5e+00", "[{}, 1]",   "[[{}], [2]]",
                           "({}.0,1.0)", "{} : i32",  "\"s, {}\"", "0xF{}"};
const Strings llvmElements{"i32 {}",
                           "float -{}.0e+00",
                           "[2 x i8] [i8 {}, i8 1]",
                           "[1 x i8] c\"{}\"",
                           "{{ i8, ptr }} {{ i8 {}, ptr null }}",
                           "%struct.S {{ i8 {} }}",
                           "<2 x i8> <i8 {}, i8 1>"};

Strings elementsLike(const std::string &pattern, int count) {
  Strings elements;
  for (int i = 0; i < count; ++i)
    elements.push_back(fmt::format(fmt::runtime(pattern), i));
  return elements;
}

std::string mlirConstant(const Strings &elements, std::string_view separator = ", ") {
  return fmt::format("%c = arith.constant dense<[{}]> : tensor<9xi8>\n",
                     fmt::join(elements, separator));
}

std::string llvmConstant(const Strings &elements) {
  return fmt::format("@g = constant [9 x i8] [{}], align 4\n", fmt::join(elements, ", "));
}

Equivalence compare(std::string_view before, std::string_view after) {
  const Outline left = must(outlineMlir(before));
  const Outline right = must(outlineMlir(after));
  return must(compareOperations(before, Definitions(left), after, Definitions(right)));
}

Strings marksIn(const DiffLine &line) {
  Strings marks;
  for (const ByteRange mark : line.marks)
    marks.push_back(line.text.substr(mark.begin, mark.end - mark.begin));
  return marks;
}

DiffRow changedRow(std::string_view before, std::string_view after,
                   DiffMode mode = DiffMode::Structural, Language language = Language::Mlir) {
  Diff diff = must(diffTexts(before, after, mode, language));
  std::erase_if(diff.rows, [](const DiffRow &row) { return row.kind == RowKind::Same; });
  EXPECT_EQ(diff.rows.size(), 1);
  return diff.rows.at(0);
}

template <typename Lexer> std::vector<std::string_view> oneByOne(std::string_view text) {
  std::vector<std::string_view> spellings;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next())
    spellings.push_back(token.text);
  return spellings;
}

/// Checks the tokens against the lexer's own, and gives how many are joined ones.
template <typename Lexer> int checkJoining(std::string_view text) {
  std::vector<Token> tokens;
  appendTokens<Lexer>(text, Comments::Keep, tokens);
  std::vector<std::string_view> spellings;
  int joined = 0;
  for (const Token &token : tokens) {
    if (token.kind != TokenKind::Elements) {
      spellings.push_back(token.text);
      continue;
    }
    ++joined;
    EXPECT_EQ(token.text.find('\n'), std::string_view::npos) << token.text;
    int depth = 0;
    for (const std::string_view part : oneByOne<Lexer>(token.text)) {
      spellings.push_back(part);
      EXPECT_NE(part.find_first_of("%@#"), 0) << part;
      depth += Token{TokenKind::Punctuation, false, part}.nesting();
      EXPECT_GE(depth, 0);
    }
    EXPECT_EQ(depth, 0);
  }
  EXPECT_EQ(spellings, oneByOne<Lexer>(text));
  return joined;
}

TEST(Elements, JoiningLosesNoTokenAndHidesNoNameOrBracket) {
  const Strings noise{"[",  "]", "(", ")", "{",     "}",  "\n",     "%x", "@f",
                      "#a", ",", "<", ">", "// ; ", "\"", "\"\\\"", "!t<"};
  int joined = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    for (int i = 0; i < 1500; ++i)
      text += random() % 150 == 0 ? noise[random() % noise.size()] + "0 "
              : random() % 9 == 0 ? "[2, -3], "
                                  : "1, ";
    joined += checkJoining<MlirLexer>(text) + checkJoining<LlvmLexer>(text);
  }
  EXPECT_GT(joined, 300);
}

TEST(Elements, ALongListTakesFewTokensEvenIfCutShort) {
  for (const std::string &pattern : mlirElements) {
    const std::string text = mlirConstant(elementsLike(pattern, 2000));
    EXPECT_LT(lexMlir(text).size(), 30) << pattern;
    EXPECT_LT(lexMlir("[[[" + text.substr(0, text.size() / 2)).size(), 30) << pattern;
  }
  for (const std::string &pattern : llvmElements)
    EXPECT_LT(lexLlvm(llvmConstant(elementsLike(pattern, 2000))).size(), 30) << pattern;
}

TEST(Elements, ShortListsAndListsOfTypesStayApart) {
  EXPECT_EQ(checkJoining<MlirLexer>(mlirConstant(elementsLike("{}", fewestJoinedLiterals - 1))), 0);
  EXPECT_EQ(checkJoining<MlirLexer>(mlirConstant(Strings(fewestJoinedLiterals, "1"), ",")), 1);
  EXPECT_EQ(checkJoining<MlirLexer>(mlirConstant(elementsLike("i{}", 2000))), 0);
}

TEST(Elements, AnyEditIsAChangeAndIsMarkedAlone) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const bool isMlir = seed % 2 == 0;
    const Strings &patterns = isMlir ? mlirElements : llvmElements;
    const std::string &pattern = patterns[seed / 2 % patterns.size()];
    Strings elements = elementsLike(pattern, 300 + random() % 300);
    const std::string before = isMlir ? mlirConstant(elements) : llvmConstant(elements);
    elements[random() % elements.size()] = fmt::format(fmt::runtime(pattern), 7777);
    const std::string after = isMlir ? mlirConstant(elements) : llvmConstant(elements);

    EXPECT_TRUE(isMlir ? compare(before, after) == Equivalence::Different
                       : LlvmForm::of(before).code != LlvmForm::of(after).code);
    for (const DiffMode mode : {DiffMode::Structural, DiffMode::Text})
      EXPECT_THAT(
          marksIn(changedRow(before, after, mode, isMlir ? Language::Mlir : Language::Llvm).after),
          ElementsAre(
              testing::AllOf(testing::HasSubstr("7777"), testing::SizeIs(testing::Lt(30)))));
  }
}

TEST(Elements, SpacingAndAliasesDoNotCount) {
  const Strings elements = elementsLike("{}", 400);
  EXPECT_EQ(compare(mlirConstant(elements), mlirConstant(elements, ",")), Equivalence::Same);

  EXPECT_EQ(
      compare(mlirConstant(elementsLike("{} : i8", 400)), mlirConstant(elementsLike("{}:i8", 400))),
      Equivalence::Same);
  for (const auto &[spaced, tight] : {std::pair("1 {}", "1{}"), std::pair("\", {}\"", "\",{}\"")})
    EXPECT_EQ(
        compare(mlirConstant(elementsLike(spaced, 400)), mlirConstant(elementsLike(tight, 400))),
        Equivalence::Different);

  std::string aliases;
  for (int i = 0; i < 200; ++i)
    aliases += fmt::format("#loc{0} = loc(\"a\":{0}:1)\n", i);
  const auto located = [](const std::string &pattern) {
    return fmt::format("a.b loc(fused[{}])\n", fmt::join(elementsLike(pattern, 200), ", "));
  };
  EXPECT_EQ(compare(aliases + located("#loc{}"), located("\"a\":{}:1")), Equivalence::Same);
}

TEST(Elements, ALocationAfterAListIsStillALocation) {
  const std::string op =
      fmt::format("a.b %x, [{}] : i32 ", fmt::join(elementsLike("{}", 400), ", "));
  EXPECT_EQ(compare("#loc = loc(unknown)\n" + op + "loc(#loc)\n", op + "loc(unknown)\n"),
            Equivalence::Same);
  EXPECT_EQ(compare(op + "loc(\"a\":1:1)\n", op + "loc(\"a\":2:1)\n"),
            Equivalence::LocationsDiffer);
}

TEST(Elements, AnEditBehindAnAliasIsMarked) {
  Strings elements = elementsLike("{}", 400);
  const auto text = [&] { return fmt::format("#a = [{}]\na.b #a\n", fmt::join(elements, ", ")); };
  const std::string before = text();
  elements[7] = "-1";
  EXPECT_THAT(marksIn(changedRow(before, text()).after), ElementsAre("-1"));
}

TEST(Elements, AShortListIsComparedWithALongOne) {
  const DiffRow row =
      changedRow(mlirConstant(elementsLike("{}", 16)), mlirConstant(elementsLike("{}", 400)));
  EXPECT_THAT(marksIn(row.before), IsEmpty());
  EXPECT_THAT(marksIn(row.after), ElementsAre(testing::StartsWith("16, 17, ")));
}

TEST(Elements, MarksFollowInsertionsAndAreBounded) {
  Strings elements = elementsLike("[{}, 0]", 3000);
  const std::string before = mlirConstant(elements);
  elements.insert(elements.begin() + 5, "[-1, -2]");
  const DiffRow row = changedRow(before, mlirConstant(elements));
  EXPECT_THAT(marksIn(row.before), IsEmpty());
  EXPECT_THAT(marksIn(row.after), ElementsAre("[-1, -2]"));

  const Strings marks =
      marksIn(changedRow(before, mlirConstant(elementsLike("[{}, 1]", 3000))).after);
  ASSERT_EQ(marks.size(), maxMarkedElements + 1);
  EXPECT_EQ(marks.front(), "1");
  EXPECT_THAT(marks.back(), testing::EndsWith("[2999, 1]"));
}

} // namespace
} // namespace irscope::test
