#pragma once

// The dialects that a replay works in, all of which are in the precompiled header, and ways to find
// their operations.

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include <optional>
#include <string_view>

namespace irscope {

namespace affine = mlir::affine;
namespace arith = mlir::arith;
namespace bufferization = mlir::bufferization;
namespace func = mlir::func;
namespace gpu = mlir::gpu;
namespace linalg = mlir::linalg;
namespace LLVM = mlir::LLVM;
namespace math = mlir::math;
namespace memref = mlir::memref;
namespace scf = mlir::scf;
namespace tensor = mlir::tensor;
namespace ub = mlir::ub;
namespace vector = mlir::vector;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

/// Goes by name, since a dialect's class comes only with the header of all its operations.
inline bool isInDialect(mlir::Operation *op, llvm::StringRef dialect) {
  return op->getName().getDialectNamespace() == dialect;
}

/// Whether `root`, or an operation within it, matches.
bool contains(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> matches);

template <typename... Ops> bool contains(mlir::Operation *root) {
  return contains(root, [](mlir::Operation *op) { return isa<Ops...>(op); });
}

/// Inner operations come first.
template <typename Op> llvm::SmallVector<Op> findAll(mlir::Operation *root) {
  llvm::SmallVector<Op> found;
  root->walk([&](Op op) { found.push_back(op); });
  return found;
}

/// Each `memref.alloc` within `root`, and then each `memref.alloca`.
llvm::SmallVector<mlir::Operation *> findAllocations(mlir::Operation *root);

inline bool isAllocation(mlir::Operation *op) {
  return isa<memref::AllocOp, memref::AllocaOp>(op);
}

inline bool isBuffer(mlir::Value value) {
  return isa<mlir::BaseMemRefType>(value.getType());
}

/// Without its `@`; empty for an operation that is no symbol.
std::string nameOf(mlir::Operation *symbol);

/// Those of a structure or an array of the LLVM dialect; none for any other type.
llvm::SmallVector<mlir::Type> membersOf(mlir::Type type);

/// What an allocation gives.
inline mlir::TypedValue<mlir::MemRefType> bufferOf(mlir::Operation *allocation) {
  return cast<mlir::TypedValue<mlir::MemRefType>>(allocation->getResult(0));
}

/// Whether the type's memory space is the workgroup's, by name or by NVIDIA's number.
bool isWorkgroupMemory(mlir::MemRefType type);

/// Makes a view of `whole[number]`, which has one dimension fewer. The shape must be static.
mlir::Value viewPart(mlir::OpBuilder &builder, mlir::Location location, memref::AllocOp whole,
                     mlir::Value number);

/// Gives the uses of the results of `op` to `values`, and erases it.
void replace(mlir::Operation *op, mlir::ValueRange values);

std::optional<int64_t> constantOf(mlir::Value value);

} // namespace irscope
