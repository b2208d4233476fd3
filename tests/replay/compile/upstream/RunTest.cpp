#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/compile/upstream/UpstreamStages.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <numeric>

namespace irscope::test::upstream {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum ElementType;

template <typename T>
Array arrayOf(ElementType type, std::vector<int64_t> shape, const std::vector<T> &values) {
  Array array{type, std::move(shape), std::vector<std::byte>(values.size() * sizeof(T))};
  std::memcpy(array.bytes.data(), values.data(), array.bytes.size());
  return array;
}

Array index(int64_t value) {
  return arrayOf<int64_t>(I64, {}, {value});
}

/// 0, 1, 2 and so on, as f32.
Array counting(const std::vector<int64_t> &shape) {
  std::vector<float> values(std::reduce(shape.begin(), shape.end(), 1, std::multiplies()));
  std::iota(values.begin(), values.end(), 0);
  return arrayOf(F32, shape, values);
}

std::vector<double> valuesOf(const Array &array) {
  std::vector<double> values(array.elementCount());
  for (size_t position = 0; position < values.size(); ++position)
    values[position] = array.at(position);
  return values;
}

Outcome run(std::string_view program, std::string_view passes, std::vector<Array> arguments) {
  Outcome outcome =
      runJob({must(compile(program, passes)), std::move(arguments)}, *makeCpuDevice());
  if (outcome.error)
    throw std::runtime_error(outcome.error->message);
  return outcome;
}

/// Each pipeline leaves the entry or its kernels with another calling convention.
class UpstreamConventions : public testing::TestWithParam<std::string> {};

TEST_P(UpstreamConventions, MultiplyMatricesAlike) {
  const Outcome outcome = run(
      R"(
    func.func @f(%a: tensor<5x3xf32>, %s: f32, %b: tensor<3x7xf32>, %n: index)
        -> (index, tensor<5x7xf32>) {
      %e = tensor.empty() : tensor<5x7xf32>
      %c = linalg.fill ins(%s : f32) outs(%e : tensor<5x7xf32>) -> tensor<5x7xf32>
      %r = linalg.matmul ins(%a, %b : tensor<5x3xf32>, tensor<3x7xf32>)
                         outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
      %m = arith.addi %n, %n : index
      return %m, %r : index, tensor<5x7xf32>
    })",
      GetParam(), {counting({5, 3}), arrayOf<float>(F32, {}, {0.5}), counting({3, 7}), index(-4)});
  std::vector<double> expected(35, 0.5);
  for (int i = 0; i < 5; ++i)
    for (int j = 0; j < 7; ++j)
      for (int k = 0; k < 3; ++k)
        expected[i * 7 + j] += (i * 3 + k) * (k * 7 + j);
  EXPECT_THAT(valuesOf(outcome.results.at(0)), ElementsAre(-8));
  EXPECT_THAT(outcome.results.at(1).shape, ElementsAre(5, 7));
  EXPECT_EQ(valuesOf(outcome.results.at(1)), expected);
}

const std::string outParameters =
    bufferize + ",buffer-results-to-out-params{modify-public-functions}";
const std::string kernels = bufferize + "," + outline;
const std::string bareKernels = kernels +
                                ",nvvm-attach-target{chip=sm_80 features=+ptx80},"
                                "gpu.module(convert-gpu-to-nvvm{use-bare-ptr-memref-call-conv})";

INSTANTIATE_TEST_SUITE_P(
    , UpstreamConventions,
    testing::Values("", "one-shot-bufferize", "one-shot-bufferize{bufferize-function-boundaries}",
                    bufferize + ",convert-func-to-llvm", bufferize + "," + lowerForCpu,
                    bufferize + ",convert-func-to-llvm{use-bare-ptr-memref-call-conv}",
                    bufferize + ",convert-func-to-llvm{index-bitwidth=32}", outParameters,
                    outParameters + ",buffer-deallocation-pipeline," + lowerForCpu,
                    kernels + ",convert-arith-to-llvm{index-bitwidth=32}",
                    kernels + ",gpu.module(convert-gpu-to-nvvm{index-bitwidth=32})", bareKernels,
                    bareKernels + ",reconcile-unrealized-casts,gpu-module-to-binary{format=isa}",
                    kernels + ",gpu-lower-to-nvvm-pipeline{cubin-format=isa cubin-chip=sm_80 "
                              "cubin-features=+ptx80}"));

