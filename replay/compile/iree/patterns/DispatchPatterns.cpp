#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/BufferLoops.h"
#include "replay/compile/iree/patterns/Bytes.h"
#include "replay/compile/iree/patterns/InnerTiled.h"
#include "replay/compile/iree/patterns/Patterns.h"

namespace irscope::iree {
namespace {

Value tensorOf(IreeOp &op) {
  return bufferization::ToTensorOp::create(
      op, memref::getTensorTypeFromMemRefType(op["buffer"].getType()), op["buffer"],
      /*restrict=*/true);
}

Result<Value> sliceOf(IreeOp &op, mlir::Type tile) {
  const auto offsets = TRY(op.mixed("offsets"));
  const auto sizes = TRY(op.mixed("sizes"));
  const auto strides = TRY(op.mixed("strides"));
  return tensor::ExtractSliceOp::create(op, cast<mlir::RankedTensorType>(tile), tensorOf(op),
                                        offsets, sizes, strides)
      .getResult();
}

Lowered snapshot(IreeOp &op, Value tensor) {
  return Values{copyTensor(op, tensor, snapshotAttribute)};
}

Lowered loadSlice(IreeOp &op) {
  return snapshot(op, TRY(sliceOf(op, TRY(op.resultType<mlir::RankedTensorType>()))));
}

/// Bufferizing the slice gives the subview.
Lowered storeSlice(IreeOp &op) {
  materialize(op, op["value"], bufferBehind(op, TRY(sliceOf(op, op["value"].getType()))));
  return {};
}

Lowered loadBuffer(IreeOp &op) {
  return snapshot(op, tensor::CastOp::create(op, TRY(op.resultType()), tensorOf(op)));
}

Lowered storeBuffer(IreeOp &op) {
  const mlir::Type whole = memref::getTensorTypeFromMemRefType(op["buffer"].getType());
  materialize(op, tensor::CastOp::create(op, whole, op["value"]), op["buffer"]);
  return {};
}

Values barrier(IreeOp &op, mlir::ValueRange values) {
  return makeStandIn(op, barrierOp, values, values.getTypes())->getResults();
}

/// The region stands between two barriers.
Lowered barrierRegion(IreeOp &op) {
  return barrier(op, TRY(op.runRegion(barrier(op, op.all("values")))));
}

} // namespace

const Patterns &dispatchPatterns() {
  static const Patterns patterns{
      {"*.dispatch.tensor.load", loadSlice},
      {"*.dispatch.tensor.store", storeSlice},
      {"iree_codegen.load_from_*", loadBuffer},
      {"iree_codegen.store_to_*", storeBuffer},
      // A swizzle moves each element for its writer and its readers alike.
      {"iree_codegen.fusion_barrier iree_codegen.index_hint iree_codegen.swizzle_hint "
       "iree_vector_ext.to_layout iree_encoding.set_encoding iree_encoding.unset_encoding "
       "iree_tensor_ext.compute_barrier* iree_gpu.buffer_resource_cast",
       forward},
      {"iree_gpu.value_barrier",
       [](IreeOp &op) -> Lowered { return barrier(op, op.all("values")); }},
      {"iree_gpu.barrier_region", barrierRegion},
      {"iree_gpu.yield"},
      {"iree_codegen.inner_tiled", lowerInnerTiled},
  };
  return patterns;
}

} // namespace irscope::iree
