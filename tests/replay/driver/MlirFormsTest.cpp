// One small program for each form that the fixed pipeline treats in a way of its own.

#include "tests/replay/driver/Direct.h"

#include <algorithm>
#include <cmath>

namespace irscope::test {
namespace {

std::string after(const std::string &program, std::vector<std::string> options,
                  const std::string &tool = "mlir-opt-22") {
  options.insert(options.begin(), tool);
  return outputOf(options, program);
}

const std::string bufferize = "--one-shot-bufferize=bufferize-function-boundaries";

TEST(MlirForms, Tosa) {
  const Ran ran = must(run({sampleProgram("dense-layer.mlir")}));
  Values expected(6);
  for (int row = 0; row < 6; ++row)
    for (int column = 0; column < 5; ++column) {
      double sum = ran.input(2)[column];
      for (int k = 0; k < 10; ++k)
        sum += ran.input(0)[row * 10 + k] * ran.input(1)[k * 5 + column];
      expected[row] += std::clamp(sum, 0.0, 6.0);
    }
  EXPECT_THAT(ran.result(0), isNear(expected));
}

TEST(MlirForms, NamedSoftmaxOnTensorsAndMemrefs) {
  const std::string program = sampleProgram("named-softmax.mlir");
  for (const std::string &stage : {program, after(program, {bufferize})}) {
    const Ran ran = must(run({stage, {}, {}, program}));
    const Values x = ran.input(0);
    Values expected(x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      double sum = 0;
      for (size_t j = 0; j < 7; ++j)
        sum += std::exp(x[i / 35 * 35 + j * 5 + i % 5]);
      expected[i] = std::exp(x[i]) / sum;
    }
    EXPECT_THAT(ran.result(0), isNear(expected));
    EXPECT_EQ(ran.outcome.launches.size(), 1);
  }
}

TEST(MlirForms, PackAndUnpack) {
  const Ran ran = must(run({R"(
    func.func @f(%x: tensor<3x2xf32>) -> (tensor<2x2x2xf32>, tensor<3x2xf32>) {
      %pad = arith.constant 7.0 : f32
      %e = tensor.empty() : tensor<2x2x2xf32>
      %p = linalg.pack %x padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [2] into %e
          : tensor<3x2xf32> -> tensor<2x2x2xf32>
      %f = tensor.empty() : tensor<3x2xf32>
      %u = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %f
          : tensor<2x2x2xf32> -> tensor<3x2xf32>
      return %p, %u : tensor<2x2x2xf32>, tensor<3x2xf32>
    })"}));
  const Values x = ran.input(0);
  EXPECT_THAT(ran.result(0), ElementsAre(x[0], x[2], x[1], x[3], x[4], 7, x[5], 7));
  EXPECT_EQ(ran.result(1), x);
}

TEST(MlirForms, AffineLoopsGoToTheDeviceUnlessTheirMemoryMayOverlap) {
  const auto shifting = [](std::string_view target) {
    return fmt::format(R"(
      func.func @f(%x: memref<4xi32>, %y: memref<4xi32>) {{
        %alias = memref.reinterpret_cast %x to offset: [0], sizes: [4], strides: [1]
            : memref<4xi32> to memref<4xi32>
        affine.for %i = 0 to 3 {{
          %v = affine.load %x[%i] : memref<4xi32>
          %w = arith.addi %v, %v : i32
          affine.store %w, {}[%i + 1] : memref<4xi32>
        }}
        return
      }})",
                       target);
  };
  const Ran apart = must(run({shifting("%y"), {{0, "4xi32=1"}, {1, "4xi32=0"}}}));
  EXPECT_THAT(apart.argument(1), ElementsAre(0, 2, 2, 2));
  EXPECT_EQ(apart.outcome.launches.size(), 1);
  EXPECT_THAT(must(run({shifting("%alias"), {{0, "4xi32=1"}}})).argument(0),
              ElementsAre(1, 2, 4, 8));
}

TEST(MlirForms, MasksScansAndSubgroupReductionsInAKernel) {
  const Ran ran = must(run({R"(
    func.func @f(%x: memref<3xi32>, %out: memref<32xi32>) {
      %c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %zero = arith.constant 0 : i32
      %none = arith.constant dense<0> : vector<i32>
      %mask = vector.create_mask %c3 : vector<4xi1>
      %v = vector.mask %mask { vector.transfer_read %x[%c0], %zero {in_bounds = [true]} : memref<3xi32>, vector<4xi32> }
          : vector<4xi1> -> vector<4xi32>
      %sums, %last = vector.scan <add>, %v, %none {inclusive = true, reduction_dim = 0}
          : vector<4xi32>, vector<i32>
      %own = vector.multi_reduction <add>, %sums, %zero [0] : vector<4xi32> to i32
      %all = gpu.subgroup_reduce add %own cluster(size = 8) : (i32) -> i32
      %t = gpu.thread_id x
      memref.store %all, %out[%t] : memref<32xi32>
      return
    })",
                            {{0, "3xi32=1"}},
                            launchOf("", "32")}));
  EXPECT_EQ(ran.argument(1), Values(32, 8 * (1 + 2 + 3 + 3)));
}

TEST(MlirForms, TemporariesOfAParallelLoopGoWithItToTheDevice) {
  const Ran ran = must(run({R"(
    func.func @f(%x: memref<4x2xi32>) {
      %c0 = arith.constant 0 : index
      scf.forall (%i) = (0) to (4) step (2) {
        %own = memref.alloc() : memref<2x2xi32>
        %v = vector.load %x[%i, %c0] : memref<4x2xi32>, vector<2x2xi32>
        vector.store %v, %own[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
        %tile = memref.subview %x[%i, 0] [2, 2] [1, 1] : memref<4x2xi32> to memref<2x2xi32, strided<[2, 1], offset: ?>>
        linalg.transpose ins(%own : memref<2x2xi32>) outs(%tile : memref<2x2xi32, strided<[2, 1], offset: ?>>) permutation = [1, 0]
        memref.dealloc %own : memref<2x2xi32>
      }
      return
    })",
                            {{0, "4x2xi32=0..999"}}}));
  const Values x = ran.input(0);
  EXPECT_THAT(ran.argument(0), ElementsAre(x[0], x[2], x[1], x[3], x[4], x[6], x[5], x[7]));
  EXPECT_EQ(ran.outcome.launches.size(), 1);
}

TEST(MlirForms, ABlockSharesAnAllocationOfWorkgroupMemory) {
  for (const char *space : {"3", "#gpu.address_space<workgroup>"}) {
    const Ran ran = must(run({fmt::format(R"(
      func.func @f(%x: memref<4xf32>) {{
        %c1 = arith.constant 1 : index
        %t = gpu.thread_id x
        %shared = memref.alloc() : memref<4xf32, {0}>
        %own = memref.load %x[%t] : memref<4xf32>
        memref.store %own, %shared[%t] : memref<4xf32, {0}>
        gpu.barrier
        %second = memref.load %shared[%c1] : memref<4xf32, {0}>
        memref.store %second, %x[%t] : memref<4xf32>
        memref.dealloc %shared : memref<4xf32, {0}>
        return
      }})",
                                          space),
                              {},
                              launchOf("", "4")}));
    EXPECT_EQ(ran.argument(0), Values(4, ran.input(0)[1]));
  }
}

TEST(MlirForms, ABareKernelUnderEachConvention) {
  const std::string program = sampleProgram("transpose.mlir");
  const std::string bare = after(program, {"--nvvm-attach-target=chip=sm_80",
                                           "--convert-gpu-to-nvvm=use-bare-ptr-memref-call-conv",
                                           "--reconcile-unrealized-casts"});
  const Direct stages[] = {
      {program},
      {after(program, {"--convert-gpu-to-nvvm=index-bitwidth=32"})},
      {bare},
      {after(bare, {"--gpu-module-to-binary=format=isa"}), {}, launchOf("3,2", "8,8")}};
  for (const Direct &stage : stages) {
    const Ran ran = must(run({stage.stage, {{2, "2"}}, stage.launch, program}));
    const Values in = ran.input(0);
    Values expected(in.size());
    for (size_t i = 0; i < in.size(); ++i)
      expected[i % 24 * 16 + i / 24] = 2 * in[i];
    EXPECT_EQ(ran.argument(1), expected);
  }
}

TEST(MlirForms, ElidedConstantsHoldTheSameValuesAtEveryStage) {
  const std::string program = R"(
    func.func @f() -> (tensor<20x30xf32>, tensor<9xi1>) {
      %c = arith.constant dense_resource<__elided__> : tensor<20x30xf32>
      %b = arith.constant dense_resource<__elided__> : tensor<9xi1>
      return %c, %b : tensor<20x30xf32>, tensor<9xi1>
    })";
  const Ran first = must(run({program}));
  EXPECT_THAT(messagesOf(first.bundle.caveats), ElementsAre(HasSubstr("seeded random values")));
  // As the manual says, 600 weights lie within sqrt(3 / sqrt(600)) = 0.35 of zero.
  EXPECT_THAT(first.result(0), AllOf(Contains(testing::Lt(-0.3)), Contains(testing::Gt(0.3)),
                                     testing::Each(testing::DoubleNear(0, 0.35))));
  const Ran last = must(run({after(program, {bufferize, "--convert-to-llvm"}), {}, {}, program}));
  EXPECT_EQ(last.outcome.results, first.outcome.results);
}

