// `tap d, a, number`, the pseudo-instruction of a Taps bundle.

#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/mutants/Mutator.h"

namespace irscope::emulator {
namespace {

void tap(Warp &warp, const Instruction &instruction, LaneMask mask) {
  eachLane<copyBits>(warp, instruction, mask);
  if (Mutator *mutator = warp.monitor().mutator;
      mutator != nullptr && mutator->reach(instruction.target))
    mutator->pass(warp, instruction, mask);
}

void decodeTap(StatementDecoder &decoder) {
  decoder.expectOperands(3);
  decoder.emit(tap, decoder.destination(0), {decoder.source(decoder.operand(1), Type::B64)})
      .target = decoder.operand(2).value;
}

} // namespace

std::span<const InstructionRow> tapInstructions() {
  static const InstructionRow rows[] = {{"tap", "", types::none, {decodeTap}}};
  return rows;
}

} // namespace irscope::emulator
