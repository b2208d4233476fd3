// The other spellings are those that IREE 3.1 and 3.14, and its builds of 2023, print.

#include "replay/compile/MlirSession.h"
#include "replay/compile/syntax/Rewrite.h"
#include "replay/compile/triton/TritonSyntax.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

/// The operation as our MLIR prints it.
std::string reprinted(const std::string &operation, const syntax::ProducerSyntax &producer = {}) {
  const std::string text = fmt::format(
      "func.func @f(%i: index, %n: i32, %x: f32, %v: vector<4xf32>, %m: vector<4x4xf32>, "
      "%k: vector<4xi1>, %p: !llvm.ptr, %s: !llvm.ptr<3>, %t: tensor<4x4xf32>, "
      "%h: memref<16x16xf16, 3>) {{\n{}\nfunc.return\n}}\n",
      operation);
  const auto stage = must(syntax::StageTokens::read(text));
  const std::string rewritten = must(syntax::respell(stage, producer));
  MlirSession session;
  return MlirSession::print(*must(session.parse(rewritten)));
}

TEST(Spelling, OlderAndNewerOperationsMeanTheSame) {
  const std::string square = "tensor<4x4xf32>";
  const std::string product = fmt::format(" ins(%t, %t : {0}, {0}) outs(%t : {0}) -> {0}", square);
  const std::string expansion = " : " + square + " into tensor<2x2x4xf32>";
  const std::string masked = " : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>";
  const std::string fragment = " : memref<16x16xf16, 3> -> !gpu.mma_matrix<16x16xf16, \"AOp\">";
  const std::vector<std::pair<std::string, std::string>> spellings{
      {"arith.maxf %x, %x : f32", "arith.maximumf %x, %x : f32"},
      {"vector.splat %x : vector<4xf32>", "vector.broadcast %x : f32 to vector<4xf32>"},
      {"vector.extract %m[1] : vector<4x4xf32>",
       "vector.extract %m[1] : vector<4xf32> from vector<4x4xf32>"},
      {"vector.extractelement %v[%i : index] : vector<4xf32>",
       "vector.extract %v[%i] : f32 from vector<4xf32>"},
      {"vector.insertelement %x, %v[%i : index] : vector<4xf32>",
       "vector.insert %x, %v[%i] : f32 into vector<4xf32>"},
      {"tensor.expand_shape %t [[0, 1], [2]]" + expansion,
       "tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 2, 4]" + expansion},
      {"linalg.matmul_transpose_b" + product,
       "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> "
       "(n, k)>, affine_map<(m, n, k) -> (m, n)>]" +
           product},
      {"vector.insert_strided_slice %v, %m offsets = [2, 0], strides = [1] : vector<4xf32> into "
       "vector<4x4xf32>",
       "vector.insert_strided_slice %v, %m {offsets = [2, 0], strides = [1]} : vector<4xf32> into "
       "vector<4x4xf32>"},
      {"llvm.load %p <alignment = 4> : !llvm.ptr -> vector<4xf32>",
       "llvm.load %p {alignment = 4} : !llvm.ptr -> vector<4xf32>"},
      {"llvm.intr.masked.load(%p, %k, %v), alignment(4)" + masked,
       "llvm.intr.masked.load %p, %k, %v {alignment = 4 : i32}" + masked},
      {"llvm.fadd %x, %x fastmath<contract> : f32",
       "llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<contract>} : f32"},
      {"gpu.subgroup_mma_load_matrix %h[%i, %i] leadDimension 16 transpose" + fragment,
       "gpu.subgroup_mma_load_matrix %h[%i, %i] {leadDimension = 16 : index, transpose}" +
           fragment},
      {"nvvm.ldmatrix %s, num = 1, layout = <col>, shape = <m = 8, n = 8>, element_type = <b16> : "
       "(!llvm.ptr<3>) -> i32",
       "nvvm.ldmatrix %s {layout = #nvvm.mma_layout<col>, num = 1 : i32} : (!llvm.ptr<3>) -> i32"},
  };
  for (const auto &[other, ours] : spellings)
    EXPECT_EQ(reprinted("%r = " + other), reprinted("%r = " + ours)) << other;
}

TEST(Spelling, TritonsOwnOperationsAreKnownOnlyInItsStages) {
  const std::vector<std::pair<std::string, std::string>> spellings{
      {"nvgpu.ldmatrix %s, m8n8, 16 {trans} : (!llvm.ptr<3>) -> i32",
       "nvvm.ldmatrix %s {layout = #nvvm.mma_layout<col>, num = 1 : i32} : (!llvm.ptr<3>) -> i32"},
      {"nvgpu.cluster_id", "llvm.mlir.constant(0 : i32) : i32"},
  };
  for (const auto &[other, ours] : spellings) {
    const std::string line = "%r = " + other;
    EXPECT_EQ(reprinted(line, triton::TritonSyntax()), reprinted("%r = " + ours)) << other;
    EXPECT_THAT(must(syntax::respell(must(syntax::StageTokens::read(line)))),
                testing::HasSubstr("nvgpu."));
  }
}

} // namespace
} // namespace irscope::test
