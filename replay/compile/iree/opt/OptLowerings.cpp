#include "replay/compile/iree/opt/OptLowerings.h"

#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringRef.h>

namespace irscope::iree {
namespace {

using Names = llvm::SetVector<llvm::StringRef>;

/// Stands among the names for a Torch tensor of unknown rank or element type.
constexpr const char *vagueTensor = "!torch.vtensor<*>";

enum class Scope {
  Module,
  /// Each function of the program.
  Functions,
  /// Those, and each function of an executable.
  AllFunctions,
};

struct Step {
  /// It is taken where an operation or a type starts in one of these ways.
  std::vector<llvm::StringRef> needs;
  Scope scope;
  std::string_view passes;
  /// What it may bring in, for later steps to remove.
  std::vector<llvm::StringRef> leaves;
  /// It is not taken where one starts in one of these ways.
  std::vector<llvm::StringRef> unless;
  /// As in OptJob.
  std::string_view script;
};

/// Each pass here is one that a bisection cannot check, so none is there only to optimize. Those
/// that only some releases have are kept to the operations that need them.
const std::vector<Step> &steps() {
  using enum Scope;
  static const std::vector<llvm::StringRef> torchCode{"torch.aten.", "torch.prim", "torch.constant",
                                                      "torch.vtensor.", "torch.runtime."};
  static const std::vector<Step> all{
      // ONNX
      {{"onnx.Q", "onnx.Dequantize", "onnx.DynamicQuantize", "onnx.MatMulInteger",
        "onnx.ConvInteger"},
       Module,
       "",
       {"torch.quantized_decomposed.", "torch.aten._make_per_"}},
      {{"onnx."}, Functions, "convert-torch-onnx-to-torch", {"torch.aten.", vagueTensor}},

      // Torch
      {{"torch.shape.calculate", "torch.dtype.calculate"},
       Functions,
       "torch-drop-abstract-interp-calculations"},
      {{"torch.shape.calculate", "torch.dtype.calculate"}, Module, "symbol-dce"},
      {{"torch.bind_symbolic_shape", "torch.symbolic_int"},
       Functions,
       "torch-iree-bind-symbolic-shapes"},
      {{"torch.aten.view.dtype", "quant.matmul"}, Functions, "torch-iree-bitcast-tensor"},
      {{"quant.matmul"}, Functions, "torch-convert-custom-quant-op"},
      {{"torch.aten.split", "torch.aten.chunk", "torch.aten.unbind", "torch.aten.tensor_split",
        "torch.aten.meshgrid", "torch.aten.copy_"},
       Functions,
       "torch-recompose-complex-ops"},
      {{"torch.aten.scaled_dot", "torch.aten._scaled_dot", "!torch.tensor"},
       Functions,
       "torch-reduce-op-variants"},
      {torchCode, Functions, "torch-decompose-complex-ops,canonicalize"},
      {{vagueTensor}, Module, "torch-shape-refinement-pipeline", {"torch.aten."}},
      {{vagueTensor}, Functions, "canonicalize,torch-decompose-complex-ops,canonicalize"},
      {{"torch.aten._make_per_"}, Functions, "torch-fuse-quantized-ops"},
      {{"torch.aten.", "tm_tensor."},
       Functions,
       "convert-torch-to-tmtensor,torch-iree-tm-tensor-to-linalg-ext"},
      {{"torch.hop_"}, Functions, "torch-iree-torch-unstructured-to-linalg-ext"},
      {{"torch.quantized_decomposed.", "torch.torchao."},
       Functions,
       "torch-iree-torch-quantization-to-linalg-ext",
       {"iree_linalg_ext.quantize_affine"}},
      {{"torch.aten.", "torch.prims."},
       Functions,
       "convert-torch-to-tensor,convert-torch-to-linalg"},
      {{"torch.aten.", "torch.prim."}, Functions, "convert-torch-to-scf"},
      {torchCode, Functions, "convert-torch-to-arith"},
      {{"torch.aten.", "torch_c.get_next_seed"},
       Module,
       "convert-torch-conversion-to-mlprogram",
       {"ml_program."}},
      // Only IREE's own conversion gives a meaning to an argument that the function overwrites.
      {{"!torch.tensor"}, Module, "any(canonicalize),torch-iree-func-conversion", {"util.func"}},
      {{"!torch."}, Module, "torch-func-backend-type-conversion", {}, {"util.func"}},
      {{"!torch.", "torch_c."}, Functions, "canonicalize,torch-finalizing-backend-type-conversion"},

      // StableHLO. The passes for the first few have no names outside this pipeline.
      {{"vhlo.", "stablehlo.composite", "stablehlo.uniform_"},
       Module,
       "iree-stablehlo-input-transformation-pipeline",
       {"ml_program."}},
      {{"chlo.top_k"}, Module, "", {"stablehlo.sort"}},
      {{"chlo."}, Functions, "chlo-legalize-to-stablehlo", {"stablehlo."}},
      {{"stablehlo.custom_call"}, Functions, "iree-stablehlo-legalize-custom-calls"},
      {{"stablehlo.while", "stablehlo.if", "stablehlo.case"},
       Functions,
       "iree-stablehlo-legalize-control-flow"},
      {{"stablehlo.tuple", "stablehlo.get_tuple_element"},
       Module,
       "iree-stablehlo-preprocessing-flatten-scf-tuples"},
      {{"stablehlo."}, Module, "iree-stablehlo-to-stablehlo-preprocessing"},
      {{"stablehlo.dynamic_", "stablehlo.real_dynamic_", "stablehlo.get_dimension_size"},
       Functions,
       "iree-stablehlo-canonicalize,iree-stablehlo-legalize-shape-computations"},
      {{"stablehlo.sort", "stablehlo.scatter", "stablehlo.fft", "stablehlo.reverse",
        "stablehlo.reduce_window"},
       Functions,
       "iree-stablehlo-to-linalg-ext"},
      {{"stablehlo.fft"}, Module, "", {"iree_linalg_ext.fft"}},
      {{"stablehlo."}, Module, "iree-stablehlo-to-iree-input,reconcile-unrealized-casts"},

      // TOSA, most of whose passes have no names either.
      {{"tosa."}, Module, "iree-tosa-input-transformation-pipeline", {"ml_program."}},

      {{"ml_program."}, Module, "iree-import-ml-program"},

      // IREE's own
      {{"iree_linalg_ext.quantize_affine", "iree_linalg_ext.dequantize_affine",
        "iree_linalg_ext.custom_op", "iree_linalg_ext.exp_reduction"},
       AllFunctions,
       "iree-linalg-ext-decompose-aggregated-ops{filter-ops=iree_linalg_ext.quantize_affine,"
       "iree_linalg_ext.dequantize_affine,iree_linalg_ext.custom_op,"
       "iree_linalg_ext.exp_reduction}"},
      // The pass takes a transform only of a single tile.
      {{"iree_linalg_ext.winograd."},
       AllFunctions,
       "iree-linalg-ext-decompose-winograd",
       {},
       {},
       R"(
  %filters = transform.structured.match ops{["iree_linalg_ext.winograd.filter_transform"]}
    in %root : (!op) -> !op
  %0:3 = transform.structured.tile_using_for %filters tile_sizes [1, 1] : (!op) -> (!op, !op, !op)
  %images = transform.structured.match ops{["iree_linalg_ext.winograd.input_transform",
    "iree_linalg_ext.winograd.output_transform"]} in %root : (!op) -> !op
  %1:5 = transform.structured.tile_using_for %images tile_sizes [1, 1, 1, 1]
    : (!op) -> (!op, !op, !op, !op, !op))"},
      // These have loops only for buffers, so each gets a copy of what it writes.
      {{"iree_linalg_ext.fft", "iree_linalg_ext.topk_v2"},
       Module,
       "one-shot-bufferize{dialect-filter=iree_linalg_ext allow-unknown-ops copy-before-write}"},
      {{"iree_linalg_ext.fft", "iree_linalg_ext.topk_v2"},
       AllFunctions,
       "iree-linalg-ext-to-loops"},
      {{"iree_vector_ext.transfer_gather", "iree_vector_ext.transfer_scatter"},
       AllFunctions,
       "iree-vector-ext-lower-transfer-gather-scatter-to-vector"},
      {{"iree_vector_ext.arg_compare"},
       AllFunctions,
       "iree-vector-ext-lower-arg-compare-to-vector"},
  };
  return all;
}

void addOperations(const Outline &stage, std::span<const Operation> operations, Names &names) {
  for (const Operation &op : operations) {
    names.insert(op.name);
    // It holds the name of the operation that it stands for in its first string.
    if (op.name == "torch.operator")
      for (const Token &token : stage.tokensOf({op.nameToken + 1, op.tokens.end}))
        if (token.kind == TokenKind::String) {
          names.insert(llvm::StringRef(token.text).trim('"'));
          break;
        }
    for (const Region &region : op.regions)
      addOperations(stage, region.operations, names);
  }
}

/// The stage's operations, and then its types. Attributes do not count, since some outlive their
/// dialect's operations.
Names namesIn(const Outline &stage) {
  Names names;
  addOperations(stage, stage.operations, names);
  const std::span<const Token> tokens = stage.tokens;
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].kind == TokenKind::Type)
      names.insert(tokens[i].text);
    if (tokens[i].is("!torch.vtensor") && (!tokens[i + 1].is("<") || tokens[i + 2].is("*")))
      names.insert(vagueTensor);
  }
  return names;
}

