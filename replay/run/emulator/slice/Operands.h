#pragma once

#include "replay/run/emulator/instructions/InstructionTable.h"

namespace irscope::emulator {

/// Whether the decoder has fused a product into it. Its last two inputs are then the statement's.
inline bool isFusedSum(const Instruction &instruction) {
  return instruction.is(Opcode::Fma) && instruction.row != nullptr &&
         instruction.row->semantics.sources == 2;
}

/// Without the unused ones at the end. A literal zero looks like those, so the row tells.
inline std::span<const Slot> usedInputs(const Program &program, const Instruction &instruction) {
  std::span<const Slot> slots = program.inputsOf(instruction);
  size_t least = instruction.isMain && instruction.row ? instruction.row->semantics.sources : 0;
  if (instruction.effect != Effect::None)
    least = instruction.is(Opcode::St) ? 1 + instruction.modes.vectorWidth : 1;
  else if (instruction.is(Opcode::Mov))
    least = instruction.out[1] == zeroSlot ? instruction.modes.vectorWidth : 1;
  else if (instruction.is(Opcode::Setp))
    least = 2;
  else if (isFusedSum(instruction))
    least = slots.size();
  else if (instruction.is(Opcode::Selp))
    least = 3;
  while (slots.size() > least && slots.back() == zeroSlot)
    slots = slots.first(slots.size() - 1);
  return slots;
}

inline std::span<const Slot> usedOutputs(const Program &program, const Instruction &instruction) {
  std::span<const Slot> slots = program.outputsOf(instruction);
  while (!slots.empty() && (slots.back() == zeroSlot || slots.back() == program.sink))
    slots = slots.first(slots.size() - 1);
  return slots;
}

} // namespace irscope::emulator
