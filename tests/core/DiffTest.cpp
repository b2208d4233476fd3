#include "core/query/diff/Diff.h"

#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string withBrackets(const DiffLine &line) {
  std::string text = line.text;
  for (size_t i = line.marks.size(); i-- > 0;)
    text.insert(line.marks[i].end, "»").insert(line.marks[i].begin, "«");
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

/// Each changed line, with its sign and its marks.
std::vector<std::string> changes(std::string_view before, std::string_view after,
                                 DiffMode mode = DiffMode::Structural) {
  std::vector<std::string> lines;
  for (const DiffRow &row : must(diffTexts(before, after, mode)).rows) {
    if (row.kind != RowKind::Same && row.before.number != 0)
      lines.push_back("-" + withBrackets(row.before));
    if (row.kind != RowKind::Same && row.after.number != 0)
      lines.push_back("+" + withBrackets(row.after));
  }
  return lines;
}

std::string function(std::string_view body) {
  return fmt::format("func.func @f(%arg0: f32) {{\n{}}}\n", body);
}

TEST(Diff, AClosingBraceStaysWithItsOperation) {
  EXPECT_THAT(changes("a.func @f(%x: t) {\n  a.loop : t {\n  } -> t\n  a.return t\n}\n",
                      "a.func @f(%x: m) {\n  a.loop : m {\n  }\n  a.return m\n}\n"),
              testing::Contains("+a.return «m»"));
}

TEST(Diff, AnInsertionIsOneLineDespiteRenumbering) {
  const std::string before = "#map = affine_map<(d0) -> (d0)>\n" + function(R"(
  %0 = affine.apply #map(%arg0)
  cf.br ^bb1(%0)
^bb1(%1: index):
  return %1
)");
  const std::string after = "#map = affine_map<(d0) -> (d0 * 2)>\n"
                            "#map1 = affine_map<(d0) -> (d0)>\n" +
                            function(R"(
  %0 = affine.apply #map(%arg0)
  %1 = affine.apply #map1(%arg0)
  cf.br ^bb2(%1)
^bb2(%2: index):
  return %2
)");
  EXPECT_THAT(changes(before, after), ElementsAre("+%0 = affine.apply #map(%arg0)"));
  const Diff diff = must(diffTexts(before, after, DiffMode::Structural));
  EXPECT_TRUE(diff.rows[0].after.explainsChange);
  EXPECT_FALSE(diff.rows[0].before.explainsChange);
  EXPECT_FALSE(diff.rows[1].after.explainsChange);
}

TEST(Diff, AnOperandFromAnotherOperationShowsEvenWithTheSameName) {
  EXPECT_THAT(changes(function("%0 = a.one\n%1 = a.two\n%2 = a.three\nreturn %1\n"),
                      function("%0 = a.two\n%1 = a.three\nreturn %1\n")),
              ElementsAre("-%0 = a.one", "-return «%1»", "+return «%1»"));
}

TEST(Diff, SwappedOperandsShow) {
  EXPECT_THAT(changes(function("%0 = a.one\n%1 = a.sub %0, %arg0\n"),
                      function("%0 = a.one\n%1 = a.sub %arg0, %0\n")),
              testing::SizeIs(2));
}

TEST(Diff, AChangedBranchTargetShows) {
  EXPECT_THAT(changes(function("cf.br ^bb1\n^bb1:\na.one\n^bb2:\na.two\n"),
                      function("cf.br ^bb2\n^bb1:\na.one\n^bb2:\na.two\n")),
              ElementsAre("-cf.br «^bb1»", "+cf.br «^bb2»"));
}

TEST(Diff, AnEditedOperationKeepsItsUsers) {
  EXPECT_THAT(changes(function("%c1 = arith.constant 1 : i32\nreturn %c1\n"),
                      function("%c2 = arith.constant 2 : i32\nreturn %c2\n")),
              ElementsAre("-%c1 = arith.constant «1» : i32", "+%c2 = arith.constant «2» : i32"));
}

TEST(Diff, AMovedOperationKeepsItsUsers) {
  EXPECT_THAT(changes(function("a.x\na.y\n%0 = a.one\na.use %0\n"),
                      function("%0 = a.one\na.x\na.y\na.use %0\n")),
              ElementsAre("+%0 = a.one", "-%0 = a.one"));
}

TEST(Diff, AnAliasThatKeepsItsNameIsWrittenOut) {
  EXPECT_THAT(changes("#t = #d.t<a = 1, b = 2>\nx.y #t\n", "#t = #d.t<a = 1, b = 3>\nx.y #t\n"),
              ElementsAre("-x.y #d.t<a = 1, b = «2»>", "+x.y #d.t<a = 1, b = «3»>"));
}

TEST(Diff, AnAliasEqualsItsValueInPlace) {
  EXPECT_THAT(changes("#t = #d.t<1>\nx.y layout(#t)\n", "x.y layout(<1>)\n"), IsEmpty());
}

TEST(Diff, MarksOneTokenInALongLine) {
  std::string before = "x.y [";
  for (int i = 0; i < 3000; ++i)
    before += fmt::format("<min = {}>, ", i % 4);
  std::string after = before;
  const size_t edit = after.find('2', after.size() / 2);
  after[edit] = '9';
  const Diff diff = must(diffTexts(before + "]", after + "]", DiffMode::Structural));
  ASSERT_EQ(diff.rows.size(), 1U);
  EXPECT_THAT(diff.rows[0].after.marks, ElementsAre(ByteRange{edit, edit + 1}));
}

TEST(Diff, ShowsLocationsAndResources) {
  EXPECT_THAT(changes("x.y loc(\"a\":1:1)\n", "x.y loc(unknown)\n"),
              ElementsAre("-x.y «loc(\"a\":1:1)»", "+x.y «loc(unknown)»"));
  EXPECT_THAT(changes("x.y\n{-#\n blob: \"0x01\"\n#-}\n", "x.y\n{-#\n blob: \"0x02\"\n#-}\n"),
              ElementsAre("-blob: «\"0x01\"»", "+blob: «\"0x02\"»"));
}

TEST(Diff, TextModeCountsNamesAndSpaces) {
  EXPECT_THAT(changes("%0 = a.one\n", "%1 = a.one\n", DiffMode::Text),
              ElementsAre("-«%0» = a.one", "+«%1» = a.one"));
  EXPECT_THAT(changes("a.one\n", " a.one\n", DiffMode::Text), testing::SizeIs(2));
}

TEST(Diff, AnInsertionAmongManyLikeLinesIsOneLine) {
  const auto chain = [](int extraAt) {
    std::string body = "%0 = a.start\n";
    int previous = 0;
    for (int i = 1, name = 1; i < 20'000; ++i) {
      if (i == extraAt)
        body += fmt::format("%{} = a.add %arg0, %arg0\n", name++);
      body += fmt::format("%{} = a.add %{}, %arg0\n", name, previous);
      previous = name++;
    }
    return function(body);
  };
  EXPECT_THAT(changes(chain(0), chain(7000)), ElementsAre("+%7000 = a.add %arg0, %arg0"));
}

TEST(Diff, SaysWhenItIsCoarse) {
  std::string before;
  std::string after;
  for (int i = 0; i < 4000; ++i) {
    before += i % 2 == 0 ? "a\n" : "b\n";
    after += i % 3 == 0 ? "b\n" : "a\n";
  }
  EXPECT_TRUE(must(diffTexts(before + "a\n", after + "b\n", DiffMode::Text)).coarse);
}

} // namespace
} // namespace irscope::test
