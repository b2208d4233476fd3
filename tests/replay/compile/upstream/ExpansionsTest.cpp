// What the passes of MLIR and LLVM, left to themselves, would refuse or get wrong.

#include "tests/replay/driver/Direct.h"

#include <algorithm>

namespace irscope::test {
namespace {

TEST(Expansions, WarpOperations) {
  const Ran ran = must(run({R"(
    func.func @f(%out: memref<64x6xi32>) {
      %x = gpu.thread_id x
      %y = gpu.thread_id y
      %t = affine.apply affine_map<(x, y) -> (y * 16 + x)>(%x, %y)
      %own = arith.index_cast %t : index to i32
      %id = gpu.subgroup_id : index
      %count = gpu.num_subgroups : index
      %size = gpu.subgroup_size : index
      %0 = arith.index_cast %id : index to i32
      %1 = arith.index_cast %count : index to i32
      %2 = arith.index_cast %size : index to i32
      %3, %valid = gpu.rotate %own, 3, 32 : i32
      %4 = gpu.subgroup_broadcast %own, first_active_lane : i32
      %five = arith.constant 5 : i32
      %5 = gpu.subgroup_broadcast %own, specific_lane %five : i32
      %all = vector.from_elements %0, %1, %2, %3, %4, %5 : vector<6xi32>
      %c0 = arith.constant 0 : index
      vector.store %all, %out[%t, %c0] : memref<64x6xi32>, vector<6xi32>
      return
    })",
                            {},
                            launchOf("", "16,4")}));
  Values expected;
  for (int thread = 0; thread < 64; ++thread)
    for (const int warp = thread / 32;
         const int value : {warp, 2, 32, warp * 32 + (thread + 3) % 32, warp * 32, warp * 32 + 5})
      expected.push_back(value);
  EXPECT_EQ(ran.argument(0), expected);
}

TEST(Expansions, ClampsInAnAllocaScopeThatLoops) {
  const Ran ran = must(run({R"(
    func.func @f(%x: memref<40xf32>) {
      %least = arith.constant -0.25 : f32
      %most = arith.constant 0.5 : f32
      memref.alloca_scope {
        affine.for %i = 0 to 40 {
          %v = affine.load %x[%i] : memref<40xf32>
          %w = math.clampf %v to [%least, %most] : f32
          affine.store %w, %x[%i] : memref<40xf32>
        }
      }
      return
    })"}));
  Values expected = ran.input(0);
  for (double &value : expected)
    value = std::clamp(value, -0.25, 0.5);
  EXPECT_EQ(ran.argument(0), expected);
}

TEST(Expansions, ShapesAndTiledLayouts) {
  const Ran ran = must(run({R"(
    !tiled = memref<8xindex, affine_map<(i) -> (i floordiv 4, i mod 4)>>
    func.func @f(%x: tensor<?x?xf32>) -> index {
      %shape = shape.shape_of %x : tensor<?x?xf32> -> tensor<2xindex>
      %count = shape.num_elements %shape : tensor<2xindex> -> index
      %cells = memref.alloc() : !tiled
      affine.store %count, %cells[6] : !tiled
      %read = affine.load %cells[6] : !tiled
      return %read : index
    })",
                            {{0, "3x7xf32"}}}));
  EXPECT_THAT(ran.result(0), ElementsAre(21));
}

TEST(Expansions, AMaskedContractionOfNarrowOperands) {
  const Ran ran = must(run({R"(
    func.func @f(%terms: index) -> i32 {
      %v = arith.constant dense<[100, -100, 7, 50]> : vector<4xi8>
      %start = arith.constant 1 : i32
      %mask = vector.create_mask %terms : vector<4xi1>
      %sum = vector.mask %mask {
        vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>,
                                          affine_map<(k) -> ()>], iterator_types = ["reduction"]}
            %v, %v, %start : vector<4xi8>, vector<4xi8> into i32
      } : vector<4xi1> -> i32
      return %sum : i32
    })",
                            {{0, "3"}}}));
  EXPECT_THAT(ran.result(0), ElementsAre(20050));
}

TEST(Expansions, ThreeAlignedLoadsAreNotPaddedToFour) {
  const Ran ran = must(run({R"(
    llvm.func @f(%x: !llvm.ptr<1>, %out: !llvm.ptr<1>) attributes {nvvm.kernel} {
      %second = llvm.getelementptr %x[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, f32
      %third = llvm.getelementptr %x[2] : (!llvm.ptr<1>) -> !llvm.ptr<1>, f32
      %a = llvm.load %x {alignment = 16} : !llvm.ptr<1> -> f32
      %b = llvm.load %second : !llvm.ptr<1> -> f32
      %c = llvm.load %third : !llvm.ptr<1> -> f32
      %two = llvm.fadd %a, %b : f32
      %all = llvm.fadd %two, %c : f32
      llvm.store %all, %out : f32, !llvm.ptr<1>
      llvm.return
    })",
                            {{0, "3xf32=2"}, {1, "1xf32"}}}));
  EXPECT_THAT(ran.argument(1), ElementsAre(6));
}

TEST(Expansions, AReleaseThatNoToolReadsIsRespelled) {
  // `vector.splat` left MLIR before version 22, and `memfence` came after it.
  const Ran ran = must(run({R"(
    func.func @f(%out: memref<2xf32>, %s: f32) {
      %c0 = arith.constant 0 : index
      %pair = vector.splat %s : vector<2xf32>
      gpu.barrier memfence [#gpu.address_space<workgroup>]
      vector.store %pair, %out[%c0] alignment = 4 : memref<2xf32>, vector<2xf32>
      return
    })",
                            {{1, "3"}},
                            launchOf("", "1")}));
  EXPECT_THAT(ran.argument(0), ElementsAre(3, 3));
}

} // namespace
} // namespace irscope::test
