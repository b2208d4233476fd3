// An `scf.forall` that names who runs it, as the transform dialect leaves it.

#include "tests/replay/driver/Direct.h"

namespace irscope::test {
namespace {

/// `code` runs in each of two blocks of 80 threads, and has %block, %one and the 2x6x40 %x.
std::string inLaunch(std::string_view code) {
  return fmt::format(R"(
    func.func @f(%x: memref<2x6x40xi32>) {{
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c40 = arith.constant 40 : index
      %one = arith.constant 1 : i32
      gpu.launch blocks(%block, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c2, %sz = %c1) {{
        {}
        gpu.terminator
      }}
      return
    }})",
                     code);
}

TEST(Mappings, EachIterationInAKernelRunsOnce) {
  const std::string visit = R"(
    %old = memref.load %x[%block, %i, %j] : memref<2x6x40xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %x[%block, %i, %j] : memref<2x6x40xi32>)";
  for (const std::string &loops :
       {"scf.forall (%i, %j) in (6, 40) {" + visit +
            "} {mapping = [#gpu.thread<y>, #gpu.thread<x>]}",
        "scf.forall (%i) in (6) { scf.forall (%j) in (40) {" + visit +
            "} {mapping = [#gpu.lane<linear_dim_0>]} } {mapping = [#gpu.warp<x>]}"})
    EXPECT_EQ(must(run({inLaunch(loops), {{0, "2x6x40xi32=4"}}})).argument(0), Values(480, 5))
        << loops;
}

TEST(Mappings, ABarrierAmongThreadsThatTakeTurnsIsRefused) {
  EXPECT_THAT(mustFail(run({inLaunch(
                  "scf.forall (%i) in (99) { gpu.barrier } {mapping = [#gpu.thread<x>]}")})),
              failsAs(ErrorKind::Unsupported, "`gpu.barrier` in an `scf.forall`"));
}

TEST(Mappings, EachBlockHasItsOwnPromotedTile) {
  const Ran ran = must(run({R"(
    !tile = memref<4xi32, #gpu.address_space<workgroup>>
    func.func @f(%x: memref<3x4xi32>) {
      %tile = memref.alloc() : !tile
      scf.forall (%block) in (3) {
        scf.forall (%t) in (4) {
          %v = memref.load %x[%block, %t] : memref<3x4xi32>
          memref.store %v, %tile[%t] : !tile
        } {mapping = [#gpu.thread<x>]}
        gpu.barrier
        scf.forall (%t) in (4) {
          %mirrored = affine.apply affine_map<(t) -> (3 - t)>(%t)
          %v = memref.load %tile[%mirrored] : !tile
          memref.store %v, %x[%block, %t] : memref<3x4xi32>
        } {mapping = [#gpu.thread<x>]}
      } {mapping = [#gpu.block<x>]}
      memref.dealloc %tile : !tile
      return
    })",
                            {{0, "3x4xi32=0..999"}}}));
  Values expected = ran.input(0);
  for (auto row = expected.begin(); row != expected.end(); row += 4)
    std::reverse(row, row + 4);
  EXPECT_EQ(ran.argument(0), expected);
  EXPECT_EQ(ran.outcome.launches.at(0).grid, (Dim3{3, 1, 1}));
}

} // namespace
} // namespace irscope::test
