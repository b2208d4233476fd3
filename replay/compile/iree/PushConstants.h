#pragma once

#include "replay/bundle/Signature.h"
#include "replay/compile/MlirOperations.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>

namespace irscope::iree {

/// The push constant that `value` is, or whose low half it is.
std::optional<size_t> constantBehind(mlir::Value value);

/// Gives the parameter of each push constant what `util.assume.int` promises of it.
void readAssumptions(func::FuncOp function, std::span<Parameter> constants);

/// Values for some of a dispatch's push constants, and what its code computes from them.
class PushConstants {
public:
  std::optional<int32_t> get(size_t ordinal) const;
  void set(size_t ordinal, int32_t value) { values_[ordinal] = value; }

  /// None where `value` depends on more than constants and the push constants that are set.
  std::optional<int64_t> evaluate(mlir::Value value);

  /// Sets the push constants behind `value` that are still free, so that it comes as near to
  /// `wanted` as the assumptions on it allow.
  void choose(mlir::Value value, uint64_t wanted);

  /// Sets the push constants to which the first row of a `util.assume.int` gives one value.
  void adoptPinned(func::FuncOp function);
  /// Sets those of which it gives only a range.
  void adoptRanges(func::FuncOp function);

  /// For a size that the IR leaves open: quick to run, yet more than a warp.
  static constexpr uint64_t defaultSize = 64;

private:
  mlir::Attribute fold(mlir::Value value);
  mlir::Attribute foldResult(mlir::OpResult result);

  std::map<size_t, int32_t> values_;
  llvm::DenseSet<mlir::Value> chosen_;
  llvm::DenseMap<mlir::Value, mlir::Attribute> folded_;
};

} // namespace irscope::iree