TEST(MlirForms, MemorySpacesMeanNothingWithoutGpuCode) {
  const std::string program = R"(
    memref.global "private" @table : memref<2xi32, 4> = dense<[5, 7]>
    func.func @f(%i: index) -> i32 {
      %table = memref.get_global @table : memref<2xi32, 4>
      %heap = memref.alloc() : memref<2xi32, 3>
      %stack = memref.alloca() : memref<i32, 5>
      memref.copy %table, %heap : memref<2xi32, 4> to memref<2xi32, 3>
      %plain = memref.memory_space_cast %heap : memref<2xi32, 3> to memref<2xi32>
      %picked = memref.load %plain[%i] : memref<2xi32>
      memref.store %picked, %stack[] : memref<i32, 5>
      %again = memref.load %stack[] : memref<i32, 5>
      return %again : i32
    })";
  for (const std::string &stage : {program, after(program, {"--finalize-memref-to-llvm"})})
    EXPECT_THAT(must(run({stage, {{0, "1"}}})).result(0), ElementsAre(7));
}

TEST(MlirForms, GlobalMemoryIsFreedBesideAKernel) {
  const Ran ran = must(run({R"(
    func.func @f(%x: i32) -> i32 {
      %one = arith.constant 1 : index
      %cell = memref.alloc() : memref<i32, 1>
      gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %one, %f = %one)
                 threads(%g, %h, %i) in (%j = %one, %k = %one, %l = %one) {
        memref.store %x, %cell[] : memref<i32, 1>
        gpu.terminator
      }
      %stored = memref.load %cell[] : memref<i32, 1>
      memref.dealloc %cell : memref<i32, 1>
      return %stored : i32
    })",
                            {{0, "6"}}}));
  EXPECT_THAT(ran.result(0), ElementsAre(6));
}

