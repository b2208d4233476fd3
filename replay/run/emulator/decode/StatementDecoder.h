#pragma once

#include "replay/run/emulator/machine/Program.h"
#include "replay/run/ptx/Syntax.h"

#include <initializer_list>

namespace irscope::emulator {

class FunctionDecoder;
struct Address;
struct InstructionRow;

/// Whether an operand is `_`.
inline bool isSink(const ptx::Operand &operand) {
  return operand.kind == ptx::Operand::Kind::Name && operand.name == "_";
}

/// The address operand of a memory instruction.
struct MemoryOperand {
  Space space = Space::Generic;
  Slot base = zeroSlot;
  uint64_t offset = 0;
  bool narrow = false;
};

/// Turns one statement into instructions. The rows of the instruction tables work through it.
/// Everything here throws Refusal on a statement that is malformed.
class StatementDecoder {
public:
  StatementDecoder(FunctionDecoder &function, const ptx::Statement &statement, uint32_t origin);

  void decode();

  FunctionDecoder &function() { return function_; }
  /// The row that matched.
  const InstructionRow &row() const { return *row_; }
  /// What emit() gives each instruction, as read from the modifiers.
  Modes &modes() { return modes_; }
  bool has(std::string_view modifier) const;
  std::string_view opcode() const { return statement_.opcode; }
  const std::vector<std::string_view> &modifiers() const { return statement_.modifiers; }

  size_t operandCount() const { return statement_.operands.size(); }
  void expectOperands(size_t count) const;
  const ptx::Operand &operand(size_t index) const;

  Slot source(size_t index) { return source(operand(index), modes_.sourceType); }
  /// `type` says how to read a literal.
  Slot source(const ptx::Operand &operand, Type type);
  Slot destination(size_t index) { return destination(operand(index)); }
  Slot destination(const ptx::Operand &operand);
  /// Both of `d|p`. Without a second, its result is thrown away.
  std::array<Slot, 2> destinationPair(size_t index);
  /// The elements of `{a, b}` or of a vector register, with each 128-bit register as its two
  /// halves. Any other operand is its own one element.
  std::vector<ptx::Operand> elements(const ptx::Operand &whole);
  std::vector<ptx::Operand> elements(size_t index) { return elements(operand(index)); }
  /// The same, where there must be `count`.
  std::vector<ptx::Operand> elements(size_t index, size_t count);
  /// Of the register that an operand names, or None.
  Type declaredType(size_t index);
  bool isPredicate(size_t index) { return declaredType(index) == Type::Pred; }
  MemoryOperand memory(size_t index);
  /// The space that the statement names, as the emulator lays memory out.
  Space actualSpace() const;

  Slot constant(uint64_t value);
  Slot temporary();
  Slot sink();

  /// The reference lasts until the next call that reads an operand or emits.
  Instruction &emit(Handler handler, Slot out, std::initializer_list<Slot> in = {});
  Instruction &emit(Scalar scalar, Slot out, std::initializer_list<Slot> in);
  Instruction &emit(Control control, std::initializer_list<Slot> in = {});
  /// Emits into a temporary, and gives that.
  template <typename Semantics> Slot compute(Semantics semantics, std::initializer_list<Slot> in) {
    return emit(semantics, temporary(), in).out[0];
  }

  [[noreturn]] static void refuse(std::string reason);

private:
  void readModifiers();
  void labelSteps(size_t firstInstruction, Opcode opcode);
  void applyGuard(size_t firstInstruction);
  std::optional<Slot> registerNamed(const ptx::Operand &operand);
  std::optional<Address> addressNamed(std::string_view name);
  Slot valueNamed(const ptx::Operand &operand);

  FunctionDecoder &function_;
  const ptx::Statement &statement_;
  uint32_t origin_;
  const InstructionRow *row_ = nullptr;
  Modes modes_;
  size_t temporariesUsed_ = 0;
};

} // namespace irscope::emulator
