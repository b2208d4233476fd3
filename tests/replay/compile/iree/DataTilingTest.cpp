// Encodings, their layouts, and the packs that they become.

#include "tests/replay/compile/iree/Dispatches.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string layoutWith(std::string_view info) {
  return fmt::format("#iree_encoding.layout<[#iree_cpu.cpu_encoding_resolver<configuration = "
                     "{{encoding_info = {{{}}}}}>]>",
                     info);
}

/// Tiles of two columns by one row, which go down the matrix first.
std::string columnPairs() {
  return layoutWith("innerDimsPos = [1, 0], innerTileSizes = [2, 1], outerDimsPerm = [1, 0]");
}

/// Copies a matrix of two rows, from a binding with the encoding `from` to one with `to`.
std::string copying(int columns, const std::string &from, const std::string &to) {
  const auto type = [&](const std::string &encoding) {
    return fmt::format("tensor<2x{}xi32{}{}>", columns, encoding.empty() ? "" : ", ", encoding);
  };
  const std::string in = fmt::format("!flow.dispatch.tensor<readonly:{}>", type(from));
  const std::string out = fmt::format("!flow.dispatch.tensor<writeonly:{}>", type(to));
  const std::string whole =
      fmt::format("offsets = [0, 0], sizes = [2, {}], strides = [1, 1]", columns);
  return DispatchText{.body = subspan("in", 0, in) + subspan("out", 1, out) +
                              fmt::format("%x = flow.dispatch.tensor.load %in, {0} : {1} -> {3}\n"
                                          "flow.dispatch.tensor.store %x, %out, {0} : {3} -> {2}",
                                          whole, in, out, type("")),
                      .backend = "llvm-cpu"}
      .text();
}

TEST(IreeDataTiling, ABindingWithALayoutHoldsItsTensorPacked) {
  const std::string packing = copying(4, "", columnPairs());
  EXPECT_THAT(signatureOf(packing).arguments.at(1).shape, ElementsAre(2, 2, 2, 1));
  const DispatchRun packed = runDispatch(packing);
  const std::vector<double> in = packed.before(0);
  EXPECT_THAT(packed.after(1), ElementsAre(in[0], in[1], in[4], in[5], in[2], in[3], in[6], in[7]));

  const DispatchRun unpacked = runDispatch(copying(6, columnPairs(), ""));
  const std::vector<double> tiles = unpacked.before(0);
  std::vector<double> rows;
  for (const int place : {0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10, 11})
    rows.push_back(tiles[place]);
  EXPECT_EQ(unpacked.after(1), rows);
}

TEST(IreeDataTiling, ALayoutIsNeverGuessed) {
  EXPECT_THAT(refusalOf(copying(3, columnPairs(), "")), HasSubstr("padding"));
  EXPECT_THAT(refusalOf(copying(4, "#iree_encoding.encoding<operand_index = 0 : index>", "")),
              HasSubstr("does not state a layout"));
  EXPECT_THAT(refusalOf(copying(4, "#iree_encoding.layout<[#iree_encoding.padding<[0, 4]>]>", "")),
              HasSubstr("padded rows"));
  EXPECT_THAT(refusalOf(copying(
                  4, layoutWith("innerDimsPos = [1], innerTileSizes = [2], swizzle = {}"), "")),
              HasSubstr("`swizzle`"));
  EXPECT_THAT(refusalOf(copying(4, layoutWith("innerDimsPos = [2], innerTileSizes = [2]"), "")),
              HasSubstr("rank"));
}

TEST(IreeDataTiling, TheHostSizesAndPadsAResourceByItsLayout) {
  const DispatchRun run = runDispatch(fmt::format(R"(!bytes = !stream.resource<*>
#tiled = {}
util.func public @main(%view: !hal.buffer_view) -> !hal.buffer_view {{
%c4 = arith.constant 4 : index
%n = hal.buffer_view.dim<%view : !hal.buffer_view>[1] : index
%plain = stream.tensor.sizeof tensor<2x?xi32>{{%n}} : index
%size = stream.tensor.sizeof tensor<2x?xi32, #tiled>{{%n}} : index
%in = stream.tensor.import %view : !hal.buffer_view -> tensor<2x?xi32>{{%n}} in !bytes{{%plain}}
%out = stream.tensor.encode %in : tensor<2x?xi32>{{%n}} in !bytes{{%plain}} -> tensor<2x?xi32, #tiled>{{%n}} in !bytes{{%size}}
%count = arith.divui %size, %c4 : index
%result = stream.tensor.export %out : tensor<?xi32>{{%count}} in !bytes{{%size}} -> !hal.buffer_view
util.return %result : !hal.buffer_view
}})",
                                                  columnPairs()),
                                      {.given = {{0, {2, 3}}}});
  const std::vector<double> in = run.before(0);
  EXPECT_THAT(run.result(0), ElementsAre(in[0], in[1], in[3], in[4], in[2], 0, in[5], 0));
}

TEST(IreeDataTiling, MemrefsArePackedToo) {
  const DispatchRun run = runDispatch(DispatchText{
      .body = subspan("in", 0, "memref<2x3xi32>") + subspan("out", 1, "memref<2x2x2xi32>") + R"(
%pad = arith.constant 99 : i32
scf.forall (%row) in (2) {
  %from = memref.subview %in[%row, 0] [1, 3] [1, 1] : memref<2x3xi32> to memref<3xi32, strided<[1], offset: ?>>
  %to = memref.subview %out[%row, 0, 0] [1, 2, 2] [1, 1, 1] : memref<2x2x2xi32> to memref<2x2xi32, strided<[2, 1], offset: ?>>
  linalg.pack %from padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [2] into %to : memref<3xi32, strided<[1], offset: ?>> -> memref<2x2xi32, strided<[2, 1], offset: ?>>
} {mapping = [#iree_codegen.workgroup_mapping<x>]})",
      .backend = "llvm-cpu"}
                                          .text());
  const std::vector<double> in = run.before(0);
  EXPECT_THAT(run.after(1), ElementsAre(in[0], in[1], in[2], 99, in[3], in[4], in[5], 99));
}

} // namespace
} // namespace irscope::test
