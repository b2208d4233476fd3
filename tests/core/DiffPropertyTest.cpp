#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/mlir/MlirCanonical.h"
#include "core/query/diff/Diff.h"
#include "core/support/Text.h"
#include "tests/support/Expect.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace irscope::test {
namespace {

/// A straight-line function of few kinds of operation, so that most lines look alike.
struct Program {
  struct Op {
    int id = 0;
    int kind = 0;
    /// Ids; 0 is the argument.
    std::vector<int> operands;
  };
  std::vector<Op> ops;

  /// An operation that may stand at `position`.
  Op randomOp(std::mt19937 &random, size_t position) const {
    Op op{static_cast<int>(ops.size()) + 1, static_cast<int>(random() % 3)};
    for (int i = 0; i < op.kind; ++i) {
      const size_t pick = random() % (position + 1);
      op.operands.push_back(pick == 0 ? 0 : ops[pick - 1].id);
    }
    return op;
  }

  static Program make(std::mt19937 &random) {
    Program program;
    for (size_t size = 3 + random() % 25; program.ops.size() < size;)
      program.ops.push_back(program.randomOp(random, program.ops.size()));
    return program;
  }

  /// Numbers the values in order, as MLIR's printer does, or with the given numbers.
  std::string print(std::span<const int> numbers = {}) const {
    std::map<int, std::string> names{{0, "%arg0"}};
    std::string text = "func.func @f(%arg0: i32) {\n";
    for (const Op &op : ops) {
      const std::string name =
          fmt::format("%{}", numbers.empty() ? names.size() - 1 : numbers[names.size() - 1]);
      text += fmt::format("  {} = test.op{}", name, op.kind);
      for (const int operand : op.operands)
        text += " " + names.at(operand);
      text += '\n';
      names[op.id] = name;
    }
    return text + "}\n";
  }
};

TEST(DiffProperty, InsertingAnyOperationAddsOneLine) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const Program before = Program::make(random);
    Program after = before;
    const size_t position = random() % (before.ops.size() + 1);
    after.ops.insert(after.ops.begin() + position, before.randomOp(random, position));
    const Diff diff = must(diffTexts(before.print(), after.print(), DiffMode::Structural));
    ASSERT_TRUE(diff.linesAdded == 1 && diff.linesRemoved == 0) << before.print() << after.print();
  }
}

TEST(DiffProperty, RewiringAnyOperandShows) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const Program before = Program::make(random);
    Program after = before;
    const size_t position = 1 + random() % (before.ops.size() - 1);
    if (!after.ops[position].operands.empty())
      after.ops[position].operands[0] = before.ops[random() % position].id;
    const Diff diff = must(diffTexts(before.print(), after.print(), DiffMode::Structural));
    ASSERT_EQ(diff.linesAdded > 0, before.print() != after.print())
        << before.print() << after.print();
  }
}

TEST(DiffProperty, RenamingValuesChangesNothingButNames) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const Program program = Program::make(random);
    std::vector<int> numbers(program.ops.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::shuffle(numbers, random);
    const std::string before = program.print();
    const std::string after = program.print(numbers);
    const Outline nothing;
    const Definitions noAliases(nothing);
    ASSERT_EQ(must(compareOperations(before, noAliases, after, noAliases)), Equivalence::Same)
        << after;
    ASSERT_EQ(must(diffTexts(before, after, DiffMode::Structural)).linesAdded, 0) << after;
    // These lines lex as LLVM IR too.
    ASSERT_EQ(LlvmForm::of(before).code, LlvmForm::of(after).code) << after;
    ASSERT_EQ(must(diffTexts(before, after, DiffMode::Structural, Language::Llvm)).linesAdded, 0)
        << after;
  }
}

TEST(DiffProperty, RowsHoldEveryLineOfAnyTextInOrder) {
  const auto fragment = rc::gen::element<std::string>(
      "a.b", " ", "%0", "%1", " = ", "{", "}", "\n", "\n", "\r\n", "^bb0", ":", "(", ")", "#m", "<",
      "\"", "loc(", "//", "@f", "{-#", "#-}", ",", "\xff", "#n = 1\n", "distinct[0]", "define ",
      "; ", "!dbg", "!1", "x:", "0B\t");
  const auto text = rc::gen::map(rc::gen::container<std::vector<std::string>>(fragment),
                                 [](const std::vector<std::string> &parts) {
                                   std::string joined;
                                   for (const std::string &part : parts)
                                     joined += part;
                                   return joined;
                                 });
  EXPECT_TRUE(rc::check([&](bool plain) {
    const Language language = *rc::gen::element(Language::Mlir, Language::Llvm, Language::Machine);
    const std::string before = *text;
    const std::string after = *text;
    const Result<Diff> diff =
        diffTexts(before, after, plain ? DiffMode::Text : DiffMode::Structural, language);
    RC_PRE(diff.has_value());
    for (const auto &[side, source] : {std::pair(&DiffRow::before, splitLines(before)),
                                       std::pair(&DiffRow::after, splitLines(after))}) {
      size_t count = 0;
      for (const DiffRow &row : diff->rows) {
        const DiffLine &line = row.*side;
        if (line.number == 0)
          continue;
        RC_ASSERT(static_cast<size_t>(line.number) == count + 1);
        RC_ASSERT(line.text == source[count] || (!plain && row.kind == RowKind::Modified));
        RC_ASSERT((line.marks.empty() || line.marks.back().end <= line.text.size()));
        ++count;
      }
      RC_ASSERT(count == source.size());
    }
  }));
}

} // namespace
} // namespace irscope::test
