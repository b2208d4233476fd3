#include "replay/run/emulator/instructions/VectorAccess.h"

#include "replay/run/emulator/instructions/MemoryPort.h"
#include "replay/run/emulator/machine/AddressMap.h"

namespace irscope::emulator {
namespace {

/// `in[1]` holds the size.
template <bool onlyGlobal>
void checkVector(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const uint64_t bytes = *warp.lanes(instruction.in[1]);
  const Access access = instruction.opcode == Opcode::Ld ? Access::Read : Access::Write;
  const MemoryPort port(warp, instruction, access, bytes, bytes);
  const Space named = instruction.modes.space;
  forLanes(mask, [&](unsigned lane) {
    const uint64_t address = port.address(lane);
    const Space space = named == Space::Generic ? spaceOf(address) : named;
    if (onlyGlobal && space != Space::Global)
      Warp::fault(lane, fmt::format("this vector must lie in global memory, not in {} memory",
                                    ptx::nameOf(space)));
    if ((address & (bytes - 1)) != 0)
      warp.locate(lane, named, address, bytes, bytes, access);
  });
}

} // namespace

std::vector<ptx::Operand> accessedElements(StatementDecoder &decoder, size_t index) {
  Modes &modes = decoder.modes();
  if (modes.type != Type::B128)
    return vectorElements(decoder, index);
  std::vector<ptx::Operand> halves = decoder.elements(index, size_t{2} * modes.vectorWidth);
  modes.type = Type::B64;
  modes.vectorWidth = halves.size();
  return halves;
}

MemoryOperand emitVectorCheck(StatementDecoder &decoder, MemoryOperand address, unsigned bytes,
                              bool onlyGlobal) {
  Instruction &check = decoder.emit(onlyGlobal ? checkVector<true> : checkVector<false>,
                                    decoder.sink(), {address.base, decoder.constant(bytes)});
  check.offset = address.offset;
  check.modes.space = address.space;
  check.modes.narrowAddress = address.narrow;
  address.base = decoder.compute(eachLane<copyBits>, {address.base});
  return address;
}

std::mutex &wideAccessMutex() {
  static std::mutex mutex;
  return mutex;
}

} // namespace irscope::emulator
