#include "replay/compile/iree/Memory.h"

#include "replay/compile/MlirOperations.h"
#include "replay/compile/iree/SizeBounds.h"
#include "replay/compile/iree/StandIns.h"

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Interfaces/ValueBoundsOpInterface.h>
#include <mlir/Support/DebugStringHelper.h>

namespace irscope::iree {
namespace {

/// Enough for the widest access, that of the tensor cores.
constexpr uint64_t sharedAlignmentBytes = 128;
/// Far more than any GPU has. The device applies its own limit.
constexpr uint64_t maxSharedBytes = uint64_t{1} << 30;
constexpr uint64_t maxScratchBytes = uint64_t{4} << 30;

bool holdsItsEffects(mlir::Operation *op) {
  return op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() &&
         !llvm::isa<mlir::MemoryEffectOpInterface>(op);
}

/// The most bytes that an allocation can need.
Result<uint64_t> boundBytes(mlir::Operation *allocation) {
  const mlir::MemRefType type = bufferOf(allocation).getType();
  const auto elementBytes = bytesOf(type.getElementType());
  if (!elementBytes || !type.getLayout().isIdentity())
    return fail(ErrorKind::Unsupported, "cannot replay `{}` of {}: it is not dense whole bytes",
                nameOf(allocation), mlir::debugString(type));
  uint64_t bytes = *elementBytes;
  for (const int64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, mlir::ShapedType::isDynamic(size) ? 1 : size);
  for (const mlir::Value size : allocation->getOperands()) {
    const auto bound = mlir::ValueBoundsConstraintSet::computeConstantBound(
        mlir::presburger::BoundType::UB, size, nullptr, /*closedUB=*/true);
    if (mlir::failed(bound))
      return fail(ErrorKind::Unsupported, "cannot replay `{}` of {}: its size has no fixed bound",
                  nameOf(allocation), mlir::debugString(type));
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(*bound, 0));
  }
  return bytes;
}

/// Replaces `allocation` with a view of `bytes`.
void placeIn(Emitter &emit, mlir::Operation *allocation, mlir::Value bytes,
             mlir::Value byteOffset) {
  replace(allocation, memref::ViewOp::create(emit, bufferOf(allocation).getType(), bytes,
                                             byteOffset, allocation->getOperands())
                          .getResult());
}

void placeInSharedMemory(mlir::Operation *allocation, uint64_t byteOffset) {
  Emitter emit(allocation);
  const mlir::MemRefType type = bufferOf(allocation).getType();
  const auto bytes = mlir::MemRefType::get({mlir::ShapedType::kDynamic}, emit.getI8Type(),
                                           mlir::AffineMap(), type.getMemorySpace());
  placeIn(emit, allocation, gpu::DynamicSharedMemoryOp::create(emit, bytes),
          emit.index(static_cast<int64_t>(byteOffset)));
}

/// As boundBytes(), but the bound may be known only when the host runs.
Result<mlir::Value> boundScratchBytes(mlir::Operation *allocation, gpu::LaunchOp launch) {
  Emitter host(launch);
  const Result<uint64_t> fixed = boundBytes(allocation);
  if (fixed)
    return host.index(static_cast<int64_t>(std::min(*fixed, maxScratchBytes + 1)));
  const mlir::MemRefType type = bufferOf(allocation).getType();
  const auto elementBytes = bytesOf(type.getElementType());
  if (!elementBytes || !type.getLayout().isIdentity())
    return tl::unexpected(fixed.error());
  mlir::Value bytes = host.index(*elementBytes);
  mlir::ValueRange dynamicSizes = allocation->getOperands();
  for (const int64_t size : type.getShape()) {
    const bool isDynamic = mlir::ShapedType::isDynamic(size);
    const mlir::Value most =
        isDynamic ? boundOnHost(dynamicSizes.front(), launch) : host.index(size);
    if (!most)
      return tl::unexpected(fixed.error());
    dynamicSizes = dynamicSizes.drop_front(isDynamic ? 1 : 0);
    bytes = host.fold<arith::MulIOp>(bytes, host.fold<arith::MaxSIOp>(most, host.index(1)));
  }
  return bytes;
}

/// Gives each workgroup of `launch` its own part of a new buffer.
Result<void> placeInScratchMemory(mlir::Operation *allocation, gpu::LaunchOp launch) {
  Emitter host(launch);
  Emitter emit(allocation);
  const mlir::Value alignment = host.index(sharedAlignmentBytes);
  const mlir::Value stride = host.fold<arith::MulIOp>(
      host.fold<arith::CeilDivUIOp>(TRY(boundScratchBytes(allocation, launch)), alignment),
      alignment);
  mlir::Value size = stride;
  mlir::Value workgroup = emit.index(0);
  const std::array<mlir::Value, 3> grid{launch.getGridSizeX(), launch.getGridSizeY(),
                                        launch.getGridSizeZ()};
  for (const auto [axis, count] : llvm::enumerate(grid)) {
    size = host.fold<arith::MulIOp>(size, count);
    workgroup = emit.fold<arith::AddIOp>(emit.fold<arith::MulIOp>(workgroup, count),
                                         emit.gpuQuery<gpu::BlockIdOp>(axis));
  }
  if (static_cast<uint64_t>(constantOf(size).value_or(constantOf(stride).value_or(0))) >
      maxScratchBytes)
    return fail(ErrorKind::Unsupported,
                "cannot replay the dispatch on tensors: its workgroups need over {} GiB for one "
                "temporary; try a stage after it has been tiled further",
                maxScratchBytes >> 30);
  const auto type = mlir::MemRefType::get({mlir::ShapedType::kDynamic}, host.getI8Type());
  const mlir::Value bytes = memref::AllocOp::create(host, type, size);
  placeIn(emit, allocation, bytes, emit.fold<arith::MulIOp>(workgroup, stride));
  return {};
}

/// Each allocation has one place, so an iteration must not hand its own to the next.
Result<void> refuseCarriedAllocations(gpu::LaunchOp launch) {
  for (mlir::Operation *yield : findAll<scf::YieldOp>(launch)) {
    mlir::Operation *loop = yield->getParentOp();
    for (const mlir::Value root : buffersUsedBy(yield)) {
      if (!isa<scf::IfOp>(loop) && root.getDefiningOp() && loop->isAncestor(root.getDefiningOp()))
        return fail(ErrorKind::Unsupported,
                    "cannot replay `{}`: it carries a new buffer from one iteration to the next",
                    nameOf(loop));
    }
  }
  return {};
}

/// At the top of the kernel, since an alloca in a loop would grow the stack.
Result<void> placeOnStack(mlir::Operation *allocation, mlir::Block &start) {
  Emitter emit(allocation);
  const mlir::MemRefType type = bufferOf(allocation).getType();
  const mlir::MemRefType reserved =
      allocation->getNumOperands() == 0
          ? type
          : mlir::MemRefType::get({static_cast<int64_t>(TRY(boundBytes(allocation)))},
                                  emit.getI8Type());
  auto placed = memref::AllocaOp::create(emit, reserved, emit.getI64IntegerAttr(16));
  placed->moveBefore(&start, start.begin());
  if (reserved == type)
    replace(allocation, placed->getResults());
  else
    placeIn(emit, allocation, placed, emit.index(0));
  return {};
}

} // namespace

