#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"
#include "replay/compile/Emitter.h"

namespace irscope::iree {

using mlir::Value;
using Values = llvm::SmallVector<Value>;
using Numbers = llvm::SmallVector<int64_t>;

/// What takes the place of an operation's results.
using Lowered = Result<Values>;

/// One of IREE's operations, with its operands by the names of its Definition, and a builder that
/// inserts before it.
class IreeOp : public Emitter {
public:
  /// Fails unless the operands fit a definition, in number and in kind. `caveats` must outlive it.
  static Result<IreeOp> read(mlir::Operation *op, Caveats &caveats);

  /// Gives what `lower` makes of `op`, which stays. The values have the types of its results. There
  /// is a caveat for each attribute that `lower` did not ask for, unless it is a known hint.
  static Lowered lower(mlir::Operation *op, Caveats &caveats,
                       llvm::function_ref<Lowered(IreeOp &)> lower);

  mlir::Operation *operation() const { return op_; }
  Caveats &caveats() const { return *caveats_; }

  /// Null where the group is empty.
  Value operator[](llvm::StringRef group) const;
  Values all(llvm::StringRef group) const { return groups_.lookup(group); }

  /// Null where it is missing, or of another kind.
  template <typename Kind = mlir::Attribute> Kind attribute(llvm::StringRef name) {
    return llvm::dyn_cast_if_present<Kind>(findAttribute(name));
  }
  std::optional<int64_t> number(llvm::StringRef name);
  /// Empty where it is missing.
  Numbers numbers(llvm::StringRef name) { return numbersIn(findAttribute(name)); }
  static Numbers numbersIn(mlir::Attribute list);
  /// The list `static_name`, with the values of the group `name` in its gaps.
  Result<llvm::SmallVector<mlir::OpFoldResult>> mixed(llvm::StringRef name);

  template <typename Kind = mlir::Type> Result<Kind> resultType(unsigned number = 0) const {
    if (number < op_->getNumResults())
      if (const auto type = dyn_cast<Kind>(op_->getResult(number).getType()))
        return type;
    return unknownForm();
  }

  /// Runs a copy of the first region here, and gives the operands of its terminator.
  Lowered runRegion(mlir::ValueRange arguments);

  static tl::unexpected<Error> unknownForm();

private:
  IreeOp(mlir::Operation *op, Caveats &caveats) : Emitter(op), op_(op), caveats_(&caveats) {}
  mlir::Attribute findAttribute(llvm::StringRef name);
  void noteUnreadAttributes();

  mlir::Operation *op_;
  Caveats *caveats_;
  llvm::DenseMap<llvm::StringRef, Values> groups_;
  llvm::SmallVector<mlir::StringAttr> readAttributes_;
};

} // namespace irscope::iree
