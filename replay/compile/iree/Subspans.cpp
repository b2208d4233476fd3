#include "replay/compile/iree/Subspans.h"

#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/StandIns.h"

namespace irscope::iree {
namespace {

/// Beyond any device's memory, and far from overflow.
constexpr uint64_t maxBindingBytes = uint64_t{1} << 48;

tl::unexpected<Error> refuse(mlir::Operation *op, std::string_view reason) {
  return fail(ErrorKind::Unsupported,
              "cannot replay `hal.interface.binding.subspan` of binding {}: {}", numberOf(op),
              reason);
}

} // namespace

mlir::Value Subspan::byteOffset() const {
  return op->getNumOperands() > type.getNumDynamicDims() ? op->getOperand(0) : mlir::Value();
}

mlir::ValueRange Subspan::dynamicSizes() const {
  return op->getOperands().take_back(type.getNumDynamicDims());
}

Result<std::map<size_t, std::vector<Subspan>>> findSubspans(func::FuncOp function) {
  std::map<size_t, std::vector<Subspan>> bindings;
  for (mlir::Operation *op : findStandIns(function, subspanOp)) {
    auto type = op->getNumResults() == 1
                    ? llvm::dyn_cast<mlir::MemRefType>(op->getResult(0).getType())
                    : mlir::MemRefType();
    if (!type || !type.isStrided() || type.getMemorySpace())
      return refuse(op, "it gives no strided memref in global memory");
    const size_t sizes = type.getNumDynamicDims();
    if (op->getNumOperands() != sizes && op->getNumOperands() != sizes + 1)
      return refuse(op, "its dynamic sizes do not match its type");
    const auto elementBytes = bytesOf(type.getElementType());
    if (!elementBytes)
      return refuse(op, "its elements do not fill whole bytes");
    bindings[numberOf(op)].push_back({op, type, *elementBytes});
  }
  return bindings;
}

void chooseDynamicSizes(const std::map<size_t, std::vector<Subspan>> &bindings,
                        PushConstants &constants) {
  for (const auto &[binding, views] : bindings) {
    for (const Subspan &view : views) {
      for (const mlir::Value size : view.dynamicSizes())
        constants.choose(size, PushConstants::defaultSize);
    }
  }
}

Result<Extent> measure(const Subspan &subspan, PushConstants &constants) {
  const auto evaluate = [&](mlir::Value value) -> Result<int64_t> {
    const auto number = constants.evaluate(value);
    if (!number || *number < 0)
      return refuse(subspan.op, "its offset and sizes do not follow from the push constants");
    return *number;
  };
  Extent extent;
  if (subspan.byteOffset())
    extent.beginByte = TRY(evaluate(subspan.byteOffset()));
  size_t dynamic = 0;
  for (const int64_t size : subspan.type.getShape()) {
    extent.shape.push_back(mlir::ShapedType::isDynamic(size)
                               ? TRY(evaluate(subspan.dynamicSizes()[dynamic++]))
                               : size);
  }

  const auto strides = subspan.type.getStridesAndOffset().first;
  uint64_t elements = 1;
  uint64_t denseStride = 1;
  for (size_t i = strides.size(); i-- > 0;) {
    const auto size = static_cast<uint64_t>(extent.shape[i]);
    const uint64_t stride = mlir::ShapedType::isDynamic(strides[i]) ? denseStride : strides[i];
    extent.dense &= size <= 1 || stride == denseStride;
    elements =
        size == 0 || elements == 0 ? 0 : llvm::SaturatingMultiplyAdd(size - 1, stride, elements);
    denseStride = llvm::SaturatingMultiply(size, denseStride);
  }
  const auto end =
      llvm::SaturatingMultiplyAdd<uint64_t>(elements, subspan.elementBytes, extent.beginByte);
  if (end > maxBindingBytes)
    return refuse(subspan.op, "it ends beyond any device's memory");
  extent.endByte = static_cast<int64_t>(end);
  return extent;
}

} // namespace irscope::iree