TEST(UpstreamRun, ReadsADroppedResultFromItsArgument) {
  constexpr std::string_view program = R"(
    func.func private @f(%s: tensor<2xi32>, %x: tensor<3xf32>) -> tensor<3xf32> {
      %y = linalg.square ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
      return %y : tensor<3xf32>
    })";
  const std::string dropped = bufferize + ",drop-equivalent-buffer-results";
  EXPECT_THAT(must(compile(program, dropped)).warnings, ElementsAre(HasSubstr("argument 1")));
  const std::string lowered = dropped + "," + lowerForCpu;
  for (const std::string &passes : {bufferize, dropped, lowered}) {
    const Outcome outcome = run(program, passes, {arrayOf<int>(I32, {2}, {0, 0}), counting({3})});
    EXPECT_THAT(valuesOf(outcome.results.at(0)), ElementsAre(0, 1, 4)) << passes;
  }
}

TEST(UpstreamRun, ReturnsAStridedViewOfADynamicArgument) {
  constexpr std::string_view program = R"(
    func.func @f(%x: tensor<?x?xf32>) -> tensor<2x2xf32> {
      %y = tensor.extract_slice %x[1, 2] [2, 2] [2, 1] : tensor<?x?xf32> to tensor<2x2xf32>
      return %y : tensor<2x2xf32>
    })";
  for (const char *passes : {"", "one-shot-bufferize{bufferize-function-boundaries}"})
    EXPECT_THAT(valuesOf(run(program, passes, {counting({4, 5})}).results.at(0)),
                ElementsAre(7, 8, 17, 18));
}

TEST(UpstreamRun, CarriesEveryKindOfElement) {
  constexpr std::string_view program = R"(
    func.func @"a.b"(%h: tensor<2xf16>, %b: tensor<2xbf16>, %d: tensor<f64>, %i: tensor<2xi8>,
                     %s: f16, %p: i1)
        -> (tensor<2xf16>, tensor<2xbf16>, tensor<f64>, tensor<2xi1>, f16, i1) {
      %0 = arith.mulf %h, %h : tensor<2xf16>
      %1 = arith.addf %b, %b : tensor<2xbf16>
      %2 = math.rsqrt %d : tensor<f64>
      %zero = arith.constant dense<0> : tensor<2xi8>
      %3 = arith.cmpi slt, %i, %zero : tensor<2xi8>
      %4 = math.exp2 %s : f16
      return %0, %1, %2, %3, %4, %p
          : tensor<2xf16>, tensor<2xbf16>, tensor<f64>, tensor<2xi1>, f16, i1
    })";
  const std::string lowered = bufferize + "," + lowerForCpu;
  for (const std::string &passes : {std::string(), lowered}) {
    // 1.5 and -3 in each of the 16-bit formats.
    const Outcome outcome =
        run(program, passes,
            {arrayOf<uint16_t>(F16, {2}, {0x3E00, 0xC200}),
             arrayOf<uint16_t>(BF16, {2}, {0x3FC0, 0xC040}), arrayOf<double>(F64, {}, {16}),
             arrayOf<int8_t>(I8, {2}, {5, -5}), arrayOf<uint16_t>(F16, {}, {0xC200}),
             arrayOf<uint8_t>(I1, {}, {1})});
    std::vector<std::vector<double>> results;
    std::ranges::transform(outcome.results, std::back_inserter(results), valuesOf);
    EXPECT_EQ(results, (decltype(results){{2.25, 9}, {3, -6}, {0.25}, {0, 1}, {0.125}, {1}}));
  }
}

constexpr std::string_view countingVisits = R"(
  func.func @f(%out: memref<?x?xf32>, %low: index, %high: index, %step: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1.0 : f32
    %rows = memref.dim %out, %c0 : memref<?x?xf32>
    scf.parallel (%i, %j) = (%c0, %low) to (%rows, %high) step (%c1, %step) {
      %column = arith.subi %j, %low : index
      %old = memref.load %out[%i, %column] : memref<?x?xf32>
      %new = arith.addf %old, %one : f32
      memref.store %new, %out[%i, %column] : memref<?x?xf32>
    }
    return
  })";