std::optional<int64_t> bytesOf(mlir::Type element) {
  if (element.isIndex())
    return 8;
  if (element.isInteger(1))
    return 1;
  if (element.isIntOrFloat()) {
    const unsigned bits = element.getIntOrFloatBitWidth();
    return bits >= 8 && llvm::isPowerOf2_32(bits) ? std::optional<int64_t>(bits / 8) : std::nullopt;
  }
  int64_t parts = 2;
  std::optional<int64_t> partBytes;
  if (const auto complex = llvm::dyn_cast<mlir::ComplexType>(element)) {
    partBytes = bytesOf(complex.getElementType());
  } else if (const auto vector = llvm::dyn_cast<mlir::VectorType>(element);
             vector && vector.getRank() == 1) {
    parts = static_cast<int64_t>(llvm::PowerOf2Ceil(vector.getNumElements()));
    partBytes = bytesOf(vector.getElementType());
  }
  return partBytes ? std::optional(parts * *partBytes) : std::nullopt;
}

mlir::Value baseOf(Emitter &emit, mlir::Value buffer) {
  const auto one = [](mlir::Type element) { return mlir::MemRefType::get({1}, element); };
  const mlir::Value first =
      memref::ReinterpretCastOp::create(emit, one(mlir::getElementTypeOrSelf(buffer)), buffer, 0,
                                        llvm::ArrayRef<int64_t>{1}, llvm::ArrayRef<int64_t>{1});
  const mlir::Type raw = one(emit.getI8Type());
  return first.getType() == raw
             ? first
             : mlir::UnrealizedConversionCastOp::create(emit, raw, first).getResult(0);
}

