// The NVGPU dialect, from MLIR to the emulator. The fragments follow the PTX manual's figures.

#include "tests/replay/driver/Direct.h"

namespace irscope::test {
namespace {

struct Mma {
  std::string type;
  /// Takes an i32 to the type.
  std::string conversion;
  std::string accumulator;
  int rows;
  int perRegister;
  bool sparse = false;

  /// Of A as it is stored, and of B, which is stored transposed.
  int aColumns() const { return (rows == 16 ? 8 : 4) * perRegister; }
  int depth() const { return aColumns() * (sparse ? 2 : 1); }
};

/// Loads a thread's registers of a matrix into `%<name>0`, and converts them.
std::string loadFragment(const std::string &name, const Mma &mma, int rows, int columns) {
  const int halves = rows / 8;
  const int registers = halves * columns / (4 * mma.perRegister);
  const std::string part = fmt::format("vector<{}xi32>", mma.perRegister);
  const std::string whole = fmt::format("vector<{}x{}xi32>", registers, mma.perRegister);
  std::string text = fmt::format("%{}p0 = arith.constant dense<0> : {}\n", name, whole);
  for (int r = 0; r < registers; ++r)
    text += fmt::format(R"(
      %{0}r{1} = affine.apply affine_map<(t) -> (t floordiv 4 + {2})>(%t)
      %{0}c{1} = affine.apply affine_map<(t) -> (t mod 4 * {3} + {4})>(%t)
      %{0}v{1} = vector.load %{0}[%{0}r{1}, %{0}c{1}] : memref<{5}x{6}xi32>, {7}
      %{0}p{8} = vector.insert %{0}v{1}, %{0}p{1}[{1}] : {7} into {9})",
                        name, r, r % halves * 8, mma.perRegister, r / halves * 4 * mma.perRegister,
                        rows, columns, part, r + 1, whole);
  return text + fmt::format("\n%{0}0 = {1} %{0}p{2} : {3} to vector<{2}x{4}x{5}>\n", name,
                            mma.conversion, registers, whole, mma.perRegister, mma.type);
}

std::string kernelFor(const Mma &mma) {
  const int halves = mma.rows / 8;
  std::string stores;
  for (int half = 0; half < halves; ++half)
    stores += fmt::format(R"(
      %row{0} = affine.apply affine_map<(t) -> (t floordiv 4 + {0} * 8)>(%t)
      %d{0} = vector.extract %d[{0}] : vector<2x{1}> from vector<{2}x2x{1}>
      vector.store %d{0}, %c[%row{0}, %column] : memref<{3}x8x{1}>, vector<2x{1}>)",
                          half, mma.accumulator, halves, mma.rows);
  const auto fragment = [&](int rows, int columns) {
    return fmt::format("vector<{}x{}x{}>", rows * columns / 32 / mma.perRegister, mma.perRegister,
                       mma.type);
  };
  return fmt::format(R"(
    gpu.module @m {{
      gpu.func @k(%a: memref<{0}x{1}xi32>, %b: memref<8x{2}xi32>, %c: memref<{0}x8x{3}>) kernel {{
        %t = gpu.thread_id x
        {4} {5}
        %zero = arith.constant dense<{6}> : {7}
        %firstTwoOfFour = arith.constant dense<0x4444> : vector<2xi16>
        %d = {8} {{mmaShape = [{0}, 8, {2}]{9}}} : ({10}, {11}, {7}) -> {7}
        %column = affine.apply affine_map<(t) -> (t mod 4 * 2)>(%t)
        {12}
        gpu.return
      }}
    }})",
                     mma.rows, mma.aColumns(), mma.depth(), mma.accumulator,
                     loadFragment("a", mma, mma.rows, mma.aColumns()),
                     loadFragment("b", mma, 8, mma.depth()), mma.accumulator == "i32" ? "0" : "0.0",
                     fmt::format("vector<{}x2x{}>", halves, mma.accumulator),
                     mma.sparse ? "nvgpu.mma.sp.sync(%a0, %b0, %zero) metadata(%firstTwoOfFour)"
                                : "nvgpu.mma.sync(%a0, %b0, %zero)",
                     mma.type == "f32" ? ", tf32Enabled" : "", fragment(mma.rows, mma.aColumns()),
                     fragment(8, mma.depth()), stores);
}

TEST(TensorCores, MultiplyEveryType) {
  const Mma cases[] = {
      {"f16", "arith.sitofp", "f16", 16, 2},      {"f16", "arith.sitofp", "f32", 16, 2},
      {"bf16", "arith.sitofp", "f32", 16, 2},     {"f32", "arith.sitofp", "f32", 16, 1},
      {"f64", "arith.sitofp", "f64", 8, 1},       {"i8", "arith.trunci", "i32", 16, 4},
      {"i4", "arith.trunci", "i32", 16, 8},       {"f16", "arith.sitofp", "f16", 16, 2, true},
      {"i8", "arith.trunci", "i32", 16, 4, true}, {"bf16", "arith.sitofp", "f32", 16, 2, true}};
  for (const Mma &mma : cases) {
    SCOPED_TRACE(mma.type + (mma.sparse ? ", sparse" : ""));
    const Result<Ran> ran = run({kernelFor(mma),
                                 {{0, fmt::format("{}x{}xi32=-4..4", mma.rows, mma.aColumns())},
                                  {1, fmt::format("8x{}xi32=-4..4", mma.depth())}},
                                 launchOf("", "32")});
    if (!ran) {
      ADD_FAILURE() << ran.error().message;
      continue;
    }
    const Values a = ran->input(0);
    const Values b = ran->input(1);
    Values expected(mma.rows * 8);
    for (int i = 0; i < mma.rows; ++i)
      for (int j = 0; j < 8; ++j)
        for (int k = 0; k < mma.aColumns(); ++k)
          expected[i * 8 + j] +=
              a[i * mma.aColumns() + k] * b[j * mma.depth() + (mma.sparse ? k / 2 * 4 + k % 2 : k)];
    EXPECT_EQ(ran->argument(2), expected);
  }
}

