// A producer that follows MLIR's main branch spells upstream operations as no one release does.

#include "replay/compile/syntax/Rule.h"

#include <algorithm>

namespace irscope::syntax {
namespace {

/// Older MLIR shows only the source's type.
Result<std::string> extractWithOneType(Match &match) {
  Shape shape = Shape::read(spell(match["type"]));
  const size_t depth = std::min(splitAtCommas(match["position"]).size(), shape.sizes.size());
  shape.sizes.erase(shape.sizes.begin(), shape.sizes.begin() + depth);
  match.bind("part", shape.sizes.empty() ? shape.element : shape.spell("vector"));
  return match.expand("%results vector.extract %source[%position] : %part from %type");
}

/// Older MLIR leaves out the result's shape, which the type then gives.
Result<std::string> expandWithoutShape(Match &match) {
  match.bind("sizes", commaSeparated(Shape::read(spell(match["to"])).sizes));
  return match.expand("%results %op %source [%groups] output_shape [%sizes] : %from into %to");
}

/// Older MLIR lets a slice lie past the end of its source, as after a wrong tiling. Ours accepts
/// that only of an offset that is a value.
Result<std::string> sliceOutOfBounds(Match &match) {
  const auto constantIn = [](Tokens item) {
    return item.size() == 1 ? numberOf(item[0]) : std::nullopt;
  };
  const Shape source = Shape::read(spell(match["from"]));
  const std::vector<Tokens> sizes = splitAtCommas(match["sizes"]);
  std::string constants;
  std::vector<std::string> offsets;
  for (const Tokens offset : splitAtCommas(match["offsets"])) {
    const size_t axis = offsets.size();
    offsets.push_back(spell(offset));
    int64_t length = 0;
    if (axis >= std::min(sizes.size(), source.sizes.size()) || !constantIn(offset) ||
        llvm::StringRef(source.sizes[axis]).getAsInteger(10, length) ||
        constantIn(sizes[axis]).value_or(0) <= length - *constantIn(offset))
      continue;
    offsets.back() = match.freshName();
    constants += fmt::format("{} = arith.constant {} : index\n", offsets.back(), spell(offset));
  }
  match.bind("places", commaSeparated(offsets));
  return constants +
         TRY(match.expand("%results %op %source[%places] [%sizes] [%strides] : %from to %to"));
}

/// Newer MLIR packs memrefs as well as tensors.
Result<std::string> packMemrefs(Match &match) {
  if (!spell(match["to"]).starts_with("memref"))
    return match.expand("%results %op %operands into %target : %from -> %to");
  const std::vector<std::string> sources = valuesIn(match["operands"]);
  const std::vector<std::string> targets = valuesIn(match["target"]);
  if (sources.empty() || targets.empty())
    return fail(ErrorKind::Unsupported, "it lacks an operand");
  match.bind("source", sources.front());
  match.bind("clauses", spell(match["operands"]).substr(sources.front().size()));
  match.bind("buffer", targets.front());
  return match.expand(
      "%read = bufferization.to_tensor %source restrict : %from to %from.tensor\n"
      "%old = bufferization.to_tensor %buffer restrict writable : %to to %to.tensor\n"
      "%new = %op %read %clauses into %old : %from.tensor -> %to.tensor\n"
      "bufferization.materialize_in_destination %new in writable %buffer : (%to.tensor, %to) -> "
      "()");
}

/// The named operations whose transposed operands later became indexing maps.
Rule transposedMatmul(std::string_view name, std::string_view batch, std::string_view left,
                      std::string_view right) {
  return {name, "%attributes ins %rest",
          fmt::format("%results linalg.{0}matmul indexing_maps = ["
                      "affine_map<({1}m, n, k) -> ({1}{2})>, affine_map<({1}m, n, k) -> ({1}{3})>, "
                      "affine_map<({1}m, n, k) -> ({1}m, n)>] %attributes ins %rest",
                      batch.empty() ? "" : "batch_", batch, left, right)};
}

Rules older() {
  return {
      {"arith.maxf", "%all", "%results arith.maximumf %all"},
      {"arith.minf", "%all", "%results arith.minimumf %all"},
      {"vector.reduction vector.multi_reduction", "<maxf> %rest", "%results %op <maximumf> %rest"},
      {"vector.reduction vector.multi_reduction", "<minf> %rest", "%results %op <minimumf> %rest"},
      {"vector.splat", "%value : %type",
       "%results vector.broadcast %value : %type.element to %type"},
      {"vector.extract", "%operands from %type", "%results %op %operands from %type"},
      {"vector.extract", "%source[%position] : %type", {}, extractWithOneType},
      {"vector.extractelement", "%source[] : %type",
       "%results vector.extract %source[] : %type.element from %type"},
      {"vector.extractelement", "%source[%position : index] : %type",
       "%results vector.extract %source[%position] : %type.element from %type"},
      {"vector.insertelement", "%value, %target[] : %type",
       "%results vector.insert %value, %target[] : %type.element into %type"},
      {"vector.insertelement", "%value, %target[%position : index] : %type",
       "%results vector.insert %value, %target[%position] : %type.element into %type"},
      {"tensor.expand_shape memref.expand_shape",
       "%source [%groups] : %from into %to",
       {},
       expandWithoutShape},
      {"tensor.extract_slice memref.subview",
       "%source[%offsets] [%sizes] [%strides] : %from to %to",
       {},
       sliceOutOfBounds},
      {"tensor.pack", "%all", "%results linalg.pack %all"},
      {"tensor.unpack", "%all", "%results linalg.unpack %all"},
      {"bufferization.to_memref", "%source : %from to %to",
       "%results bufferization.to_buffer %source : %from to %to"},
      {"bufferization.to_memref", "%source : %to",
       "%results bufferization.to_buffer %source : %to.tensor to %to"},
      transposedMatmul("linalg.matmul_transpose_a", "", "k, m", "k, n"),
      transposedMatmul("linalg.matmul_transpose_b", "", "m, k", "n, k"),
      transposedMatmul("linalg.batch_matmul_transpose_a", "b, ", "k, m", "k, n"),
      transposedMatmul("linalg.batch_matmul_transpose_b", "b, ", "m, k", "n, k"),
      {"nvvm.stmatrix", "%operands {layout = #nvvm.mma_layout<%layout>} : %types",
       "%op %operands {layout = #nvvm.mma_layout<%layout>, eltType = "
       "#nvvm.ld_st_matrix_elt_type<b16>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>} : "
       "%types"},
      {"nvvm.ldmatrix", "%address {layout = %layout, num = %count} : %types",
       "%results %op %address {layout = %layout, num = %count, eltType = "
       "#nvvm.ld_st_matrix_elt_type<b16>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>} : "
       "%types"},
  };
}

/// Newer MLIR gives an operation's own attributes keywords, or angle brackets.
Rules newer() {
  const std::string mma = "%results %op %operands {shape = #nvvm.shape<%shape>, layoutA = "
                          "#nvvm.mma_layout<%a>, layoutB = #nvvm.mma_layout<%b>";
  return {
      {"linalg.pack linalg.unpack", "%operands into %target : %from -> %to", {}, packMemrefs},
      {"gpu.barrier", "memfence %spaces", "gpu.barrier"},
      {"gpu.ballot", "%predicate : i32",
       "%all = arith.constant -1 : i32\n%results nvvm.vote.sync ballot %all, %predicate -> i32"},
      {"nvvm.barrier", "", "nvvm.barrier0"},
      {"memref.global", "%global alignment = %n", "%op %global {alignment = %n}"},
      {"memref.alloc memref.alloca vector.load vector.store vector.maskedload vector.maskedstore "
       "vector.gather vector.scatter",
       "%operands alignment = %n : %types", "%results %op %operands {alignment = %n} : %types"},
      {"memref.load memref.store", "%operands alignment(%n) : %types",
       "%results %op %operands {alignment = %n} : %types"},
      {"llvm.load llvm.store llvm.atomicrmw", "%operands <%properties> : %types",
       "%results %op %operands {%properties} : %types"},
      {"llvm.intr.masked.*", "(%operands), alignment(%n) : %types",
       "%results %op %operands {alignment = %n : i32} : %types"},
      {"llvm.intr.vector.reduce.fadd llvm.intr.vector.reduce.fmul",
       "(%operands) fastmath<%flags> : %types",
       "%results %generic(%operands) {fastmathFlags = #llvm.fastmath<%flags>} : %types"},
      {"llvm.intr.vector.reduce.fadd llvm.intr.vector.reduce.fmul", "(%operands) : %types",
       "%results %generic(%operands) : %types"},
      {"llvm.*", "%operands fastmath<%flags> : %types",
       "%results %op %operands {fastmathFlags = #llvm.fastmath<%flags>} : %types"},
      {"vector.insert_strided_slice vector.extract_strided_slice",
       "%operands offsets %rest : %types", "%results %op %operands {offsets %rest} : %types"},
      {"vector.scan", "%operands reduction_dim %rest : %types",
       "%results %op %operands {reduction_dim %rest} : %types"},
      {"gpu.subgroup_mma_*", "%operands leadDimension %n transpose : %types",
       "%results %op %operands {leadDimension = %n : index, transpose} : %types"},
      {"gpu.subgroup_mma_*", "%operands leadDimension %n : %types",
       "%results %op %operands {leadDimension = %n : index} : %types"},
      {"nvgpu.mma.sync", "%operands mmaShape = [%shape] tf32Enabled : %types",
       "%results %op %operands {mmaShape = [%shape], tf32Enabled} : %types"},
      {"nvgpu.mma.sync", "%operands mmaShape = [%shape] : %types",
       "%results %op %operands {mmaShape = [%shape]} : %types"},
      {"nvgpu.ldmatrix", "%operands numTiles = %n transpose = %transpose : %types",
       "%results %op %operands {numTiles = %n : i32, transpose = %transpose} : %types"},
      {"nvgpu.device_async_copy", "%operands bypassL1 : %types",
       "%results %op %operands {bypassL1} : %types"},
      {"nvgpu.device_async_wait", "%token numGroups = %n", "%op %token {numGroups = %n : i32}"},
      {"nvvm.mma.sync",
       "%operands shape = <%shape>, layout_a = %a, layout_b = %b, multiplicand_a_ptx_type = %left, "
       "multiplicand_b_ptx_type = %right : %types",
       mma + ", multiplicandAPtxType = #nvvm.mma_type<%left>, multiplicandBPtxType = "
             "#nvvm.mma_type<%right>} : %types"},
      {"nvvm.mma.sync", "%operands shape = <%shape>, layout_a = %a, layout_b = %b : %types",
       mma + "} : %types"},
      {"nvvm.ldmatrix",
       "%address, num = %n, layout = <%layout>, shape = <%shape>, element_type = <%element> : "
       "%types",
       "%results %op %address {num = %n : i32, layout = #nvvm.mma_layout<%layout>, shape = "
       "#nvvm.ld_st_matrix_shape<%shape>, eltType = #nvvm.ld_st_matrix_elt_type<%element>} : "
       "%types"},
      {"nvvm.shfl.sync", "%operands return_value_and_is_valid : %types",
       "%results %op %operands {return_value_and_is_valid} : %types"},
      {"bufferization.alloc_tensor", "%operands <%properties> : %type",
       "%results %op %operands %properties : %type"},
  };
}

} // namespace

const Rules &driftRules() {
  static const Rules rules = concatenate({older(), newer()});
  return rules;
}

} // namespace irscope::syntax
