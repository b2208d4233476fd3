#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/machine/AddressMap.h"

namespace irscope::emulator {
namespace {

// In both, Modes::vectorWidth is the number of parts.
uint64_t joinParts(const Inputs &in, const Modes &modes) {
  const unsigned bits = ptx::bitsOf(modes.type) / modes.vectorWidth;
  const uint64_t parts[] = {in.a, in.b, in.c, in.d};
  uint64_t whole = 0;
  for (unsigned index = 0; index < modes.vectorWidth; ++index)
    whole |= (parts[index] & lowBits(bits)) << index * bits;
  return whole;
}

void splitIntoParts(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const unsigned count = instruction.modes.vectorWidth;
  const unsigned bits = ptx::bitsOf(instruction.modes.type) / count;
  forLanes(mask, [&](unsigned lane) {
    const uint64_t whole = warp.lanes(instruction.in[0])[lane];
    for (unsigned index = 0; index < count; ++index)
      warp.lanes(instruction.out[index])[lane] = whole >> index * bits & lowBits(bits);
  });
}

void decodeMove(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const std::vector<ptx::Operand> to = decoder.elements(0);
  const std::vector<ptx::Operand> from = decoder.elements(1);
  const size_t parts = std::max(to.size(), from.size());
  if (parts == 3 || parts > 4 || (to.size() != from.size() && to.size() > 1 && from.size() > 1))
    StatementDecoder::refuse("the vectors' sizes do not fit");

  const Type type = decoder.modes().type;
  std::array<Slot, 4> in{};
  for (size_t index = 0; index < from.size(); ++index)
    in[index] = decoder.source(from[index], from.size() > to.size() ? Type::None : type);
  std::array<Slot, 4> out{};
  for (size_t index = 0; index < to.size(); ++index)
    out[index] = decoder.destination(to[index]);

  decoder.modes().vectorWidth = parts;
  if (from.size() > to.size()) {
    decoder.emit(joinParts, out[0], {in[0], in[1], in[2], in[3]});
  } else if (from.size() < to.size()) {
    decoder.emit(splitIntoParts, out[0], {in[0]}).out = out;
  } else {
    // A vector may be moved onto itself in another order.
    for (size_t index = 0; parts > 1 && index < parts; ++index)
      in[index] = decoder.compute(eachLane<copyBits>, {in[index]});
    for (size_t index = 0; index < parts; ++index)
      decoder.emit(eachLane<copyBits>, out[index], {in[index]}).opcode = Opcode::Move;
  }
}

void decodeConvertAddress(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const uint64_t base = windowBase(decoder.actualSpace());
  decoder.emit(eachLane<addBits>, decoder.destination(0),
               {decoder.source(1), decoder.constant(decoder.has("to") ? -base : base)});
}

uint64_t isInSpace(const Inputs &in, const Modes &modes) {
  // The window of a kernel's parameters lies within the global one.
  const Space space = spaceOf(in.a);
  return space == modes.space || (space == Space::Param && modes.space == Space::Global);
}

} // namespace

std::span<const InstructionRow> moveInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"mov", "Vector", values | pred, {decodeMove}},
      {"cvta", "to Space", u64, {decodeConvertAddress}},
      {"isspacep", "Space", none, scalar(1, isInSpace)},
  };
  return rows;
}

} // namespace irscope::emulator