TEST(UpstreamRun, VisitsEachIterationOnceOnFullBlocks) {
  constexpr int rows = 70;
  constexpr int columns = 12;
  for (const auto [low, high, step] : std::initializer_list<std::array<int, 3>>{
           {0, 12, 1}, {0, 10, 2}, {-7, 4, 3}, {2, 3, 5}, {5, 5, 1}, {9, -2, 2}}) {
    std::vector<double> expected = valuesOf(counting({rows, columns}));
    uint32_t visits = 0;
    for (int i = 0; i < rows; ++i)
      for (int j = low; j < high; j += step, ++visits)
        expected[i * columns + j - low] += 1;

    const Outcome outcome =
        run(countingVisits, "", {counting({rows, columns}), index(low), index(high), index(step)});
    EXPECT_EQ(valuesOf(*outcome.arguments.at(0)), expected);
    ASSERT_EQ(outcome.launches.size(), visits == 0 ? 0 : 1);
    for (const Launch &launch : outcome.launches) {
      EXPECT_EQ(launch.grid, (Dim3{(visits + 255) / 256, 1, 1}));
      EXPECT_EQ(launch.block, (Dim3{256, 1, 1}));
    }
  }
}

TEST(UpstreamRun, KeepsTheGridThatTheStageHasMapped) {
  const Outcome outcome = run(countingVisits, "func.func(gpu-map-parallel-loops)",
                              {counting({3, 4}), index(0), index(4), index(2)});
  ASSERT_EQ(outcome.launches.size(), 1);
  EXPECT_EQ(outcome.launches[0].grid, (Dim3{3, 2, 1}));
}

TEST(UpstreamRun, ComputesTheTermsOfAReductionOnTheDevice) {
  constexpr std::string_view program = R"(
    func.func @f(%x: memref<10xf32>) -> f32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c10 = arith.constant 10 : index
      %start = arith.constant 0.5 : f32
      %sum = scf.parallel (%i) = (%c0) to (%c10) step (%c1) init (%start) -> f32 {
        %v = memref.load %x[%i] : memref<10xf32>
        scf.reduce(%v : f32) {
        ^bb0(%a: f32, %b: f32):
          %s = arith.addf %a, %b : f32
          scf.reduce.return %s : f32
        }
      }
      return %sum : f32
    })";
  for (const char *passes : {"", "func.func(gpu-map-parallel-loops)"}) {
    const Outcome outcome = run(program, passes, {counting({10})});
    EXPECT_THAT(valuesOf(outcome.results.at(0)), ElementsAre(45.5));
    EXPECT_EQ(outcome.launches.size(), 1);
  }
}

TEST(UpstreamRun, SharesGlobalsAllocasAndCalleesWithKernels) {
  const Outcome outcome = run(R"(
    memref.global "private" @g : memref<300xf32> = dense<1.0>
    func.func private @twice(%from: memref<f32>, %to: memref<f32>) {
      linalg.add ins(%from, %from : memref<f32>, memref<f32>) outs(%to : memref<f32>)
      return
    }
    func.func @f(%out: memref<300xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      scf.for %round = %c0 to %c3 step %c1 {
        %shared = memref.alloca() : memref<300xf32>
        scf.forall (%i) in (300) {
          %g = memref.get_global @g : memref<300xf32>
          %own = memref.alloca() : memref<f32>
          %cell = memref.subview %g[%i] [1] [1] : memref<300xf32> to memref<f32, strided<[], offset: ?>>
          memref.copy %cell, %own : memref<f32, strided<[], offset: ?>> to memref<f32>
          func.call @twice(%own, %own) : (memref<f32>, memref<f32>) -> ()
          %v = memref.load %own[] : memref<f32>
          memref.store %v, %g[%i] : memref<300xf32>
          memref.store %v, %shared[%i] : memref<300xf32>
        }
        memref.copy %shared, %out : memref<300xf32> to memref<300xf32>
      }
      return
    })",
                              "", {counting({300})});
  EXPECT_EQ(outcome.launches.size(), 3);
  EXPECT_EQ(valuesOf(*outcome.arguments.at(0)), std::vector<double>(300, 8));
}

