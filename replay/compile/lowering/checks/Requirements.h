#pragma once

#include "replay/bundle/Bundle.h"
#include "replay/compile/Emitter.h"

namespace irscope {

/// Builds, before an operation, the run-time checks without which it has undefined behaviour. Each
/// is an operation of irscope's own, which every lowering leaves alone, in host code and kernels.
class Requirements : public Emitter {
public:
  using Value = mlir::Value;
  using Values = llvm::SmallVector<Value>;

  /// `subject` stands for the operation in messages.
  Requirements(mlir::Operation *op, std::string subject,
               Instrumentation instrumentation = Instrumentation::Source);

  /// A Target gets only the checks that no sound pass can break. It may move an operation without
  /// effects to where its result is never used, for one.
  bool isSource() const { return instrumentation_ == Instrumentation::Source; }

  /// The run faults unless `condition` holds. `complaint` follows the subject in the message.
  void require(Value condition, std::string_view complaint);

  Values valuesOf(llvm::ArrayRef<mlir::OpFoldResult> sizes);
  /// Of a tensor or a memref. Only sizesOf() needs it to be ranked.
  Value sizeOf(Value shaped, int64_t dimension);
  Values sizesOf(Value shaped);

  Value truth() { return integer(1, getI1Type()); }
  Value both(Value left, Value right) { return fold<arith::AndIOp>(left, right); }
  Value either(Value left, Value right) { return fold<arith::OrIOp>(left, right); }
  Value implies(Value premise, Value conclusion);
  Value compare(arith::CmpIPredicate predicate, Value left, Value right);
  /// Whether `0 <= index < end`, for an `end` that is not negative.
  Value isBelow(Value index, Value end);
  /// Whether `-2^bits <= value < 2^bits`.
  Value isSmall(Value value, int bits);
  Value allEqual(mlir::ValueRange left, mlir::ValueRange right);
  /// Of signed numbers.
  Value allAtLeast(mlir::ValueRange values, int64_t least);
  Value sum(Value left, Value right) { return fold<arith::AddIOp>(left, right); }
  Value difference(Value left, Value right) { return fold<arith::SubIOp>(left, right); }
  Value product(Value left, Value right) { return fold<arith::MulIOp>(left, right); }
  /// Requires that the factors are not negative and that their product does not overflow.
  Value checkedProduct(mlir::ValueRange factors);
  /// Requires positive divisors. `operands` are the dimensions, and from `dimensions` on the
  /// symbols.
  Value evaluate(mlir::AffineExpr expression, mlir::ValueRange operands, unsigned dimensions);

private:
  std::string subject_;
  Instrumentation instrumentation_;
};

/// Turns the checks within a module, which is otherwise in the LLVM dialect, into the calls of
/// RequirementCalls.h.
void lowerRequirements(mlir::Operation *module);

} // namespace irscope
