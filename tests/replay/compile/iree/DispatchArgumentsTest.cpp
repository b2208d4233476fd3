#include "tests/replay/compile/iree/Dispatches.h"

#include <gtest/gtest.h>

namespace irscope::test {
namespace {

using Shape = std::vector<int64_t>;

std::vector<std::string> suggestionsOf(const Signature &signature) {
  std::vector<std::string> values;
  values.reserve(signature.arguments.size());
  for (const Parameter &argument : signature.arguments)
    values.push_back(argument.suggestedValue);
  return values;
}

std::string copy(std::string_view from, std::string_view fromType, std::string_view to,
                 std::string_view toType) {
  return fmt::format("linalg.copy ins(%{} : {}) outs(%{} : {})\n", from, fromType, to, toType);
}

/// Copies a binding whose offset is 64 bits wide into one whose offset is 32 bits wide.
DispatchText copyAtPushedOffsets() {
  return {.aliases = "!view = memref<6x40xf32, strided<[40, 1], offset: ?>, #sb>",
          .body = pushConstant("low", 0) + pushConstant("high", 1) + pushConstant("narrow", 2) + R"(
%c32 = arith.constant 32 : i64
%0 = arith.extui %low : i32 to i64
%1 = arith.extui %high : i32 to i64
%2 = arith.shli %1, %c32 : i64
%3 = arith.ori %0, %2 : i64
%4 = arith.index_castui %3 : i64 to index
%5 = arith.index_castui %narrow : i32 to index
%6:2 = util.assume.int
    %4[<umin = 21474836736, umax = 21474836736, udiv = 256>, <umin = 0, umax = 0>],
    %5[<umin = 4294966272, umax = 4294966272>, <umin = 64, umax = 64>]
  : index, index
)" + subspan("in", 0, "!view", "%6#0") +
                  subspan("out", 1, "!view", "%6#1") + copy("in", "!view", "out", "!view"),
          .constants = 3};
}

TEST(IreeArguments, AreTheViewedArraysAndThenThePushConstantsOfTheFirstRow) {
  const Signature signature = signatureOf(copyAtPushedOffsets().text());
  EXPECT_EQ(signature.entry, "work");
  EXPECT_EQ(signature.arguments[0], (Parameter{ParameterKind::Buffer,
                                               ElementType::F32,
                                               {6, 40},
                                               "",
                                               "binding 0 from byte 21474836736"}));
  // 5 * 2^32 + 256, and 2^32 - 1024.
  EXPECT_EQ(suggestionsOf(signature), (std::vector<std::string>{"", "", "256", "5", "-1024"}));
  EXPECT_EQ(signature.arguments[4].role, "push constant 2");
}

TEST(IreeArguments, StayTheViewedArraysAtAnyOffset) {
  const std::string stage = copyAtPushedOffsets().text();
  for (const RunOptions &options : {RunOptions{}, {.given = {{2, {0}}, {3, {0}}, {4, {64}}}}}) {
    const DispatchRun run = runDispatch(stage, options);
    EXPECT_EQ(run.after(1), run.before(0));
    EXPECT_TRUE(run.bundle.warnings.empty());
  }
}

TEST(IreeArguments, TakeAConstantOffsetWhateverTheTypeSays) {
  for (const char *layout : {"", ", strided<[1], offset: 32>", ", strided<[1], offset: ?>"}) {
    const DispatchRun run = runDispatch(DispatchText{
        .aliases = fmt::format("!in = memref<50xi16{}, #sb>", layout),
        .body = "%c64 = arith.constant 64 : index\n" + subspan("in", 0, "!in", "%c64") +
                subspan("out", 1, "memref<50xi16>") + copy("in", "!in", "out", "memref<50xi16>")}
                                            .text());
    EXPECT_EQ(run.after(1), run.before(0)) << layout;
  }
}

std::string copyEight(int inputSize, int byteOffset) {
  return DispatchText{.aliases = fmt::format("!in = memref<{}xi32, strided<[1], offset: ?>>\n"
                                             "!part = memref<8xi32, strided<[1], offset: ?>>",
                                             inputSize),
                      .body = fmt::format("%offset = arith.constant {} : index\n", byteOffset) +
                              subspan("in", 0, "!in", "%offset") +
                              subspan("out", 1, "memref<8xi32>") +
                              "%part = memref.subview %in[0] [8] [1] : !in to !part\n" +
                              copy("part", "!part", "out", "memref<8xi32>")}
      .text();
}

TEST(IreeArguments, ShowThatAPassMovedASubspan) {
  const RunOptions earliest{.signature = signatureOf(copyEight(16, 128))};
  const DispatchRun moved = runDispatch(copyEight(16, 140), earliest);
  const std::vector<double> input = moved.before(0);
  EXPECT_EQ(moved.after(1), std::vector(input.begin() + 3, input.begin() + 11));
  ASSERT_EQ(moved.bundle.warnings.size(), 1U);
  EXPECT_NE(moved.bundle.warnings[0].find("start at byte 140"), std::string::npos);

  const DispatchRun outside = runDispatch(copyEight(16, 0), earliest);
  EXPECT_EQ(outside.outcome.error.value().kind, ErrorKind::Fault);
}

TEST(IreeArguments, CoverAllViewsOfABinding) {
  const DispatchRun run = runDispatch(DispatchText{
      .aliases = "!a = memref<4xi32, strided<[1], offset: ?>>\n"
                 "!b = memref<2x2xi32, strided<[2, 1], offset: ?>>\n"
                 "!bytes = memref<16xi8, strided<[1], offset: ?>>",
      .body = "%c64 = arith.constant 64 : index\n%c96 = arith.constant 96 : index\n" +
              subspan("b", 0, "!b", "%c96") + subspan("a", 0, "!a", "%c64") +
              subspan("bytes", 0, "!bytes", "%c96") + subspan("outA", 1, "memref<4xi32>") +
              subspan("outB", 2, "memref<2x2xi32>") + subspan("outBytes", 3, "memref<16xi8>") +
              copy("a", "!a", "outA", "memref<4xi32>") +
              copy("b", "!b", "outB", "memref<2x2xi32>") +
              copy("bytes", "!bytes", "outBytes", "memref<16xi8>"),
      .bindings = 4}
                                          .text());
  const std::vector<double> input = run.before(0);
  ASSERT_EQ(run.inputs[0].shape, Shape{12});
  EXPECT_EQ(run.after(1), std::vector(input.begin(), input.begin() + 4));
  EXPECT_EQ(run.after(2), std::vector(input.begin() + 8, input.end()));
  EXPECT_EQ(run.outcome.arguments[3]->bytes, run.outcome.arguments[2]->bytes);
}

TEST(IreeArguments, KeepViewsAtOpenOffsetsApart) {
  const DispatchRun run = runDispatch(
      DispatchText{.aliases = "!view = memref<1500xf32, strided<[1], offset: ?>>",
                   .body = pushConstant("0", 0) + pushConstant("1", 1) +
                           "%2 = arith.index_castui %0 : i32 to index\n"
                           "%3 = arith.index_castui %1 : i32 to index\n" +
                           subspan("in", 0, "!view", "%2") + subspan("out", 0, "!view", "%3") +
                           copy("in", "!view", "out", "!view"),
                   .bindings = 1,
                   .constants = 2}
          .text());
  std::vector<double> expected = run.before(0);
  ASSERT_GE(expected.size(), 3000U);
  std::copy_n(expected.begin(), 1500, expected.end() - 1500);
  EXPECT_EQ(run.after(0), expected);
}

TEST(IreeArguments, RefuseToAllocateAHugeGap) {
  const std::string type = "memref<4xf32, strided<[1], offset: ?>>";
  const DispatchText far{.body = "%far = arith.constant 1073741856 : index\n" +
                                 subspan("a", 0, type) + subspan("b", 0, type, "%far")};
  EXPECT_NE(refusalOf(far.text()).find("1024 MiB apart"), std::string::npos);
}

TEST(IreeArguments, CoverThePaddingOfAView) {
  const std::string padded = "memref<3x5xf32, strided<[8, 1]>>";
  const DispatchRun run = runDispatch(
      DispatchText{.body = subspan("in", 0, padded) + subspan("out", 1, "memref<3x5xf32>") +
                           copy("in", padded, "out", "memref<3x5xf32>")}
          .text());
  ASSERT_EQ(run.inputs[0].shape, Shape{21});
  std::vector<double> expected(15);
  for (size_t i = 0; i < expected.size(); ++i)
    expected[i] = run.before(0)[(i / 5 * 8) + (i % 5)];
  EXPECT_EQ(run.after(1), expected);
}

TEST(IreeArguments, KeepTheirNumbersWhenSomeAreUnused) {
  const std::string stage =
      DispatchText{.body = pushConstant("value", 1) + subspan("out", 1, "memref<9xi32>") +
                           "linalg.fill ins(%value : i32) outs(%out : memref<9xi32>)",
                   .bindings = 3,
                   .constants = 3}
          .text();
  const Signature signature = signatureOf(stage);
  EXPECT_EQ(signature.arguments[2].role, "binding 2, unused");
  EXPECT_EQ(suggestionsOf(signature), (std::vector<std::string>{"", "", "", "0", "", "0"}));
  EXPECT_EQ(runDispatch(stage, {.given = {{4, {-7}}}}).after(1), std::vector<double>(9, -7));
}

TEST(IreeArguments, TakeDynamicSizesFromThePushConstants) {
  const std::string stage =
      DispatchText{.aliases = "!whole = memref<?x?xf32, #sb>\n"
                              "!row = memref<?xf32, strided<[1], offset: ?>, #sb>",
                   .body = pushConstant("0", 0) + pushConstant("1", 1) + R"(
%2 = arith.index_castui %0 : i32 to index
%3 = arith.index_castui %1 : i32 to index
%4:2 = util.assume.int %2<umin = 1, umax = 10>, %3<umin = 0, umax = 4096, udiv = 48> : index, index
%rows = flow.dispatch.workload.ordinal %4#0, 0 : index
)" + subspan("in", 0, "!whole{%rows, %4#1}") +
                           subspan("out", 1, "!whole{%rows, %4#1}") + R"(
scf.forall (%i) in (%rows) {
  %from = memref.subview %in[%i, 0] [1, %4#1] [1, 1] : !whole to !row
  %to = memref.subview %out[%i, 0] [1, %4#1] [1, 1] : !whole to !row
  memref.copy %from, %to : !row to !row
} {mapping = [#iree_codegen.workgroup_mapping<x>]})",
                   .constants = 2}
          .text();
  const Signature signature = signatureOf(stage);
  EXPECT_EQ(signature.arguments[0].shape, (Shape{dynamicSize, dynamicSize}));
  EXPECT_EQ(suggestionsOf(signature),
            (std::vector<std::string>{"10x96xf32", "10x96xf32", "10", "96"}));

  const DispatchRun run =
      runDispatch(stage, {.given = {{0, {3, 144}}, {1, {3, 144}}, {2, {3}}, {3, {144}}}});
  EXPECT_EQ(run.after(1), run.before(0));
  EXPECT_EQ(run.outcome.launches.at(0).grid, (Dim3{3, 1, 1}));

  const Error mismatch = runDispatch(stage, {.given = {{0, {10, 144}}}}).outcome.error.value();
  EXPECT_NE(mismatch.message.find("size 1 of argument 0"), std::string::npos) << mismatch.message;
}

} // namespace
} // namespace irscope::test
