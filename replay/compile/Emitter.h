#pragma once

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Operation.h>

#include <optional>
#include <string_view>

namespace irscope::iree {

inline std::string_view nameOf(mlir::Operation *op) {
  return op->getName().getStringRef();
}

/// Whether `op`, or an operation within it, matches.
bool contains(mlir::Operation *op, llvm::function_ref<bool(mlir::Operation *)> matches);

/// The operations within `root` that have this name, inner ones first.
llvm::SmallVector<mlir::Operation *> findAll(mlir::Operation *root, std::string_view name);

/// Gives the uses of the results of `op` to `values`, and erases it.
void replace(mlir::Operation *op, mlir::ValueRange values);

std::optional<int64_t> constantOf(mlir::Value value);

/// Builds upstream operations by name, which spares the dialects' slow headers.
class Emitter : public mlir::OpBuilder {
public:
  /// Inserts before `op`, at its location.
  explicit Emitter(mlir::Operation *op) : OpBuilder(op), location_(op->getLoc()) {}

  /// Each entry of `blocks` gives the argument types of one region's only block.
  mlir::Operation *make(llvm::StringRef name, mlir::ValueRange operands = {},
                        mlir::TypeRange results = {},
                        llvm::ArrayRef<mlir::NamedAttribute> attributes = {},
                        llvm::ArrayRef<mlir::TypeRange> blocks = {});
  /// Makes an operation with one result, folded where possible.
  mlir::Value value(llvm::StringRef name, mlir::ValueRange operands, mlir::Type type,
                    llvm::ArrayRef<mlir::NamedAttribute> attributes = {});

  mlir::Value integer(int64_t number, mlir::Type type);
  mlir::Value index(int64_t number) { return integer(number, getIndexType()); }
  /// `name` is without the dialect: `addi`.
  mlir::Value arith(llvm::StringRef name, mlir::Value left, mlir::Value right);
  mlir::Value equal(mlir::Value left, mlir::Value right);
  /// Of signed numbers.
  mlir::Value less(mlir::Value left, mlir::Value right);
  /// `gpu.thread_id`, `gpu.block_id` or the like, along axis 0, 1 or 2.
  mlir::Value gpuQuery(llvm::StringRef name, size_t axis);

  /// Makes an `scf.for`, goes on inside it and gives its variable.
  mlir::Value enterLoop(mlir::Value lower, mlir::Value upper, mlir::Value step);
  /// Makes an `scf.if` and goes on inside it.
  void enterIf(mlir::Value condition);
  /// Makes a `func.func` with no results and goes on inside it, before its `return`.
  mlir::Operation *enterFunction(llvm::StringRef name, mlir::TypeRange arguments);
  /// Ends the first block of `op` with `terminator`, and goes on before that.
  void enter(mlir::Operation *op, llvm::StringRef terminator);

  mlir::NamedAttribute segments(llvm::ArrayRef<int32_t> sizes);
  mlir::Attribute parseAttribute(llvm::StringRef text);

private:
  mlir::Location location_;
};

} // namespace irscope::iree
