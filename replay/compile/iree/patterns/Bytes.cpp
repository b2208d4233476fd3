#include "replay/compile/iree/patterns/Bytes.h"

#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/patterns/Tiling.h"

#include <mlir/Support/DebugStringHelper.h>

namespace irscope::iree {
namespace {

constexpr int64_t dynamic = mlir::ShapedType::kDynamic;

Result<int64_t> bytesOfElement(mlir::Type element) {
  if (const std::optional<int64_t> bytes = bytesOf(element))
    return *bytes;
  return fail(ErrorKind::Unsupported, "irscope has no arrays of {}", mlir::debugString(element));
}

Result<Value> tensorOfConstant(Emitter &emit, mlir::Attribute constant) {
  auto elements = llvm::dyn_cast_if_present<mlir::ElementsAttr>(constant);
  if (!elements || !elements.getShapedType().hasStaticShape())
    return fail(ErrorKind::Unsupported, "irscope does not know this kind of constant");
  const mlir::ShapedType type = elements.getShapedType();
  if (auto vector = dyn_cast<mlir::DenseElementsAttr>(constant))
    elements = vector.reshape(mlir::RankedTensorType::get(type.getShape(), type.getElementType()));
  return arith::ConstantOp::create(emit, elements).getResult();
}

} // namespace

mlir::MemRefType bytesIn(mlir::MLIRContext *context) {
  return mlir::MemRefType::get({dynamic}, mlir::IntegerType::get(context, 8));
}

Value allocateBytes(Emitter &emit, Value count) {
  return memref::AllocOp::create(emit, bytesIn(emit.getContext()), mlir::ValueRange(count));
}

Value countBytes(Emitter &emit, Value bytes) {
  return memref::DimOp::create(emit, bytes, 0);
}

Value viewBytes(Emitter &emit, Value bytes, Value offset, Value length) {
  return memref::ViewOp::create(emit, bytes.getType(), bytes, offset ? offset : emit.index(0),
                                length);
}

void copyBytes(Emitter &emit, Value source, Value from, Value target, Value start, Value length) {
  const Value read = viewBytes(emit, source, from, length);
  memref::CopyOp::create(emit, read, viewBytes(emit, target, start, length));
}

Value cloneBytes(Emitter &emit, Value bytes) {
  const Value copy = allocateBytes(emit, countBytes(emit, bytes));
  memref::CopyOp::create(emit, bytes, copy);
  return copy;
}

Result<void> fillBytes(Emitter &emit, Value bytes, Value start, Value length, Value value) {
  const Value count =
      emit.fold<arith::DivUIOp>(length, emit.index(TRY(bytesOfElement(value.getType()))));
  const SizedType filled =
      TRY(SizedType::of(mlir::RankedTensorType::get({dynamic}, value.getType()), count));
  linalg::FillOp::create(emit, value, filled.view(emit, bytes, start));
  return {};
}

Result<SizedType> SizedType::of(mlir::Type type, mlir::ValueRange dynamicSizes) {
  const auto shaped = llvm::dyn_cast_if_present<mlir::ShapedType>(type);
  if (!type || (shaped ? !shaped.hasRank() : !mlir::MemRefType::isValidElementType(type)))
    return IreeOp::unknownForm();
  if (const auto tensor = dyn_cast<mlir::RankedTensorType>(type);
      tensor && !TRY(Tiling::of(tensor.getEncoding(), tensor.getRank())).isRowMajor())
    return fail(ErrorKind::Unsupported, "its tensor has a tiled layout");
  SizedType sized;
  sized.type_ = shaped ? mlir::RankedTensorType::get(shaped.getShape(), shaped.getElementType())
                       : mlir::RankedTensorType::get({}, type);
  sized.sizes_ = dynamicSizes;
  if (sized.type_.getNumDynamicDims() != dynamicSizes.size())
    return IreeOp::unknownForm();
  return sized;
}

Result<SizedType> SizedType::of(Emitter &emit, Value tensor) {
  const auto type = dyn_cast<mlir::RankedTensorType>(tensor.getType());
  if (!type)
    return IreeOp::unknownForm();
  Values sizes;
  for (const int64_t axis : llvm::seq(type.getRank()))
    if (type.isDynamicDim(axis))
      sizes.push_back(tensor::DimOp::create(emit, tensor, axis));
  return of(type, sizes);
}

mlir::MemRefType SizedType::memref() const {
  return mlir::MemRefType::get(type_.getShape(), type_.getElementType());
}

llvm::SmallVector<mlir::OpFoldResult> SizedType::sizes() const {
  return mlir::getMixedValues(type_.getShape(), sizes_, type_.getContext());
}

Result<void> SizedType::requireWholeBytes() const {
  TRY(bytesOfElement(type_.getElementType()));
  return {};
}

Result<Value> SizedType::countBytes(Emitter &emit) const {
  uint64_t fixed = TRY(bytesOfElement(type_.getElementType()));
  for (const int64_t size : type_.getShape())
    fixed *= size == dynamic ? 1 : size;
  Value count = emit.index(static_cast<int64_t>(fixed));
  for (const Value size : sizes_)
    count = emit.fold<arith::MulIOp>(count, size);
  return count;
}

Value SizedType::view(Emitter &emit, Value bytes, Value offset) const {
  return memref::ViewOp::create(emit, memref(), bytes, offset ? offset : emit.index(0), sizes_);
}

Value SizedType::read(Emitter &emit, Value bytes, Value offset) const {
  return bufferization::ToTensorOp::create(emit, type_, view(emit, bytes, offset),
                                           /*restrict=*/true);
}

void SizedType::write(Emitter &emit, Value tensor, Value bytes, Value offset) const {
  materialize(emit, tensor, view(emit, bytes, offset));
}

void materialize(Emitter &emit, Value tensor, Value buffer) {
  bufferization::MaterializeInDestinationOp::create(emit, mlir::Type(), tensor, buffer,
                                                    /*restrict=*/false, /*writable=*/true);
}

Result<Value> bytesOfTensor(Emitter &emit, Value tensor, Value count) {
  const SizedType type = TRY(SizedType::of(emit, tensor));
  const Value needed = TRY(type.countBytes(emit));
  const Value bytes = allocateBytes(emit, count ? count : needed);
  type.write(emit, tensor, bytes);
  return bytes;
}

Result<Value> bytesOfConstant(Emitter &emit, mlir::Attribute constant, Value count) {
  const auto parts = llvm::dyn_cast_if_present<mlir::ArrayAttr>(constant);
  if (!parts)
    return bytesOfTensor(emit, TRY(tensorOfConstant(emit, constant)), count);
  Values tensors;
  Values offsets{emit.index(0)};
  for (const mlir::Attribute part : parts) {
    const Value tensor = tensors.emplace_back(TRY(tensorOfConstant(emit, part)));
    offsets.push_back(emit.fold<arith::AddIOp>(
        offsets.back(), TRY(TRY(SizedType::of(emit, tensor)).countBytes(emit))));
  }
  const Value bytes = allocateBytes(emit, count ? count : offsets.back());
  for (const auto [tensor, offset] : llvm::zip(tensors, offsets))
    TRY(SizedType::of(emit, tensor)).write(emit, tensor, bytes, offset);
  return bytes;
}

Result<Value> extractSlice(Emitter &emit, Value tensor, mlir::ValueRange starts,
                           const SizedType &part) {
  if (std::ssize(starts) != part.tensor().getRank())
    return IreeOp::unknownForm();
  const llvm::SmallVector<mlir::OpFoldResult> ones(starts.size(), emit.getIndexAttr(1));
  return tensor::ExtractSliceOp::create(emit, part.tensor(), tensor,
                                        llvm::to_vector_of<mlir::OpFoldResult>(starts),
                                        part.sizes(), ones)
      .getResult();
}

Result<Value> insertSlice(Emitter &emit, Value part, Value tensor, mlir::ValueRange starts) {
  const llvm::SmallVector<mlir::OpFoldResult> ones(starts.size(), emit.getIndexAttr(1));
  const auto sizes = TRY(SizedType::of(emit, part)).sizes();
  if (starts.size() != sizes.size())
    return IreeOp::unknownForm();
  return tensor::InsertSliceOp::create(emit, part, tensor,
                                       llvm::to_vector_of<mlir::OpFoldResult>(starts), sizes, ones)
      .getResult();
}

} // namespace irscope::iree