/// A release of MLIR, whose own mlir-opt makes the stages.
class OlderMlir : public testing::TestWithParam<int> {
protected:
  void SetUp() override {
    if (!isInstalled(tool))
      GTEST_SKIP() << "mlir-" << GetParam() << "-tools is not installed";
  }

  const std::string tool = fmt::format("mlir-opt-{}", GetParam());
};

TEST_P(OlderMlir, RunsAHostAndItsKernelBeforeAndAfterLowering) {
  // `vector.splat`, and `splat` before it, are gone from today's MLIR.
  const std::string program = fmt::format(R"(
    {0} @f(%x: memref<4xf32>, %s: f32) -> f32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1)
                 threads(%t, %h, %i) in (%j = %c4, %k = %c1, %l = %c1) {{
        %v = memref.load %x[%t] : memref<4xf32>
        %w = arith.mulf %v, %s : f32
        memref.store %w, %x[%t] : memref<4xf32>
        gpu.terminator
      }}
      %first = memref.load %x[%c0] : memref<4xf32>
      %pair = {1} %first : vector<2xf32>
      %again = vector.extractelement %pair[%c1 : index] : vector<2xf32>
      %power = math.exp %again : f32
      return %power : f32
    }})",
                                          GetParam() == 14 ? "func" : "func.func",
                                          GetParam() == 14 ? "splat" : "vector.splat");
  std::vector<std::string> stages{
      program, after(program, {"--gpu-kernel-outlining", "--convert-gpu-to-nvvm"}, tool)};
  if (GetParam() >= 19)
    stages.push_back(after(
        program, {"--gpu-kernel-outlining", "--convert-gpu-to-nvvm=use-bare-ptr-memref-call-conv"},
        tool));
  for (const std::string &stage : stages) {
    const Ran ran = must(run({stage, {{0, "4xf32=0.5"}, {1, "3"}}, {}, program}));
    EXPECT_EQ(ran.argument(0), Values(4, 1.5));
    EXPECT_THAT(ran.result(0), isNear({std::exp(1.5)}));
  }
}

