#include "replay/compile/lowering/NvidiaDialects.h"

#include <mlir/Dialect/LLVMIR/NVVMDialect.h>
#include <mlir/Dialect/NVGPU/IR/NVGPUDialect.h>

namespace irscope {
namespace {

namespace nvgpu = mlir::nvgpu;
namespace NVVM = mlir::NVVM;
using mlir::Value;
using Values = llvm::SmallVector<Value>;

/// Each row is a pair of bf16, which NVVM takes as an i32.
Values registersOf(Emitter &emit, mlir::TypedValue<mlir::VectorType> matrix) {
  Values registers;
  for (int64_t row = 0; row < matrix.getType().getDimSize(0); ++row)
    registers.push_back(LLVM::BitcastOp::create(emit, emit.getI32Type(),
                                                vector::ExtractOp::create(emit, matrix, row)));
  return registers;
}

/// Gives whether it has replaced `mma`.
template <typename Mma> bool expandIfBf16(Mma mma) {
  constexpr bool isSparse = std::is_same_v<Mma, nvgpu::MmaSparseSyncOp>;
  const mlir::VectorType type = mma.getType();
  if (!mma.getMatrixA().getType().getElementType().isBF16() ||
      type != mlir::VectorType::get({2, 2}, mlir::Float32Type::get(mma.getContext())))
    return false;
  mma.getContext()->template loadDialect<NVVM::NVVMDialect>();
  Emitter emit(mma);
  Value metadata, selector;
  if constexpr (isSparse) {
    metadata = LLVM::BitcastOp::create(emit, emit.getI32Type(), mma.getSparseMetadata());
    selector =
        LLVM::ConstantOp::create(emit, emit.getI32Type(), int64_t{mma.getSparsitySelector()});
  }
  const Values a = registersOf(emit, mma.getMatrixA());
  const Values b = registersOf(emit, mma.getMatrixB());
  const Values c(vector::ToElementsOp::create(emit, mma.getMatrixC()).getResults());
  const mlir::Type sums = LLVM::LLVMStructType::getLiteral(
      emit.getContext(), llvm::SmallVector<mlir::Type>(c.size(), type.getElementType()));
  const std::array<int64_t, 3> shape{16, 8, 8 * std::ssize(b)};
  constexpr std::array elements{NVVM::MMATypes::bf16, NVVM::MMATypes::bf16};
  Value product;
  if constexpr (isSparse)
    product = NVVM::MmaSpOp::create(emit, sums, a, b, c, metadata, selector, shape, std::nullopt,
                                    elements);
  else
    product = NVVM::MmaOp::create(emit, sums, a, b, c, shape, std::nullopt, std::nullopt, elements,
                                  std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
  const Values d =
      llvm::map_to_vector(llvm::seq<int64_t>(std::ssize(c)), [&](int64_t place) -> Value {
        return LLVM::ExtractValueOp::create(emit, product, place);
      });
  replace(mma, vector::FromElementsOp::create(emit, type, d).getResult());
  return true;
}

} // namespace

bool isMarkedAsKernel(mlir::Operation *function) {
  return function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) ||
         function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName());
}

bool needsNvidiaThread(mlir::Operation *op) {
  return isInDialect(op, "nvvm") ||
         isa<nvgpu::DeviceAsyncCopyOp, nvgpu::DeviceAsyncCreateGroupOp, nvgpu::DeviceAsyncWaitOp,
             nvgpu::LdMatrixOp, nvgpu::MmaSyncOp, nvgpu::MmaSparseSyncOp>(op);
}

bool isNvidiaTarget(mlir::Attribute target) {
  return isa<NVVM::NVVMTargetAttr>(target);
}

bool isTensorMap(mlir::Type type) {
  return isa<nvgpu::TensorMapDescriptorType>(type);
}

void makePtxBinary(Emitter &emit, llvm::StringRef name, llvm::StringRef ptx) {
  emit.getContext()->loadDialect<NVVM::NVVMDialect>();
  const mlir::Attribute object =
      gpu::ObjectAttr::get(NVVM::NVVMTargetAttr::get(emit.getContext()),
                           gpu::CompilationTarget::Assembly, emit.getStringAttr(ptx));
  gpu::BinaryOp::create(emit, name, nullptr, emit.getArrayAttr(object));
}

void syncWarp(mlir::OpBuilder &builder, mlir::Location location) {
  builder.getContext()->loadDialect<NVVM::NVVMDialect>();
  const Value allLanes = arith::ConstantIntOp::create(builder, location, -1, 32);
  NVVM::SyncWarpOp::create(builder, location, allLanes);
}

Value readLane(Emitter &emit, Value mask, Value value, Value lane) {
  constexpr int64_t lastLane = 31;
  emit.getContext()->loadDialect<NVVM::NVVMDialect>();
  return NVVM::ShflOp::create(emit, value.getType(), mask, value, lane, emit.i32(lastLane),
                              NVVM::ShflKind::idx, nullptr);
}

Result<void> expandBf16Mma(MlirSession &session, mlir::ModuleOp module) {
  bool expanded = false;
  module.walk([&](nvgpu::MmaSyncOp mma) { expanded |= expandIfBf16(mma); });
  module.walk([&](nvgpu::MmaSparseSyncOp mma) { expanded |= expandIfBf16(mma); });
  // NVVM has fewer shapes than NVGPU.
  return expanded ? session.verify(module) : Result<void>();
}

} // namespace irscope
