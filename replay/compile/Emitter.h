#pragma once

#include "replay/compile/MlirOperations.h"

namespace irscope {

/// A builder with shorthands for index arithmetic and control flow. It loads the dialects of
/// MlirOperations.h, since MLIR cannot build an operation of one that is not loaded.
class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  /// Inserts before `op`, at its location.
  explicit Emitter(mlir::Operation *op);

  /// Makes an operation with one result, folded where possible.
  template <typename Op, typename... Arguments> mlir::Value fold(const Arguments &...arguments) {
    return createOrFold<Op>(arguments...);
  }

  mlir::Value integer(int64_t number, mlir::Type type);
  mlir::Value index(int64_t number) { return integer(number, getIndexType()); }
  mlir::Value i32(int64_t number) { return integer(number, getI32Type()); }
  mlir::Value valueOf(mlir::OpFoldResult size) {
    const auto value = llvm::dyn_cast<mlir::Value>(size);
    return value ? value : index(*mlir::getConstantIntValue(size));
  }
  mlir::Value equal(mlir::Value left, mlir::Value right);
  /// Of signed numbers.
  mlir::Value less(mlir::Value left, mlir::Value right);

  /// `gpu.thread_id`, `gpu.block_id` or the like, along axis 0, 1 or 2.
  template <typename Op> mlir::Value gpuQuery(size_t axis) {
    return Op::create(*this, static_cast<gpu::Dimension>(axis));
  }

  /// Makes an `scf.for`, goes on inside it and gives its variable.
  mlir::Value enterLoop(mlir::Value lower, mlir::Value upper, mlir::Value step);
  /// Makes an `scf.if` and goes on inside it.
  void enterIf(mlir::Value condition);
  /// Makes a `func.func` with no results and goes on inside it, before its `return`.
  func::FuncOp enterFunction(llvm::StringRef name, mlir::TypeRange arguments);
  /// Ends the body of a new launch, and goes on inside it.
  void enterLaunch(gpu::LaunchOp launch);

  /// Makes an `scf.for` that carries one value from `start`, and gives its last.
  mlir::Value
  accumulate(mlir::Value lower, mlir::Value upper, mlir::Value step, mlir::Value start,
             llvm::function_ref<mlir::Value(mlir::Value variable, mlir::Value carried)> next);
};

} // namespace irscope