/// Empty where no name starts in one of these ways.
llvm::StringRef findName(const Names &names, const std::vector<llvm::StringRef> &starts) {
  for (const llvm::StringRef name : names)
    if (llvm::any_of(starts, [&](llvm::StringRef start) { return name.starts_with(start); }))
      return name;
  return {};
}

std::string nest(const Step &step) {
  if (step.scope == Scope::Module)
    return std::string(step.passes);
  if (step.scope == Scope::Functions)
    return fmt::format("any({})", step.passes);
  // A HAL executable has its variants between itself and its modules.
  return fmt::format("any({0}),any(builtin.module(any({0}))),any(any(builtin.module(any({0}))))",
                     step.passes);
}

void append(std::string &pipeline, std::string_view passes) {
  pipeline.append(pipeline.empty() || passes.empty() ? "" : ",").append(passes);
}

} // namespace

OptLowering chooseLowering(const Outline &stage) {
  OptLowering lowering;
  Names names = namesIn(stage);
  for (const Step &step : steps()) {
    const llvm::StringRef cause = findName(names, step.needs);
    if (cause.empty() || !findName(names, step.unless).empty())
      continue;
    if (lowering.cause.empty())
      lowering.cause = cause.take_front(80);
    lowering.job.script += step.script;
    append(lowering.job.pipeline, nest(step));
    names.insert_range(step.leaves);
  }
  return lowering;
}

} // namespace irscope::iree
