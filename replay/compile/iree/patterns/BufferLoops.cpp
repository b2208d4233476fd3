#include "replay/compile/iree/patterns/BufferLoops.h"

#include "replay/compile/iree/StandIns.h"

namespace irscope::iree {

Value copyTensor(Emitter &emit, Value tensor, std::string_view mark) {
  auto copy = bufferization::AllocTensorOp::create(
      emit, cast<mlir::RankedTensorType>(tensor.getType()), mlir::ValueRange(), tensor);
  if (!mark.empty())
    copy->setAttr(mark, emit.getUnitAttr());
  return copy;
}

Value bufferBehind(Emitter &emit, Value tensor) {
  constexpr int64_t dynamic = mlir::ShapedType::kDynamic;
  const mlir::ShapedType type = shapeOf(tensor);
  const auto layout =
      mlir::StridedLayoutAttr::get(emit.getContext(), dynamic, Numbers(type.getRank(), dynamic));
  // `read_only` keeps bufferization from making a copy, in which writes would be lost.
  return bufferization::ToBufferOp::create(
      emit, mlir::MemRefType::get(type.getShape(), type.getElementType(), layout), tensor,
      /*read_only=*/true);
}

Value BufferLoops::input(Value operand) {
  const auto type = dyn_cast<mlir::VectorType>(operand.getType());
  if (!type)
    return isa<mlir::TensorType>(operand.getType()) ? bufferBehind(op_, operand) : operand;
  const Value spilled =
      memref::AllocaOp::create(op_, mlir::MemRefType::get(type.getShape(), type.getElementType()));
  vector::TransferWriteOp::create(op_, operand, spilled, Values(type.getRank(), op_.index(0)));
  return spilled;
}

Value BufferLoops::output(Value operand) {
  if (!isa<mlir::TensorType>(operand.getType()))
    return operand;
  return bufferBehind(op_, results_.emplace_back(copyTensor(op_, operand)));
}

Value BufferLoops::sharedOutput(Value operand) {
  if (!isa<mlir::TensorType>(operand.getType()))
    return operand;
  return bufferBehind(op_, results_.emplace_back(copyTensor(op_, operand, sharedOutputAttribute)));
}

Values BufferLoops::sizesOf(Value shaped) {
  Values sizes;
  for (const auto [axis, size] : llvm::enumerate(shapeOf(shaped).getShape())) {
    if (!mlir::ShapedType::isDynamic(size))
      sizes.push_back(op_.index(size));
    else if (isa<mlir::TensorType>(shaped.getType()))
      sizes.push_back(tensor::DimOp::create(op_, shaped, static_cast<int64_t>(axis)));
    else
      sizes.push_back(memref::DimOp::create(op_, shaped, static_cast<int64_t>(axis)));
  }
  return sizes;
}

Value BufferLoops::load(Value buffer, mlir::ValueRange indexes) {
  return memref::LoadOp::create(op_, shapeOf(buffer).getElementType(), buffer, indexes);
}

void BufferLoops::store(Value element, Value buffer, mlir::ValueRange indexes) {
  memref::StoreOp::create(op_, element, buffer, indexes);
}

Value BufferLoops::compare(arith::CmpIPredicate predicate, Value left, Value right) {
  return arith::CmpIOp::create(op_, predicate, left, right);
}

Lowered BufferLoops::runRegion(mlir::ValueRange arguments, size_t count) {
  Values given = TRY(op_.runRegion(arguments));
  return given.size() == count ? Lowered(std::move(given)) : IreeOp::unknownForm();
}

Values BufferLoops::enterParallel(llvm::ArrayRef<Value> sizes) {
  const Values ends = sizes.empty() ? Values{op_.index(1)} : Values(sizes);
  const Values starts(ends.size(), op_.index(0));
  auto loop = scf::ParallelOp::create(op_, starts, ends, Values(ends.size(), op_.index(1)));
  op_.setInsertionPointToStart(loop.getBody());
  Values variables = loop.getInductionVars();
  variables.resize(sizes.size());
  return variables;
}

Value BufferLoops::enterLoop(int64_t lower, Value upper) {
  const Value start = op_.index(lower);
  return op_.enterLoop(start, upper, op_.index(1));
}

} // namespace irscope::iree