mlir::Value rootOf(mlir::Value buffer) {
  for (mlir::Operation *op = buffer.getDefiningOp();
       op && op->getNumRegions() == 0 && llvm::count_if(op->getOperands(), isBuffer) == 1;
       op = buffer.getDefiningOp())
    buffer = *llvm::find_if(op->getOperands(), isBuffer);
  return buffer;
}

bool isUnknown(mlir::Value root) {
  if (mlir::Operation *op = root.getDefiningOp())
    return op->getNumRegions() != 0 || llvm::any_of(op->getOperands(), isBuffer);
  mlir::Block *block = root.getParentBlock();
  return !block->isEntryBlock() || !isa<func::FuncOp>(block->getParentOp());
}

bool isPrivate(mlir::Value root) {
  mlir::Operation *op = root.getDefiningOp();
  // An alloca that stays on the host is one buffer for all threads.
  return op && isa<memref::AllocaOp>(op) && isa<gpu::LaunchOp>(op->getParentOp());
}

bool isInWorkgroupMemory(mlir::Value buffer) {
  const auto type = llvm::dyn_cast<mlir::MemRefType>(buffer.getType());
  return type && isWorkgroupMemory(type);
}

llvm::SmallVector<mlir::Value> buffersUsedBy(mlir::Operation *op) {
  return llvm::map_to_vector(llvm::make_filter_range(op->getOperands(), isBuffer), rootOf);
}

llvm::SmallVector<mlir::Value> buffersWrittenBy(mlir::Operation *op) {
  if (holdsItsEffects(op))
    return {};
  auto declared = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  if (!declared)
    return buffersUsedBy(op);
  llvm::SmallVector<mlir::MemoryEffects::EffectInstance> effects;
  declared.getEffects(effects);
  llvm::SmallVector<mlir::Value> roots;
  for (const auto &effect : effects) {
    if (!llvm::isa<mlir::MemoryEffects::Write>(effect.getEffect()))
      continue;
    if (!effect.getValue())
      return buffersUsedBy(op);
    roots.push_back(rootOf(effect.getValue()));
  }
  return roots;
}

llvm::SmallVector<mlir::Value> buffersWrittenWithin(mlir::Operation *op) {
  llvm::SmallVector<mlir::Value> roots;
  op->walk([&](mlir::Operation *inner) { roots.append(buffersWrittenBy(inner)); });
  return roots;
}

bool hasOtherEffect(mlir::Operation *op) {
  return op->getNumResults() == 0 && op->getNumRegions() == 0 && !isa<gpu::BarrierOp>(op) &&
         !op->hasTrait<mlir::OpTrait::IsTerminator>() && buffersUsedBy(op).empty() &&
         !mlir::isMemoryEffectFree(op);
}

void markAsScratch(mlir::Operation *allocation) {
  allocation->setAttr(scratchAttribute, mlir::UnitAttr::get(allocation->getContext()));
}

bool isScratch(mlir::Operation *op) {
  return op->hasAttr(scratchAttribute);
}

Result<int64_t> placeAllocations(gpu::LaunchOp launch) {
  TRY(refuseCarriedAllocations(launch));
  const llvm::SmallVector<mlir::Operation *> allocations = findAllocations(launch);
  uint64_t sharedBytes = 0;
  // A size may be that of an earlier allocation, whose bound is lost once that is a view.
  for (mlir::Operation *allocation : llvm::reverse(allocations)) {
    if (!isInWorkgroupMemory(bufferOf(allocation))) {
      TRY(isScratch(allocation) ? placeInScratchMemory(allocation, launch)
                                : placeOnStack(allocation, launch.getBody().front()));
      continue;
    }
    const uint64_t byteOffset = llvm::alignTo(sharedBytes, sharedAlignmentBytes);
    sharedBytes = llvm::SaturatingAdd(byteOffset, TRY(boundBytes(allocation)));
    if (sharedBytes > maxSharedBytes)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `{}`: no GPU has {} bytes of workgroup memory", nameOf(allocation),
                  sharedBytes);
    placeInSharedMemory(allocation, byteOffset);
  }
  return static_cast<int64_t>(sharedBytes);
}

} // namespace irscope::iree
