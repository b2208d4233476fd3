#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/machine/AddressMap.h"

namespace irscope::emulator {
namespace {

template <typename Part> uint64_t joinTwo(Part a, Part b) {
  return a | uint64_t{b} << 8 * sizeof(Part);
}

template <typename Part> uint64_t joinFour(Part a, Part b, Part c, Part d) {
  return joinTwo(a, b) | joinTwo(c, d) << 16 * sizeof(Part);
}

Handler joinerOf(unsigned count, unsigned partBits) {
  if (count == 2 && partBits >= 8)
    return partBits == 32   ? eachLane<joinTwo<uint32_t>>
           : partBits == 16 ? eachLane<joinTwo<uint16_t>>
                            : eachLane<joinTwo<uint8_t>>;
  if (partBits < 8)
    StatementDecoder::refuse("the parts of a vector must have 8 bits at least");
  return partBits == 16 ? eachLane<joinFour<uint16_t>> : eachLane<joinFour<uint8_t>>;
}

/// Modes::vectorWidth is the number of parts.
void splitIntoParts(Warp &warp, const Instruction &instruction, LaneMask mask) {
  withWideVectors([&]() INLINED {
    const unsigned count = instruction.modes.vectorWidth;
    const unsigned bits = ptx::bitsOf(instruction.modes.type) / count;
    std::array<uint64_t, warpSize> wholes;
    const uint64_t *const in = warp.lanes(instruction.in[0]);
    setLanes(wholes.data(), mask, [&](unsigned lane) INLINED { return in[lane]; });
    for (unsigned index = 0; index < count; ++index)
      setLanes(warp.lanes(instruction.out[index]), mask,
               [&](unsigned lane) INLINED { return wholes[lane] >> index * bits & lowBits(bits); });
  });
}

/// Joins, splits or copies. One of the two has a single element.
void emitMove(StatementDecoder &decoder, std::span<const Slot> to, std::span<const Slot> from) {
  decoder.modes().vectorWidth = std::max(to.size(), from.size());
  Instruction &move = decoder.emit(
      from.size() > 1 ? joinerOf(from.size(), ptx::bitsOf(decoder.modes().type) / from.size())
      : to.size() > 1 ? splitIntoParts
                      : eachLane<copyBits>,
      to[0]);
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
