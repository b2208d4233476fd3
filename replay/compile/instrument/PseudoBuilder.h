#pragma once

#include <llvm/IR/IRBuilder.h>

namespace irscope {

/// Builds code that holds the emulator's pseudo-instructions. It folds what the -O0 back end would
/// spend time on, and remembers what it has added.
class PseudoBuilder
    : public llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> {
public:
  using Value = llvm::Value;

  explicit PseudoBuilder(llvm::LLVMContext &context);

  static bool isZero(const Value *value);
  static bool isOnes(const Value *value);

  Value *bitOr(Value *a, Value *b);
  Value *bitAnd(Value *a, Value *b);
  Value *choose(Value *condition, Value *a, Value *b);
  /// One element of a vector, or a scalar itself. A constant that is undefined gives zero.
  Value *element(Value *value, unsigned index);

  /// `mnemonic results, operands;`, on pointers and on integers of up to 64 bits. With `atAddress`
  /// the first operand stands in brackets.
  llvm::SmallVector<Value *, 2> pseudo(const llvm::Twine &mnemonic,
                                       llvm::ArrayRef<llvm::Type *> results,
                                       llvm::ArrayRef<Value *> operands, bool atAddress = false);
  /// Lets sweep() erase the last call that was built, if nothing uses its results.
  void allowErasingCall() { erasableCalls_.insert(lastCall_); }
  /// Erases what no remaining call needs, of all that this has added.
  void sweep();

private:
  std::vector<llvm::Instruction *> added_;
  llvm::Instruction *lastCall_ = nullptr;
  llvm::DenseSet<llvm::Instruction *> erasableCalls_;
};

} // namespace irscope