TEST_P(OlderMlir, RunsTosa) {
  const std::string program = fmt::format(R"(
    {} @f(%x: tensor<3xf32>) -> tensor<3xf32> {{
      %y = "tosa.clamp"(%x) {{min_int = 0, max_int = 0, min_fp = 0.0 : f32, max_fp = 2.0 : f32}}
          : (tensor<3xf32>) -> tensor<3xf32>
      return %y : tensor<3xf32>
    }})",
                                          GetParam() == 14 ? "func" : "func.func");
  EXPECT_EQ(must(run({program, {{0, "3xf32=5"}}})).result(0), Values(3, 2));
}

TEST_P(OlderMlir, RunsComplexNumbers) {
  // The vector operations keep today's MLIR from reading it.
  const std::string program = fmt::format(R"(
    {} @f(%z: complex<f32>) -> f32 {{
      %square = complex.mul %z, %z : complex<f32>
      %part = complex.im %square : complex<f32>
      %lane = arith.constant 1 : i32
      %pair = vector.broadcast %part : f32 to vector<2xf32>
      %again = vector.extractelement %pair[%lane : i32] : vector<2xf32>
      return %again : f32
    }})",
                                          GetParam() == 14 ? "func" : "func.func");
  EXPECT_THAT(must(run({program, {{0, "3"}, {1, "4"}}})).result(0), ElementsAre(24));
}

INSTANTIATE_TEST_SUITE_P(, OlderMlir, testing::Values(14, 15, 16, 19));

const std::string typedPointers = R"(
  llvm.func @put(%to: !llvm.ptr<i32, 1>, %value: i32) attributes {nvvm.kernel} {
    %t = nvvm.read.ptx.sreg.tid.x : i32
    %at = llvm.getelementptr %to[%t] : (!llvm.ptr<i32, 1>, i32) -> !llvm.ptr<i32, 1>
    llvm.store %value, %at : !llvm.ptr<i32, 1>
    llvm.return
  })";

TEST(TypedPointers, RunInABareKernel) {
  if (!isInstalled("mlir-opt-16"))
    GTEST_SKIP() << "mlir-16-tools is not installed";
  EXPECT_THAT(must(run({typedPointers, {{0, "3xi32=0"}, {1, "7"}}, launchOf("", "2")})).argument(0),
              ElementsAre(7, 7, 0));
}

TEST(TypedPointers, NameThePackageThatReadsThem) {
  const ScratchFolder folder;
  const Finished finished =
      runProgram({"env", "PATH=" + folder.path().string(), buildPath("bin/irscope-compile"),
                  "entries", folder.write("stage", typedPointers)});
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("typed pointers"), HasSubstr("mlir-16-tools")));
}

} // namespace
} // namespace irscope::test
