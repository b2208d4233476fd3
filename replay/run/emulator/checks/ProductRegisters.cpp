#include "replay/run/emulator/checks/ProductRegisters.h"

#include "replay/run/emulator/machine/Warp.h"

namespace irscope::emulator {

void ProductRegisters::start(const Instruction &product, uint32_t committedGroups) {
  latest_ = committedGroups + 1;
  for (const Slot slot : program_.outputsOf(product))
    writers_[slot / warpSize] = {latest_, product.origin};
}

void ProductRegisters::follow(const Instruction &instruction, unsigned lane) {
  const Opcode opcode = instruction.opcode;
  // A product may add to what another is still computing.
  const bool isProduct = opcode == Opcode::Wgmma && instruction.matrices != 0;
  const std::span<const Slot> inputs = isProduct
                                           ? program_.matrices[instruction.matrices - 1].a.registers
                                           : program_.inputsOf(instruction);
  Writer unfinished;
  for (const Slot slot : inputs)
    if (const Writer writer = writers_[slot / warpSize];
        writer.group > std::max(finished_, unfinished.group))
      unfinished = writer;
  if (unfinished.group != 0 && opcode != Opcode::Mov && opcode != Opcode::Selp &&
      opcode != Opcode::Prmt)
    Warp::fault(lane, fmt::format("read before its wait: no `wgmma.wait_group` has waited for {}, "
                                  "whose accumulator is read",
                                  describe(program_.origins[unfinished.origin])));
  for (const Slot slot : program_.outputsOf(instruction))
    if (slot != zeroSlot)
      writers_[slot / warpSize] = unfinished;
}

} // namespace irscope::emulator