TEST(UpstreamRun, LowersVectorsWithPartialTiles) {
  const Outcome outcome = run(R"(
    func.func @f(%x: tensor<5x2xf32>) -> tensor<5x2xf32> {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0.0 : f32
      %none = arith.constant dense<0.0> : vector<2x2xf32>
      %swap = arith.constant dense<[[0.0, 1.0], [1.0, 0.0]]> : vector<2x2xf32>
      %r = scf.forall (%i) = (0) to (5) step (2) shared_outs(%o = %x) -> tensor<5x2xf32> {
        %n = affine.min affine_map<(i) -> (5 - i, 2)>(%i)
        %tile = tensor.extract_slice %o[%i, 0] [%n, 2] [1, 1] : tensor<5x2xf32> to tensor<?x2xf32>
        %v = vector.transfer_read %tile[%c0, %c0], %zero : tensor<?x2xf32>, vector<2x2xf32>
        %p = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                                               affine_map<(i, j, k) -> (k, j)>,
                                               affine_map<(i, j, k) -> (i, j)>],
                              iterator_types = ["parallel", "parallel", "reduction"]}
            %v, %swap, %none : vector<2x2xf32>, vector<2x2xf32> into vector<2x2xf32>
        %w = vector.transfer_write %p, %tile[%c0, %c0] : vector<2x2xf32>, tensor<?x2xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %w into %o[%i, 0] [%n, 2] [1, 1]
              : tensor<?x2xf32> into tensor<5x2xf32>
        }
      }
      return %r : tensor<5x2xf32>
    })",
                              "", {counting({5, 2})});
  EXPECT_EQ(outcome.launches.size(), 1);
  EXPECT_THAT(valuesOf(outcome.results.at(0)), ElementsAre(1, 0, 3, 2, 5, 4, 7, 6, 9, 8));
}

TEST(UpstreamRun, DynamicSharedMemoryKeepsItsSizeInABinary) {
  constexpr std::string_view program = R"(
    !bytes = memref<?xi8, #gpu.address_space<workgroup>>
    !row = memref<4xf32, #gpu.address_space<workgroup>>
    func.func @f(%x: memref<4xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %size = arith.constant 16 : i32
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
                 dynamic_shared_memory_size %size {
        %bytes = gpu.dynamic_shared_memory : !bytes
        %row = memref.view %bytes[%c0][] : !bytes to !row
        %own = memref.load %x[%i] : memref<4xf32>
        memref.store %own, %row[%i] : !row
        gpu.barrier
        %other = arith.xori %i, %c1 : index
        %swapped = memref.load %row[%other] : !row
        memref.store %swapped, %x[%i] : memref<4xf32>
        gpu.terminator
      }
      return
    })";
  for (const char *passes : {"", "gpu-lower-to-nvvm-pipeline{cubin-format=isa}"})
    EXPECT_THAT(valuesOf(*run(program, passes, {counting({4})}).arguments.at(0)),
                ElementsAre(1, 0, 3, 2));
}

TEST(UpstreamRun, TakesAnyMixOfAsyncOperationsAndPrints) {
  constexpr std::string_view program = R"(
    func.func @f(%x: memref<4xf32>) {
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %ten = arith.constant 10.0 : f32
      %a, %allocated = gpu.alloc async () : memref<4xf32>
      %b = gpu.alloc () : memref<4xf32>
      %set = gpu.memset async [%allocated] %a, %ten : memref<4xf32>, f32
      %copied = gpu.memcpy async %b, %x : memref<4xf32>, memref<4xf32>
      %ran = gpu.launch async [%set, %copied]
          blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
          threads(%i, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
        %u = memref.load %a[%c3] : memref<4xf32>
        %v = memref.load %b[%c3] : memref<4xf32>
        %sum = arith.addf %u, %v : f32
        %grew = arith.cmpf ogt, %sum, %v : f32
        cf.assert %grew, "the sum must grow"
        gpu.printf "kernel %.1f\n", %sum : f32
        memref.store %sum, %b[%i] : memref<4xf32>
        gpu.terminator
      }
      gpu.memcpy [%ran] %x, %b : memref<4xf32>, memref<4xf32>
      gpu.dealloc %a : memref<4xf32>
      %pair = vector.load %x[%c1] : memref<4xf32>, vector<2xf32>
      vector.print %pair : vector<2xf32>
      return
    })";
  for (const char *passes : {"", "gpu-kernel-outlining,convert-func-to-llvm"}) {
    const Outcome outcome = run(program, passes, {counting({4})});
    EXPECT_THAT(valuesOf(*outcome.arguments.at(0)), ElementsAre(13, 1, 2, 3));
    EXPECT_EQ(outcome.printed, "kernel 13.0\n( 1, 2 )\n");
  }
}

} // namespace
} // namespace irscope::test::upstream
