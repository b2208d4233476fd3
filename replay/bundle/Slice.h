#pragma once

#include "core/support/Result.h"

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace irscope {

/// A dynamic slice: the executions of instructions that something a run gave depends on.
struct Slice {
  static constexpr uint32_t none = ~uint32_t{0};

  /// An instruction of the PTX.
  struct Statement {
    enum class Kind : uint8_t { Compute, Copy, Load, Store, Branch, Call };
    Kind kind = Kind::Compute;
    /// `add.f32`, or the name of the function that it calls.
    std::string operation;
    /// Of the compiled module's text; 0 for none.
    uint32_t line = 0;
  };

  struct Thread {
    /// From 1; 0 for the host's thread.
    uint64_t launch = 0;
    std::array<uint32_t, 3> block{};
    std::array<uint32_t, 3> thread{};
  };

  struct Value {
    /// In place of an argument.
    static constexpr uint16_t sharedMemory = 0xffff;
    static constexpr uint16_t stack = 0xfffe;

    enum class Type : uint8_t { Bits, Signed, Unsigned, F16, Bf16, F32, F64, Address };
    /// For an Address, the offset in its allocation, which may be negative.
    uint64_t bits = 0;
    /// In bits.
    uint8_t width = 0;
    Type type = Type::Bits;
    /// For an Address, one more than the number of the argument that it points into; else 0.
    uint16_t argument = 0;
    uint32_t unused = 0;
  };

  struct Operand {
    enum class Role : uint8_t {
      Data,
      Address,
      Guard,   ///< The predicate of the step itself.
      Control, ///< The branch that led to the step.
      Exit,    ///< A branch that kept another instruction from giving one of the operands.
      Skip,    ///< A step that would have stored what this one reads, had its guard been different.
    };
    /// Where no step made the value.
    enum class Source : uint8_t { Step, Literal, Special, Memory, Unrecorded };
    Value value;
    uint32_t step = none;
    Role role = Role::Data;
    Source source = Source::Step;
    uint16_t unused = 0;
  };

  /// One execution by one thread, for one element of its result.
  struct Step {
    /// For a store what it stored, and for a branch whether it was taken.
    Value value;
    uint32_t statement = 0;
    uint32_t thread = 0;
    /// How often the thread had run the statement before; none where that is not known.
    uint32_t iteration = none;
    uint32_t firstOperand = 0;
    uint32_t operandCount = 0;
    /// Its guard was false.
    uint32_t isSkipped = 0;
  };

  std::vector<Statement> statements;
  std::vector<Thread> threads;
  /// In the order in which they ran, so each follows its operands.
  std::vector<Step> steps;
  std::vector<Operand> operands;
  /// What the criterion depends on. The slice also has a few steps of every other statement, to
  /// show what else the run did.
  std::vector<Operand> roots;
  /// It left out steps that the criterion depends on, to keep within its limits.
  bool isCut = false;

  std::span<const Operand> operandsOf(const Step &step) const {
    return std::span(operands).subspan(step.firstOperand, step.operandCount);
  }
  const Statement &statementOf(const Step &step) const { return statements[step.statement]; }
};

std::string encodeSlice(const Slice &slice);
/// Fails with BadInput on damaged bytes.
Result<Slice> decodeSlice(std::string_view bytes);

} // namespace irscope
