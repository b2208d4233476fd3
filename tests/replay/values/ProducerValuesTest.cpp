// Stages of Triton and of IREE.

#include "actions/replay/ValueWords.h"
#include "tests/replay/values/ProbedStage.h"

#include <numeric>

namespace irscope::test {
namespace {

class TritonValues : public ProbedStage {
protected:
  void SetUp() override {
    useTriton();
    request.compile.launch.grid = {2, 1, 1};
  }
};

constexpr const char *ttir = R"(
module {
  tt.func public @k(%x: !tt.ptr<f32>, %n: i32) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c256 = arith.constant 256 : i32
    %id = tt.get_program_id x : i32
    %start = arith.muli %id, %c256 : i32
    %base = tt.addptr %x, %start : !tt.ptr<f32>, i32
    %range = tt.make_range {end = 256 : i32, start = 0 : i32} : tensor<256xi32>
    %bases = tt.splat %base : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>
    %at = tt.addptr %bases, %range : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
    %row = tt.load %at : tensor<256x!tt.ptr<f32>>
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %row) -> (tensor<256xf32>)  : i32 {
      %more = arith.addf %sum, %row : tensor<256xf32>
      scf.yield %more : tensor<256xf32>
    }
    tt.store %at, %last : tensor<256x!tt.ptr<f32>>
    tt.return
  }
}
)";

TEST_F(TritonValues, ATileIsOneValueOfItsProgram) {
  open("k.ttir", ttir, {{0, "512xf32"}, {1, "2"}});
  const Numbers x = input(0);
  Numbers carried;
  for (size_t program = 0; program < 2; ++program)
    for (const double factor : {1, 2})
      for (size_t i = 0; i < 256; ++i)
        carried.push_back(factor * x[(program * 256) + i]);
  const std::vector<ValueHistory> loop = valuesOn("scf.for");
  ASSERT_EQ(loop.size(), 3);
  EXPECT_EQ(describeHistory(loop[0]), "%last: 256xf32, computed 2 times");
  EXPECT_THAT(valuesOf(loop[1].stacked()), ElementsAre(0, 1, 0, 1));
  EXPECT_EQ(valuesOf(loop[2].stacked()), carried);

  const int before = lineOf("%row =");
  const int body = lineOf("%more =");
  EXPECT_EQ(must(countBlocks(*trace, request, {before, body})).edges,
            (std::map<std::pair<int, int>, uint64_t>{{{before, body}, 2}, {{body, body}, 2}}));
}

TEST_F(TritonValues, ThePointersOfALoadThatFaults) {
  open("k.ttir", ttir, {{0, "256xf32"}, {1, "2"}});
  const ObservedValues observed = must(ask("%at =")).value.observed;
  EXPECT_TRUE(observed.fault);
  const ValueHistory &pointers = observed.values.front();
  ASSERT_EQ(pointers.count(), 2);
  EXPECT_EQ(describeSample(pointers, pointers.at(0), observed.addresses, 3),
            "[x+0, x+4, ..., x+1020]");
  // The last warp has not started.
  EXPECT_EQ(describeSample(pointers, pointers.at(1), observed.addresses, 3),
            "[x+1024, x+1028, ..., ?]");
}

TEST_F(TritonValues, ATileIsPutTogetherFromAnyLayout) {
  open("k.ttgir", R"(
#rows = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#flat = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#operand = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:80", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @k() {
    %range = tt.make_range {end = 512 : i32, start = 0 : i32} : tensor<512xi32, #rows>
    %halves = arith.sitofp %range : tensor<512xi32, #rows> to tensor<512xf16, #rows>
    %matrix = tt.reshape %halves : tensor<512xf16, #rows> -> tensor<32x16xf16, #flat>
    %sum = ttg.convert_layout %matrix : tensor<32x16xf16, #flat> -> tensor<32x16xf16, #mma>
    %factor = ttg.convert_layout %matrix : tensor<32x16xf16, #flat> -> tensor<32x16xf16, #operand>
    tt.return
  }
}
)");
  Numbers counting(512);
  std::iota(counting.begin(), counting.end(), 0);
  for (const char *line : {"%sum =", "%factor ="}) {
    const Array tile = valuesOn(line, {.block = Dim3{1, 0, 0}}).front().stacked();
    EXPECT_THAT(tile.shape, ElementsAre(1, 32, 16));
    EXPECT_EQ(valuesOf(tile), counting) << line;
  }
}

using IreeValues = ProbedStage;

TEST_F(IreeValues, AWorkgroupsOwnCodeCountsOnceAndInOrder) {
  open("dispatch.mlir", R"(
#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>
#same = affine_map<(i) -> (i)>
func.func @dispatch() {
  %c0 = arith.constant 0 : index
  %all = hal.interface.binding.subspan layout(#layout) binding(0) alignment(64) offset(%c0) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<200xi32>>
  %x = iree_tensor_ext.dispatch.tensor.load %all, offsets = [0], sizes = [200], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<200xi32>> -> tensor<200xi32>
  %y = scf.forall (%at) = (0) to (200) step (100) shared_outs(%out = %x) -> (tensor<200xi32>) {
    %part = tensor.extract_slice %out[%at] [100] [1] : tensor<200xi32> to tensor<100xi32>
    %squares = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%part : tensor<100xi32>) {
    ^bb0(%in: i32):
      %square = arith.muli %in, %in : i32
      linalg.yield %square : i32
    } -> tensor<100xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %squares into %out[%at] [100] [1] : tensor<100xi32> into tensor<200xi32>
    }
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  iree_tensor_ext.dispatch.tensor.store %y, %all, offsets = [0], sizes = [200], strides = [1] : tensor<200xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<200xi32>>
  return
}
)",
       {{0, "200xi32=-99..99"}});
  const Numbers x = input(0);
  Numbers squares;
  for (const double element : x)
    squares.push_back(element * element);
  EXPECT_EQ(numbersOn("%x ="), x);
  EXPECT_EQ(numbersOn("%part ="), x);
  for (const char *line : {"%square =", "%squares =", "parallel_insert_slice", "tensor.store"})
    EXPECT_EQ(numbersOn(line), squares) << line;
}

} // namespace
} // namespace irscope::test
