#include "tests/replay/compile/iree/HipDispatches.h"

#include <gmock/gmock.h>

#include <functional>

namespace irscope::test {
namespace {

using testing::HasSubstr;

/// Where a matrix lies in the lanes' registers, from the side of AMD's manuals: for an element, its
/// lane and its place there.
using Place = std::pair<int, int>;

struct Instruction {
  /// Makes `%d` of `%a`, `%b` and `%c`.
  std::string code;
  std::string factor;
  std::string sum;
  int size = 0;
  int terms = 0;
  /// Of a factor, the elements in a lane.
  int held = 0;
  std::function<Place(int row, int column)> ofSum;
  int lanes = 64;
};

Place mfma16(int i, int j) {
  return {(16 * (i / 4)) + j, i % 4};
}

Place mfma32(int i, int j) {
  return {(32 * (i / 4 % 2)) + j, (4 * (i / 8)) + (i % 4)};
}

/// The bindings hold f64, or for integers i32.
std::string dispatchOf(const Instruction &instruction) {
  const bool isInteger = instruction.sum == "i32";
  const std::string stored = isInteger ? "i32" : "f64";
  const int sums = instruction.size * instruction.size / instruction.lanes;
  const auto convert = [&](const char *to, const char *from, int count, const std::string &fromType,
                           const std::string &toType, const char *floats) {
    return fmt::format("%{} = arith.{} %{} : vector<{}x{}> to vector<{}x{}>\n", to,
                       fromType == toType ? "bitcast"
                       : isInteger        ? "trunci"
                                          : floats,
                       from, count, fromType, count, toType);
  };
  // On RDNA 3 the upper lanes repeat the lower ones' factors.
  std::string body = fmt::format("%row = affine.apply affine_map<(d0) -> (d0 mod {})>(%tid)\n",
                                 instruction.size * instruction.terms / instruction.held);
  for (int binding = 0; binding < 3; ++binding) {
    const std::string name(1, "abc"[binding]);
    const int count = binding == 2 ? sums : instruction.held;
    const std::string type = fmt::format("memref<{}x{}x{}>", instruction.lanes, count, stored);
    body += subspan(name + "s", binding, type) +
            fmt::format("%{0}w = vector.load %{0}s[%{1}, %c0] : {2}, vector<{3}x{4}>\n", name,
                        binding == 2 ? "tid" : "row", type, count, stored) +
            convert(name.c_str(), (name + "w").c_str(), count, stored,
                    binding == 2 ? instruction.sum : instruction.factor, "truncf");
  }
  body += instruction.code + "\n" + convert("dw", "d", sums, instruction.sum, stored, "extf") +
          fmt::format("vector.store %dw, %cs[%tid, %c0] : memref<{0}x{1}x{2}>, vector<{1}x{2}>",
                      instruction.lanes, sums, stored);
  return hipDispatch(body, instruction.lanes, instruction.lanes);
}

void check(const Instruction &instruction) {
  const DispatchRun run = runDispatch(dispatchOf(instruction));
  const std::vector<double> a = run.before(0);
  const std::vector<double> b = run.before(1);
  std::vector<double> expected = run.before(2);
  const int held = instruction.held;
  const auto ofFactor = [&](int line, int term) {
    return (((instruction.size * (term / held)) + line) * held) + (term % held);
  };
  for (int i = 0; i < instruction.size; ++i)
    for (int j = 0; j < instruction.size; ++j)
      for (int k = 0; k < instruction.terms; ++k) {
        const auto [lane, place] = instruction.ofSum(i, j);
        expected[(lane * expected.size() / instruction.lanes) + place] +=
            a[ofFactor(i, k)] * b[ofFactor(j, k)];
      }
  EXPECT_EQ(run.after(2), expected) << instruction.code;
}

TEST(IreeHipMatrices, MfmaFollowsItsLayouts) {
  check({"%d = amdgpu.mfma 32x32x8 %a * %b + %c : vector<4xf16>, vector<4xf16>, vector<16xf32>",
         "f16", "f32", 32, 8, 4, mfma32});
  check({R"(%ai = vector.bitcast %a : vector<4xbf16> to vector<4xi16>
%bi = vector.bitcast %b : vector<4xbf16> to vector<4xi16>
%d = rocdl.mfma.f32.16x16x16bf16.1k %ai, %bi, %c, 0, 0, none : (vector<4xi16>, vector<4xi16>, vector<4xf32>) -> vector<4xf32>)",
         "bf16", "f32", 16, 16, 4, mfma16});
  check({R"(%ai = llvm.bitcast %a : vector<8xi8> to i64
%bi = llvm.bitcast %b : vector<8xi8> to i64
%no = arith.constant 0 : i32
%d = rocdl.mfma.i32.16x16x32.i8 %ai, %bi, %c, %no, %no, %no : (i64, i64, vector<4xi32>, i32, i32, i32) -> vector<4xi32>)",
         "i8", "i32", 16, 32, 8, mfma16});
  check({R"(%a0 = vector.extract %a[0] : f64 from vector<1xf64>
%b0 = vector.extract %b[0] : f64 from vector<1xf64>
%d = "amdgpu.mfma"(%a0, %b0, %c) <{blgp = #rocdl.mfma_perm_b<none>, k = 4 : i32, m = 16 : i32, n = 16 : i32}> : (f64, f64, vector<4xf64>) -> vector<4xf64>)",
         "f64", "f64", 16, 4, 1, [](int i, int j) { return Place{(16 * (i % 4)) + j, i / 4}; }});
}

TEST(IreeHipMatrices, WmmaFollowsTheLayoutOfEachGeneration) {
  check({"%d = amdgpu.wmma 16x16x16 %a * %b + %c : vector<16xf16>, vector<16xf16>, vector<8xf32>",
         "f16", "f32", 16, 16, 16, [](int i, int j) { return Place{(16 * (i % 2)) + j, i / 2}; },
         32});
  check({"%d = amdgpu.wmma 16x16x16 %a * %b + %c : vector<8xi8>, vector<8xi8>, vector<8xi32>", "i8",
         "i32", 16, 16, 8, [](int i, int j) { return Place{(16 * (i / 8)) + j, i % 8}; }, 32});
}

TEST(IreeHipMatrices, ASquareTileOfVectorsIsOrderedAsItsLoops) {
  const std::string type = "memref<1x1x16x16xf32>";
  std::string body;
  for (int binding = 0; binding < 3; ++binding)
    body +=
        subspan(fmt::format("m{}", binding), binding, type) +
        fmt::format("%v{0} = vector.load %m{0}[%c0, %c0, %c0, %c0] : {1}, !tile\n", binding, type);
  const DispatchRun run = runDispatch("!tile = vector<1x1x16x16xf32>\n" + hipDispatch(body + R"(
%a = arith.truncf %v0 : !tile to vector<1x1x16x16xf16>
%b = arith.truncf %v1 : !tile to vector<1x1x16x16xf16>
%d = iree_codegen.inner_tiled ins(%a, %b) outs(%v2) {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
    kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>,
    semantics = #iree_gpu.mma_semantics<distributed = false, opaque = true>
  } : vector<1x1x16x16xf16>, vector<1x1x16x16xf16> into !tile
vector.transfer_write %d, %m2[%c0, %c0, %c0, %c0] : !tile, )" + type));
  const std::vector<double> a = run.before(0);
  const std::vector<double> b = run.before(1);
  std::vector<double> expected = run.before(2);
  for (size_t i = 0; i < expected.size(); ++i)
    for (size_t k = 0; k < 16; ++k)
      expected[i] += a[(i / 16 * 16) + k] * b[(i % 16 * 16) + k];
  EXPECT_EQ(run.after(2), expected);
}

TEST(IreeHipMatrices, OtherInstructionsAreRefusedByName) {
  for (const std::string form : {"16x16x16 %a * %b + %c cbsz(1)", "blocks(16) 4x4x4 %a * %b + %c",
                                 "16x16x16 %a * %b + %c blgp = bcast_first_32"})
    EXPECT_THAT(refusalOf(dispatchOf(
                    {"%d = amdgpu.mfma " + form + " : vector<4xf16>, vector<4xf16>, vector<4xf32>",
                     "f16", "f32", 16, 16, 4})),
                HasSubstr("`amdgpu.mfma`: irscope knows only dense"));
}

} // namespace
} // namespace irscope::test
