#include "tests/replay/compile/iree/Dispatches.h"

#include <gmock/gmock.h>

#include <functional>
#include <numeric>

namespace irscope::test {
namespace {

constexpr size_t rows = 3;
constexpr size_t columns = 100;
using Row = std::vector<double>;

/// Runs `code` in one workgroup for each row %a of binding 0 and row %b of binding 1, and compares
/// binding 1 with what `reference` makes of the rows. Gives the block.
Dim3 checkRows(const std::string &code, const std::function<void(const Row &, Row &)> &reference,
               std::string workgroupSize = "64, 1, 1") {
  const DispatchRun run = runDispatch(
      DispatchText{.aliases = R"(!whole = memref<3x100xf32, #sb>
!row = memref<100xf32, strided<[1], offset: ?>, #sb>
!part = memref<25xf32, strided<[1], offset: ?>, #sb>
!one = memref<f32, strided<[], offset: ?>, #sb>
!shared = memref<100xf32, #gpu.address_space<workgroup>>
!private = memref<100xf32, #gpu.address_space<private>>)",
                   .body = subspan("in", 0, "!whole") + subspan("out", 1, "!whole") + R"(
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c64 = arith.constant 64 : index
%c99 = arith.constant 99 : index
%c100 = arith.constant 100 : index
scf.forall (%row) in (3) {
  %a = memref.subview %in[%row, 0] [1, 100] [1, 1] : !whole to !row
  %b = memref.subview %out[%row, 0] [1, 100] [1, 1] : !whole to !row
)" + code + "\n} {mapping = [#iree_codegen.workgroup_mapping<x>]}",
                   .workgroupSize = std::move(workgroupSize)}
          .text());
  const auto rowOf = [](const std::vector<double> &all, size_t row) {
    return Row(&all[row * columns], &all[row * columns] + columns);
  };
  for (size_t row = 0; row < rows; ++row) {
    Row expected = rowOf(run.before(1), row);
    reference(rowOf(run.before(0), row), expected);
    EXPECT_EQ(rowOf(run.after(1), row), expected) << "row " << row;
  }
  return run.outcome.launches.at(0).block;
}

void add(const Row &a, Row &b) {
  for (size_t i = 0; i < columns; ++i)
    b[i] += a[i];
}

void reverse(const Row &a, Row &b) {
  b.assign(a.rbegin(), a.rend());
}

void addSumToFirst(const Row &a, Row &b) {
  b[0] = std::accumulate(a.begin(), a.end(), b[0]);
}

/// Stores element 99 - %j of `buffer` in element %j of %b.
std::string storeReversed(std::string_view buffer, std::string_view type) {
  return fmt::format("%mirror = arith.subi %c99, %j : index\n"
                     "%y = memref.load %{}[%mirror] : {}\n"
                     "memref.store %y, %b[%j] : !row\n",
                     buffer, type);
}

TEST(IreeWorkgroup, AReductionRunsOnceAndTheOtherThreadsSeeIt) {
  checkRows(R"(
  %first = memref.subview %b[0] [1] [1] : !row to !one
  linalg.reduce { arith.addf } ins(%a : !row) outs(%first : !one) dimensions = [0]
  %sum = memref.load %first[] : !one
  linalg.fill ins(%sum : f32) outs(%b : !row))",
            [](const Row &a, Row &b) {
              addSumToFirst(a, b);
              b.assign(columns, double{b[0]});
            });
}

TEST(IreeWorkgroup, AMatmulIsSharedOutAmongTheThreads) {
  const DispatchRun run = runDispatch(DispatchText{
      .aliases = "!a = memref<12x7xi32>\n!b = memref<7x20xi32>\n!c = memref<12x20xi32>\n"
                 "!ta = memref<4x7xi32, strided<[7, 1], offset: ?>>\n"
                 "!tc = memref<4x20xi32, strided<[20, 1], offset: ?>>",
      .body = subspan("a", 0, "!a") + subspan("b", 1, "!b") + subspan("c", 2, "!c") + R"(
%zero = arith.constant 0 : i32
scf.forall (%i) = (0) to (12) step (4) {
  %ta = memref.subview %a[%i, 0] [4, 7] [1, 1] : !a to !ta
  %tc = memref.subview %c[%i, 0] [4, 20] [1, 1] : !c to !tc
  linalg.fill ins(%zero : i32) outs(%tc : !tc)
  linalg.matmul {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[4, 0]]>}
      ins(%ta, %b : !ta, !b) outs(%tc : !tc)
} {mapping = [#iree_codegen.workgroup_mapping<x>]})",
      .bindings = 3}
                                          .text());
  const std::vector<double> a = run.before(0);
  const std::vector<double> b = run.before(1);
  std::vector<double> c(240);
  for (size_t i = 0; i < 12; ++i)
    for (size_t j = 0; j < 20; ++j)
      for (size_t k = 0; k < 7; ++k)
        c[(i * 20) + j] += a[(i * 7) + k] * b[(k * 20) + j];
  EXPECT_EQ(run.after(2), c);
  EXPECT_EQ(run.outcome.launches.at(0).block, (Dim3{64, 1, 1}));
}

TEST(IreeWorkgroup, SerialCodeRunsOnOneThread) {
  EXPECT_EQ(checkRows(R"(
  scf.for %k = %c0 to %c100 step %c1 {
    %x = memref.load %a[%k] : !row
    %old = memref.atomic_rmw addf %x, %b[%c0] : (f32, !row) -> f32
  })",
                      addSumToFirst),
            (Dim3{1, 1, 1}));
}

std::string reverseThrough(std::string_view allocation, std::string_view type) {
  return fmt::format(R"(
  %buffer = {0}() : {1}
  scf.forall (%p, %q) in (4, 25) {{
    %k = affine.apply affine_map<(p, q) -> (p * 25 + q)>(%p, %q)
    %x = memref.load %a[%k] : !row
    memref.store %x, %buffer[%k] : {1}
  }} {{mapping = [#gpu.thread<y>, #gpu.thread<x>]}}
  scf.forall (%j) in (100) {{
    {2}
  }} {{mapping = [#gpu.thread<linear_dim_0>]}})",
                     allocation, type, storeReversed("buffer", type));
}

TEST(IreeWorkgroup, ThreadForallsMeetInWorkgroupMemory) {
  EXPECT_EQ(checkRows(reverseThrough("memref.alloc", "!shared"), reverse, "32, 3"),
            (Dim3{32, 3, 1}));
}

TEST(IreeWorkgroup, ForallsThatShareAnAllocaRunOnOneThread) {
  EXPECT_EQ(checkRows(reverseThrough("memref.alloca", "!private"), reverse), (Dim3{1, 1, 1}));
}

TEST(IreeWorkgroup, ABufferPickedAtRunTimeIsAddedOnce) {
  checkRows(R"(
  %always = arith.cmpi ult, %row, %c64 : index
  %picked = arith.select %always, %a, %b : !row
  linalg.add ins(%picked, %b : !row, !row) outs(%b : !row))",
            add);
}

TEST(IreeWorkgroup, EachIterationKeepsTheWorkgroupMemoryThatItAllocates) {
  checkRows(R"(
  scf.forall (%j) in (100) {
    %own = memref.alloc() : !shared
    %x = memref.load %a[%j] : !row
    %k = affine.apply affine_map<(j) -> (j mod 2)>(%j)
    memref.store %x, %own[%k] : !shared
    %old = memref.atomic_rmw addf %x, %own[%k] : (f32, !shared) -> f32
    memref.store %old, %b[%j] : !row
  } {mapping = [#gpu.thread<x>]})",
            [](const Row &a, Row &b) { b = a; });
}

TEST(IreeWorkgroup, EachThreadHasItsOwnHoistedAlloca) {
  EXPECT_EQ(checkRows(R"(
  %scratch = memref.alloca() : memref<25xf32, #gpu.address_space<private>>
  scf.forall (%j) = (0) to (100) step (25) {
    %pa = memref.subview %a[%j] [25] [1] : !row to !part
    %pb = memref.subview %b[%j] [25] [1] : !row to !part
    memref.copy %pa, %scratch : !part to memref<25xf32, #gpu.address_space<private>>
    linalg.add ins(%scratch, %pb : memref<25xf32, #gpu.address_space<private>>, !part)
        outs(%pb : !part)
  } {mapping = [#gpu.thread<x>]})",
                      add),
            (Dim3{64, 1, 1}));
}

TEST(IreeWorkgroup, AWarpSharesOutTheWorkOfItsIteration) {
  for (const char *work : {"linalg.add ins(%pa, %pb : !part, !part) outs(%pb : !part)", R"(
    scf.forall (%k) in (25) {
      %x = memref.load %pa[%k] : !part
      %old = memref.atomic_rmw addf %x, %pb[%k] : (f32, !part) -> f32
    } {mapping = [#iree_gpu.lane_id<0>]})"}) {
    checkRows(fmt::format(R"(
  scf.forall (%j) = (0) to (100) step (25) {{
    %pa = memref.subview %a[%j] [25] [1] : !row to !part
    %pb = memref.subview %b[%j] [25] [1] : !row to !part
    {}
  }} {{mapping = [#gpu.warp<linear_dim_0>]}})",
                          work),
              add, "96, 1, 1");
  }
}

TEST(IreeWorkgroup, WorkThatIsOnlyDistributedToWarpsIsDoneOnce) {
  // A lane that repeated the atomic would add again.
  checkRows(R"(
  %x = gpu.thread_id x
  %y = gpu.thread_id y
  %j = affine.apply affine_map<()[x, y] -> ((x floordiv 32) * 25 + y * 50)>()[%x, %y]
  scf.parallel (%k) = (%c0) to (%c100) step (%c1) {
    %own = affine.apply affine_map<(k) -> ((k floordiv 25) * 25)>(%k)
    %mine = arith.cmpi eq, %own, %j : index
    scf.if %mine {
      %value = memref.load %a[%k] : !row
      %old = memref.atomic_rmw addf %value, %b[%k] : (f32, !row) -> f32
    }
  })",
            add, "64, 2, 1");
}

TEST(IreeWorkgroup, AnUndistributedCopyMayStandAmongThreadCode) {
  checkRows(R"(
  %length = affine.min affine_map<(row) -> (100, 200 - row)>(%row)
  %buffer = memref.alloc(%length) : memref<?xf32, #gpu.address_space<workgroup>>
  memref.copy %a, %buffer : !row to memref<?xf32, #gpu.address_space<workgroup>>
  gpu.barrier
  %thread = gpu.thread_id x
  scf.for %j = %thread to %c100 step %c64 {
)" + storeReversed("buffer", "memref<?xf32, #gpu.address_space<workgroup>>") +
                "}",
            reverse);
}

TEST(IreeWorkgroup, ThreadCodeRunsAsWritten) {
  checkRows(R"(
  %thread = gpu.thread_id x
  %x = memref.load %a[%thread] : !row
  %old = memref.atomic_rmw addf %x, %b[%c0] : (f32, !row) -> f32
  %one = arith.constant 1.0 : f32
  %count = memref.atomic_rmw addf %one, %b[%c1] : (f32, !row) -> f32)",
            [](const Row &a, Row &b) {
              b[0] = std::accumulate(a.begin(), a.begin() + 64, b[0]);
              b[1] += 64;
            });
}

TEST(IreeWorkgroup, EachWarpSharesOutItsOwnLargeContraction) {
  const std::string type = "memref<2x12x12xf32, #sb>";
  const DispatchText dispatch{.body = subspan("a", 0, type) + subspan("b", 1, type) + R"(
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant 0.0 : f32
  %x = gpu.thread_id x
  %warp = affine.apply affine_map<(x) -> (x floordiv 32)>(%x)
  %m = vector.transfer_read %a[%warp, %c0, %c0], %pad : memref<2x12x12xf32, #sb>, vector<12x12xf32>
  %start = vector.transfer_read %b[%warp, %c0, %c0], %pad : memref<2x12x12xf32, #sb>, vector<12x12xf32>
  %sum = scf.for %turn = %c0 to %c2 step %c1 iter_args(%part = %start) -> vector<12x12xf32> {
    %next = vector.contract {
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                         affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]} %m, %m, %part
        : vector<12x12xf32>, vector<12x12xf32> into vector<12x12xf32>
    scf.yield %next : vector<12x12xf32>
  }
  vector.transfer_write %sum, %b[%warp, %c0, %c0] : vector<12x12xf32>, memref<2x12x12xf32, #sb>)"};
  const DispatchRun ran = runDispatch(dispatch.text());
  const std::vector<double> a = ran.before(0);
  std::vector<double> expected = ran.before(1);
  for (int i = 0; i < 2 * 12 * 12; ++i)
    for (int k = 0; k < 12; ++k)
      expected[i] += 2 * a[i / 12 * 12 + k] * a[i / 144 * 144 + k * 12 + i % 12];
  EXPECT_THAT(ran.after(1), testing::Pointwise(testing::DoubleNear(1e-4), expected));
}

} // namespace
} // namespace irscope::test
