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

/// Joins, splits or copies. One of the two has a single element.
void emitMove(StatementDecoder &decoder, std::span<const Slot> to, std::span<const Slot> from) {
  decoder.modes().vectorWidth = std::max(to.size(), from.size());
  Instruction &move = from.size() > 1 ? decoder.emit(joinParts, to[0], {})
                      : to.size() > 1 ? decoder.emit(splitIntoParts, to[0])
                                      : decoder.emit(eachLane<copyBits>, to[0]);
  std::ranges::copy(from, move.in.begin());
  std::ranges::copy(to, move.out.begin());
}

void decodeMove(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const std::vector<ptx::Operand> to = decoder.elements(0);
  const std::vector<ptx::Operand> from = decoder.elements(1);
  // A vector moves element by element, and 128 bits half by half.
  const size_t moves = std::min(to.size(), from.size());
  const size_t parts = std::max(to.size(), from.size());
  Type &type = decoder.modes().type;
  if (parts == 3 || parts > 4 || (type == Type::B128 ? moves != 2 : moves != 1 && moves != parts))
    StatementDecoder::refuse("the vectors' sizes do not fit");
  if (type == Type::B128)
    type = Type::B64;

  std::vector<Slot> in;
  for (const ptx::Operand &element : from) {
    in.push_back(decoder.source(element, from.size() > to.size() ? Type::None : type));
    // A vector may be moved onto itself in another order.
    if (moves > 1)
      in.back() = decoder.compute(eachLane<copyBits>, {in.back()});
  }
  std::vector<Slot> out;
  out.reserve(to.size());
  for (const ptx::Operand &element : to)
    out.push_back(decoder.destination(element));
  for (size_t index = 0; index < moves; ++index) {
    const auto share = [&](std::span<const Slot> all) {
      return all.subspan(index * all.size() / moves, all.size() / moves);
    };
    emitMove(decoder, share(out), share(in));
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
      {"mov", "Vector", values | pred | b128, {decodeMove}},
      {"cvta", "to Space", u64, {decodeConvertAddress}},
      {"isspacep", "Space", none, scalar(1, isInSpace)},
  };
  return rows;
}

} // namespace irscope::emulator
