#include "tests/replay/compile/iree/Dispatches.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace irscope::test {
namespace {

/// Runs `code` in each of two workgroups, on %in and %out. It has %group, %c0 and %pad, which is 3.
DispatchRun runInGroups(std::string_view in, std::string_view out, std::string_view code) {
  DispatchRun run = runDispatch(
      DispatchText{.aliases = fmt::format("!in = memref<{}>\n!out = memref<{}>", in, out),
                   .body = subspan("in", 0, "!in") + subspan("out", 1, "!out") +
                           fmt::format(R"(%c0 = arith.constant 0 : index
%pad = arith.constant 3 : i32
scf.forall (%group) in (2) {{
{}
}} {{mapping = [#iree_codegen.workgroup_mapping<x>]}})",
                                       code)}
          .text());
  // Unrolled, each test's vectors would take several lines for each of their 1024 elements.
  EXPECT_LT(std::ranges::count(run.bundle.modules.at(0).ptx, '\n'), 1024);
  EXPECT_EQ(run.outcome.launches.at(0).block, (Dim3{64, 1, 1}));
  return run;
}

TEST(IreeWideVectors, AreReducedAcrossALoopThatCarriesThem) {
  const DispatchRun run = runInGroups("2x2500xi32", "2xi32", R"(
%length = arith.constant 2500 : index
%tile = arith.constant 1024 : index
%zeros = arith.constant dense<0> : vector<256x4xi32>
%sums = scf.for %first = %c0 to %length step %tile iter_args(%sofar = %zeros) -> vector<256x4xi32> {
  %row = vector.transfer_read %in[%group, %first], %pad : !in, vector<1024xi32>
  %places = vector.step : vector<1024xindex>
  %weights = arith.index_cast %places : vector<1024xindex> to vector<1024xi32>
  %weighted = arith.muli %row, %weights : vector<1024xi32>
  %folded = vector.shape_cast %weighted : vector<1024xi32> to vector<256x4xi32>
  %next = arith.addi %sofar, %folded : vector<256x4xi32>
  scf.yield %next : vector<256x4xi32>
}
%ones = arith.constant dense<1> : vector<4xi32>
%four = vector.multi_reduction <add>, %sums, %ones [0] : vector<256x4xi32> to vector<4xi32>
%one = vector.reduction <add>, %four : vector<4xi32> into i32
memref.store %one, %out[%group] : !out)");
  const std::vector<double> in = run.before(0);
  std::vector<double> expected(2, 4);
  for (int group = 0; group < 2; ++group)
    for (int i = 0; i < 3 * 1024; ++i)
      expected[group] += (i < 2500 ? in[group * 2500 + i] : 3) * (i % 1024);
  EXPECT_EQ(run.after(1), expected);
}

TEST(IreeWideVectors, AreTransposedBroadcastAndMasked) {
  const DispatchRun run = runInGroups("2x16x64xi32", "2x16x64xi32", R"(
%rows = arith.constant 9 : index
%columns = arith.constant 50 : index
%read = vector.create_mask %rows, %columns : vector<16x64xi1>
%turned = vector.transfer_read %in[%group, %c0, %c0], %pad, %read {permutation_map = affine_map<(g, i, j) -> (j, i)>} : !in, vector<64x16xi32>
%start = vector.load %in[%group, %c0, %c0] : !in, vector<16xi32>
%spread = vector.broadcast %start : vector<16xi32> to vector<64x16xi32>
%sum = arith.addi %turned, %spread : vector<64x16xi32>
%back = vector.transpose %sum, [1, 0] : vector<64x16xi32> to vector<16x64xi32>
%written = vector.constant_mask [12, 64] : vector<16x64xi1>
vector.transfer_write %back, %out[%group, %c0, %c0], %written : vector<16x64xi32>, !out)");
  const std::vector<double> in = run.before(0);
  std::vector<double> expected = run.before(1);
  for (int first = 0; first < 2048; first += 1024)
    for (int i = 0; i < 12 * 64; ++i)
      expected[first + i] = (i / 64 < 9 && i % 64 < 50 ? in[first + i] : 3) + in[first + i / 64];
  EXPECT_EQ(run.after(1), expected);
}

} // namespace
} // namespace irscope::test
