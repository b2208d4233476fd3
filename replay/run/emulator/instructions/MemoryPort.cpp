#include "replay/run/emulator/instructions/MemoryPort.h"

#include "replay/run/emulator/decode/FunctionDecoder.h"

namespace irscope::emulator {

void MemoryPort::followWrite(unsigned lane, uint64_t address, const Payload &payload) {
  Taint &taint = *warp_.taint();
  const bool undefined = payload.undefined != nullptr && anyBits({payload.undefined, bytes_});
  if (region_.space != Space::Local) {
    if (undefined)
      taint.reportOutput(lane, payload.source);
    return;
  }
  std::byte *bits = taint.stackBits(lane, address - region_.window.address, bytes_);
  if (undefined) {
    std::copy_n(payload.undefined, bytes_, bits);
    taint.stackSource(lane) = payload.source;
  } else {
    std::fill_n(bits, bytes_, std::byte{});
  }
}

Instruction &emitAccess(StatementDecoder &decoder, Handler handler, const MemoryOperand &address,
                        unsigned bytes) {
  if (bytes != 0 && (address.space == Space::Shared || address.space == Space::Generic)) {
    unsigned &smallest = decoder.function().builder().program().smallestSharedStore;
    smallest = std::min(smallest, bytes);
  }
  Instruction &instruction = decoder.emit(handler, decoder.sink(), {address.base});
  instruction.effect = bytes == 0 ? Effect::Load : Effect::Store;
  instruction.offset = address.offset;
  instruction.modes.space = address.space;
  instruction.modes.narrowAddress = address.narrow;
  return instruction;
}

void expectOperandsAndHint(const StatementDecoder &decoder, size_t count) {
  decoder.expectOperands(count + decoder.has("L2::cache_hint"));
}

std::vector<ptx::Operand> vectorElements(StatementDecoder &decoder, size_t index) {
  return decoder.elements(index, decoder.modes().vectorWidth);
}

} // namespace irscope::emulator
