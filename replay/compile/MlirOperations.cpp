#include "replay/compile/MlirOperations.h"

#include <mlir/IR/Matchers.h>

namespace irscope {

bool contains(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> matches) {
  return root
      ->walk([&](mlir::Operation *op) {
        return matches(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

llvm::SmallVector<mlir::Operation *> findAllocations(mlir::Operation *root) {
  llvm::SmallVector<mlir::Operation *> found;
  llvm::append_range(found, findAll<memref::AllocOp>(root));
  llvm::append_range(found, findAll<memref::AllocaOp>(root));
  return found;
}

bool isWorkgroupMemory(mlir::MemRefType type) {
  constexpr uint64_t sharedSpace = 3;
  const auto number = llvm::dyn_cast_if_present<mlir::IntegerAttr>(type.getMemorySpace());
  return number ? number.getValue() == sharedSpace
                : gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type);
}

mlir::Value viewPart(mlir::OpBuilder &builder, mlir::Location location, memref::AllocOp whole,
                     mlir::Value number) {
  const mlir::MemRefType type = whole.getType();
  llvm::SmallVector<mlir::OpFoldResult> offsets(type.getRank(), builder.getIndexAttr(0));
  offsets.front() = number;
  auto sizes = mlir::getAsIndexOpFoldResult(builder.getContext(), type.getShape());
  sizes.front() = builder.getIndexAttr(1);
  const llvm::SmallVector<mlir::OpFoldResult> strides(type.getRank(), builder.getIndexAttr(1));
  return memref::SubViewOp::create(builder, location,
                                   memref::SubViewOp::inferRankReducedResultType(
                                       type.getShape().drop_front(), type, offsets, sizes, strides),
                                   whole, offsets, sizes, strides);
}

void replace(mlir::Operation *op, mlir::ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

std::optional<int64_t> constantOf(mlir::Value value) {
  llvm::APInt number;
  if (!mlir::matchPattern(value, mlir::m_ConstantInt(&number)))
    return std::nullopt;
  return number.trySExtValue();
}

std::string nameOf(mlir::Operation *symbol) {
  const auto name = symbol->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
  return name ? name.str() : "";
}

llvm::SmallVector<mlir::Type> membersOf(mlir::Type type) {
  if (const auto structure = dyn_cast<LLVM::LLVMStructType>(type))
    return llvm::to_vector(structure.getBody());
  if (const auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return llvm::SmallVector<mlir::Type>(array.getNumElements(), array.getElementType());
  return {};
}

} // namespace irscope
