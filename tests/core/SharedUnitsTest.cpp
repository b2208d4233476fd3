#include "core/query/diff/SharedUnits.h"

#include "core/support/Text.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

#include <random>

namespace irscope::test {
namespace {

using namespace testing;

/// Ten lines that use the argument, the last of which ends in `tail`.
std::string function(std::string_view name, std::string_view tail = {}) {
  std::string text = fmt::format("  func.func @{}(%a: i32) {{\n", name);
  for (int line = 0; line < 10; ++line)
    text += fmt::format("    %{0} = {1}.op{0} %a {2}\n", line, name, line == 9 ? tail : "");
  return text + "  }\n";
}

std::string module(const std::string &functions) {
  return "module {\n" + functions + "}\n";
}

std::vector<int> changedLines(const Diff &diff, DiffLine DiffRow::*side = &DiffRow::after) {
  std::vector<int> numbers;
  for (const DiffRow &row : diff.rows)
    if (row.kind != RowKind::Same && (row.*side).number != 0)
      numbers.push_back((row.*side).number);
  return numbers;
}

TEST(SharedUnits, OnlyTheFunctionsThatDifferAreCompared) {
  std::string compared;
  const std::optional<Diff> diff = diffAroundSharedUnits(
      module(function("f") + function("g", "old")), module(function("f") + function("g", "new")),
      irLanguage(Language::Mlir), [&](std::string_view before, std::string_view after) {
        compared = after;
        return diffTexts(before, after, DiffMode::Structural);
      });
  EXPECT_THAT(compared, AllOf(HasSubstr("g.op3"), Not(HasSubstr("f.op3"))));
  EXPECT_THAT(changedLines(diff.value()), ElementsAre(24));
}

TEST(SharedUnits, AnAliasThatChangesUnderTheSameTextShows) {
  const std::string functions = module(function("f", "#outer") + function("g", "!kept"));
  const auto with = [&](int value) {
    return fmt::format("#inner = {}\n#outer = [#inner]\n!kept = i8\n{}", value, functions);
  };
  EXPECT_THAT(changedLines(must(diffTexts(with(1), with(2), DiffMode::Structural))),
              ElementsAre(15));
}

TEST(SharedUnits, ALocationThatChangesUnderTheSameTextShows) {
  const auto at = [](int line) {
    return module(function("f", "loc(#loc1)")) + fmt::format("#loc1 = loc(\"a\":{}:1)\n", line);
  };
  EXPECT_THAT(changedLines(must(diffTexts(at(1), at(2), DiffMode::Structural))), ElementsAre(12));
}

TEST(SharedUnits, LlvmMetadataThatChangesUnderTheSameTextShows) {
  std::string code = "define void @f(ptr %p) {\nentry:\n";
  for (int line = 0; line < 9; ++line)
    code += fmt::format("  store i32 {}, ptr %p, !dbg !1\n", line);
  code += "  %v = load i32, ptr %p, !range !0\n}\n";
  EXPECT_THAT(
      changedLines(must(diffTexts(code + "!0 = !{i32 0, i32 4}\n", code + "!0 = !{i32 0, i32 8}\n",
                                  DiffMode::Structural, Language::Llvm))),
      ElementsAre(12, 14));
}

TEST(SharedUnits, RowsHoldEveryLineWhereFunctionsComeGoMoveAndRepeat) {
  std::mt19937 random(1);
  const auto randomModule = [&] {
    std::string functions;
    for (size_t count = random() % 6; count > 0; --count) {
      const std::string name(1, 'f' + random() % 3);
      functions += function(name, std::array{"", "", "#map", "\r\r"}[random() % 4]);
    }
    return fmt::format("#map = {}\n", random() % 2) + module(functions);
  };
  for (int trial = 0; trial < 500; ++trial) {
    const std::string before = randomModule();
    const std::string after = randomModule();
    const Diff diff = must(diffTexts(before, after, DiffMode::Structural));
    for (const auto &[side, lines] : {std::pair(&DiffRow::before, splitLines(before)),
                                      std::pair(&DiffRow::after, splitLines(after))}) {
      size_t count = 0;
      for (const DiffRow &row : diff.rows) {
        if ((row.*side).number == 0)
          continue;
        ASSERT_EQ((row.*side).number, ++count) << before << after;
        ASSERT_TRUE(row.kind == RowKind::Modified || (row.*side).text == lines[count - 1]);
      }
      ASSERT_EQ(count, lines.size());
    }
    ASSERT_EQ(diff.linesAdded, changedLines(diff).size());
    ASSERT_EQ(diff.linesRemoved, changedLines(diff, &DiffRow::before).size());
  }
}

} // namespace
} // namespace irscope::test
