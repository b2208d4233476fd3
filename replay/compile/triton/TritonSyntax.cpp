#include "replay/compile/triton/TritonSyntax.h"

#include <algorithm>

namespace irscope::triton {
namespace {

Result<std::string> ldmatrix(syntax::Match &match) {
  match.bind("layout", match["trans"].empty() ? "row" : "col");
  match.bind("count", std::to_string(std::ranges::count(match["registers"], "i32", &Token::text)));
  return match.expand(
      "%results nvvm.ldmatrix %address {layout = #nvvm.mma_layout<%layout>, num = %count : i32, "
      "eltType = #nvvm.ld_st_matrix_elt_type<b16>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>} "
      ": (%pointer) -> %registers");
}

/// Triton's `nvg` dialect was once named `nvgpu`, as one of MLIR's is.
const syntax::Rules &nvgRules() {
  static const syntax::Rules rules{
      // It is 0 in the kernels of one CTA, and no others come here.
      {"nvgpu.cluster_id nvg.cluster_id", "", "%results llvm.mlir.constant(0 : i32) : i32"},
      {"nvgpu.ldmatrix", "%address, m8n8, 16 : (%pointer) -> %registers", {}, ldmatrix},
      {"nvgpu.ldmatrix", "%address, m8n8, 16 {%trans} : (%pointer) -> %registers", {}, ldmatrix},
  };
  return rules;
}

} // namespace

std::vector<const syntax::Rules *> TritonSyntax::ruleSetsFor(const Operation &op) const {
  std::vector<const syntax::Rules *> sets = ProducerSyntax::ruleSetsFor(op);
  if (!op.generic)
    sets.push_back(&nvgRules());
  return sets;
}

} // namespace irscope::triton
