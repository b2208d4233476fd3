#include "replay/compile/iree/syntax/InnerTiled.h"
#include "replay/compile/iree/syntax/StandIns.h"

namespace irscope::iree {
namespace {

constexpr std::string_view slicing = "offsets = %offsets, sizes = %sizes, strides = %strides";

/// Gives `%slice`, of type `%tile`, from the memref `%buffer` of type `%whole`.
constexpr std::string_view takeSlice = R"(
%tensor = bufferization.to_tensor %buffer restrict : %whole to %whole.tensor
%slice = tensor.extract_slice %tensor %offsets %sizes %strides : %whole.tensor to %tile
)";

std::string snapshotOfSlice() {
  return fmt::format("%results bufferization.alloc_tensor() copy(%slice) {{{}}} : %tile",
                     snapshotAttribute);
}

/// Bufferizing the slice gives the subview, whose type is too intricate to spell here.
std::string storeInSlice() {
  return std::string(takeSlice) + R"(
%view = bufferization.to_buffer %slice read_only : %tile to %tile.strided
bufferization.materialize_in_destination %value in writable %view : (%tile, %tile.strided) -> ())";
}

std::string barrier(std::string_view results, std::string_view operands, std::string_view types) {
  return fmt::format("{0} \"{1}\"({2}) : ({3}) -> ({3})\n", results, barrierOp, operands, types);
}

/// The region stands between two barriers.
Result<std::string> barrierRegion(Match &match) {
  const size_t count = valuesIn(match["operands"]).size();
  const std::string waited = match.freshName();
  std::vector<std::string> values;
  values.reserve(count);
  for (size_t i = 0; i < count; ++i)
    values.push_back(fmt::format("{}#{}", waited, i));
  match.bind("waited", count == 0 ? "" : fmt::format("{}:{} =", waited, count));
  match.bind("bound", bindArguments(match["arguments"], values));
  return match.expand(inScope("%outputs", barrier("%waited", "%operands", "%types") + "%bound"));
}

Result<std::string> yieldAfterBarrier(Match &match) {
  std::vector<std::string> values = valuesIn(match["operands"]);
  for (std::string &value : values)
    value = match.freshName();
  match.bind("values", commaSeparated(values));
  return match.expand(barrier("%values =", "%operands", "%types") + "scf.yield %values : %types");
}

} // namespace

const Rules &dispatchRules() {
  static const std::string load = fmt::format("%buffer, {} : %whole -> %tile", slicing);
  static const std::string store = fmt::format("%value, %buffer, {} : %tile -> %whole", slicing);
  static const Rules rules{
      {"*.dispatch.tensor.load", load, std::string(takeSlice) + snapshotOfSlice()},
      {"*.dispatch.tensor.store", store, storeInSlice()},
      {"iree_codegen.load_from_*", "%buffer : %whole -> %tile",
       "%tensor = bufferization.to_tensor %buffer restrict : %whole to %whole.tensor\n"
       "%slice = tensor.cast %tensor : %whole.tensor to %tile\n" +
           snapshotOfSlice()},
      {"iree_codegen.store_to_*", "%value, %buffer : %tile into %whole",
       "%cast = tensor.cast %value : %tile to %whole.tensor\n"
       "bufferization.materialize_in_destination %cast in writable %buffer : "
       "(%whole.tensor, %whole) -> ()"},
      {"flow.dispatch.tie_shape util.optimization_barrier iree_codegen.fusion_barrier",
       "%values : %types", forward("%values", "%types")},
      {"iree_codegen.index_hint", "%value(%hint) : %type", forward("%value", "%type")},
      // A swizzle moves each element for its writer and its readers alike.
      {"iree_codegen.swizzle_hint", "%value[%hint] : %type", forward("%value", "%type")},
      {"iree_vector_ext.to_layout", "%value to %layout : %type", forward("%value", "%type")},
      {"iree_encoding.set_encoding iree_encoding.unset_encoding iree_tensor_ext.compute_barrier*",
       "%value : %from -> %to", "%results tensor.cast %value : %from to %to"},
      {"iree_gpu.value_barrier", "%operands : %types", barrier("%results", "%operands", "%types")},
      {"iree_gpu.barrier_region",
       "ins(%operands : %types) (%arguments) : %outputs",
       {},
       barrierRegion},
      {"iree_gpu.yield", "%operands : %types", {}, yieldAfterBarrier},
      {"iree_codegen.inner_tiled", innerTiledPattern, {}, rewriteInnerTiled},
  };
  return rules;
}

} // namespace irscope::iree