TEST(TensorCores, TakeAsyncCopiesThroughLdmatrix) {
  const Ran ran = must(run({sampleProgram("mma.mlir"), {}, launchOf("", "32")}));
  const Values a = ran.input(0);
  const Values b = ran.input(1);
  Values expected(16 * 8);
  for (int i = 0; i < 16 * 8; ++i)
    for (int k = 0; k < 16; ++k)
      expected[i] += a[i / 8 * 16 + k] * b[i % 8 * 16 + k];
  EXPECT_THAT(ran.argument(2), isNear(expected));
}

TEST(TensorCores, SubgroupMmaAccumulates) {
  const Ran ran = must(run({sampleProgram("wmma.mlir")}));
  const Values a = ran.input(0);
  const Values b = ran.input(1);
  Values expected = ran.input(2);
  for (int i = 0; i < 16 * 16; ++i)
    for (int k = 0; k < 16; ++k)
      expected[i] += a[i / 16 * 16 + k] * b[k * 16 + i % 16];
  EXPECT_THAT(ran.argument(2), isNear(expected));
}

TEST(AsyncCopies, FillWithZerosAndCountI4Elements) {
  const Ran ran = must(run({R"(
    gpu.module @m {
      memref.global "private" @s : memref<16xi8, 3> = uninitialized {alignment = 16 : i64}
      gpu.func @k(%in: memref<16xi8>, %out: memref<16xi8>, %count: index) kernel {
        %c0 = arith.constant 0 : index
        %s = memref.get_global @s : memref<16xi8, 3>
        %from = memref.view %in[%c0][] : memref<16xi8> to memref<32xi4>
        %to = memref.view %s[%c0][] : memref<16xi8, 3> to memref<32xi4, 3>
        %copy = nvgpu.device_async_copy %from[%c0], %to[%c0], 32, %count : memref<32xi4> to memref<32xi4, 3>
        %group = nvgpu.device_async_create_group %copy
        nvgpu.device_async_wait %group
        memref.copy %s, %out : memref<16xi8, 3> to memref<16xi8>
        gpu.return
      }
    })",
                            {{0, "16xi8=5"}, {1, "16xi8=9"}, {2, "6"}},
                            launchOf("1", "1")}));
  Values expected{5, 5, 5};
  expected.resize(16);
  EXPECT_EQ(ran.argument(1), expected);
}

TEST(Contractions, ALargeOneKeepsItsLoopsAndItsSums) {
  const Ran ran = must(run({R"(
    func.func @f(%a: memref<3x12x9xf32>, %b: memref<10x9x3xf32>, %c: memref<10x12xf32>) {
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      gpu.launch blocks(%x, %y, %z) in (%gx = %1, %gy = %1, %gz = %1)
                 threads(%i, %j, %k) in (%bx = %1, %by = %1, %bz = %1) {
        %va = vector.load %a[%0, %0, %0] : memref<3x12x9xf32>, vector<3x12x9xf32>
        %vb = vector.load %b[%0, %0, %0] : memref<10x9x3xf32>, vector<10x9x3xf32>
        %vc = vector.load %c[%0, %0] : memref<10x12xf32>, vector<10x12xf32>
        %sum = vector.contract {
            indexing_maps = [affine_map<(k, m, n, l) -> (k, m, l)>,
                             affine_map<(k, m, n, l) -> (n, l, k)>,
                             affine_map<(k, m, n, l) -> (n, m)>],
            iterator_types = ["reduction", "parallel", "parallel", "reduction"]} %va, %vb, %vc
            : vector<3x12x9xf32>, vector<10x9x3xf32> into vector<10x12xf32>
        vector.store %sum, %c[%0, %0] : memref<10x12xf32>, vector<10x12xf32>
        gpu.terminator
      }
      return
    })"}));
  const Values a = ran.input(0);
  const Values b = ran.input(1);
  Values expected = ran.input(2);
  for (int i = 0; i < 10 * 12; ++i)
    for (int term = 0; term < 3 * 9; ++term)
      expected[i] +=
          a[term / 9 * 108 + i % 12 * 9 + term % 9] * b[i / 12 * 27 + term % 9 * 3 + term / 9];
  EXPECT_THAT(ran.argument(2), isNear(expected));
  EXPECT_LT(std::ranges::count(ran.bundle.modules.at(0).ptx, '\n'), 10 * 12 * 3 * 9);
}

TEST(Hopper, TmaBringsATileThroughAMapFromTheHost) {
  const Ran ran = must(run({sampleProgram("tma-copy.mlir")}));
  EXPECT_EQ(ran.bundle.architecture, 90);
  const Values in = ran.input(0);
  Values transposed(in.size());
  for (size_t at = 0; at < in.size(); ++at)
    transposed[at] = in[at % 32 * 32 + at / 32];
  EXPECT_EQ(ran.argument(1), transposed);
}

} // namespace
} // namespace irscope::test
