// The SIMD video instructions, on two halves or four bytes, which CUDA's `__vadd4` and its kin use.

#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/instructions/Relations.h"
#include "replay/run/emulator/instructions/Video.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

// In Modes::variant, above a comparison.
constexpr uint8_t accumulates = 16, firstIsSigned = 32, hasFourParts = 64;

using PartFunction = int (*)(int a, int b, const Modes &);

/// The input d has the bits of the parts that count.
template <PartFunction function> uint64_t onParts(const Inputs &in, const Modes &modes) {
  const unsigned bits = (modes.variant & hasFourParts) != 0 ? 8 : 16;
  const int lowest = ptx::isSigned(modes.type) ? -(1 << (bits - 1)) : 0;
  uint64_t parts = 0;
  uint64_t total = in.c;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    int part = function(extend(in.a >> shift, bits, (modes.variant & firstIsSigned) != 0),
                        extend(in.b >> shift, bits, ptx::isSigned(modes.sourceType)), modes);
    if (modes.saturate)
      part = std::clamp(part, lowest, lowest + (1 << bits) - 1);
    parts |= (part & lowBits(bits)) << shift;
    total += (in.d >> shift & 1) != 0 ? part : 0;
  }
  return (modes.variant & accumulates) != 0 ? total : (parts & in.d) | (in.c & ~in.d);
}

int sum(int a, int b, const Modes & /*modes*/) {
  return a + b;
}
int difference(int a, int b, const Modes & /*modes*/) {
  return a - b;
}
int average(int a, int b, const Modes & /*modes*/) {
  return (a + b + (a + b >= 0)) >> 1;
}
int distance(int a, int b, const Modes & /*modes*/) {
  return std::abs(a - b);
}
int least(int a, int b, const Modes & /*modes*/) {
  return std::min(a, b);
}
int greatest(int a, int b, const Modes & /*modes*/) {
  return std::max(a, b);
}
int holds(int a, int b, const Modes &modes) {
  return (relation(a, b) & modes.variant) != 0;
}

/// Parts of b and a together. Each byte of `positions` is the first bit of one, from the lowest.
uint64_t gatherParts(uint32_t a, uint32_t b, uint64_t positions, uint64_t bits) {
  uint64_t parts = 0;
  for (unsigned shift = 0; shift < 32; shift += bits, positions >>= 8)
    parts |= ((uint64_t{b} << 32 | a) >> (positions & 0xff) & lowBits(bits)) << shift;
  return parts;
}

/// The first bit of each part that a selector names, which must lie below `end`.
std::vector<unsigned> positionsOf(const VideoOperand &operand, unsigned bits, unsigned end) {
  std::vector<unsigned> positions;
  for (const char digit : operand.digits) {
    positions.push_back((digit - '0') * bits);
    if (operand.bits != bits || positions.back() >= end)
      StatementDecoder::refuse("a selector names a part that does not exist");
  }
  return positions;
}

void decodePacked(StatementDecoder &decoder) {
  decoder.expectOperands(4);
  const std::string_view name = decoder.opcode();
  const unsigned bits = name.ends_with('4') ? 8 : 16;
  decoder.modes().variant = (name.starts_with("vset") ? comparisonOf(decoder) : 0) |
                            (decoder.has("add") ? accumulates : 0) |
                            (videoTypes(decoder).aIsSigned ? firstIsSigned : 0) |
                            (bits == 8 ? hasFourParts : 0);

  const VideoOperand sources[] = {videoOperand(decoder, 1), videoOperand(decoder, 2)};
  const Slot whole[] = {decoder.source(sources[0].whole, Type::B32),
                        decoder.source(sources[1].whole, Type::B32)};
  const auto selected = [&](size_t index) {
    if (sources[index].digits.empty())
      return whole[index];
    if (sources[index].digits.size() != 32 / bits)
      StatementDecoder::refuse("a selector must name a source for each part");
    uint64_t positions = 0;
    for (const unsigned position : positionsOf(sources[index], bits, 64))
      positions = positions << 8 | position;
    return decoder.compute(eachLane<gatherParts>, {whole[0], whole[1], decoder.constant(positions),
                                                   decoder.constant(bits)});
  };

  const VideoOperand result = videoOperand(decoder, 0);
  uint64_t mask = result.digits.empty() ? lowBits(32) : 0;
  for (const unsigned position : positionsOf(result, bits, 32))
    mask |= lowBits(bits) << position;
  decoder.emit(decoder.row().semantics.scalar, decoder.destination(result.whole),
               {selected(0), selected(1), decoder.source(3), decoder.constant(mask)});
}

template <PartFunction function>
constexpr InstructionRow row(std::string_view name, std::string_view options = "sat add Types") {
  return {name,
          options,
          types::u32 | types::s32,
          {.decode = decodePacked, .scalar = onParts<function>}};
}

} // namespace

std::span<const InstructionRow> packedInstructions() {
  static constexpr InstructionRow rows[] = {
      row<sum>("vadd2"),
      row<sum>("vadd4"),
      row<difference>("vsub2"),
      row<difference>("vsub4"),
      row<average>("vavrg2"),
      row<average>("vavrg4"),
      row<distance>("vabsdiff2"),
      row<distance>("vabsdiff4"),
      row<least>("vmin2"),
      row<least>("vmin4"),
      row<greatest>("vmax2"),
      row<greatest>("vmax4"),
      row<holds>("vset2", "Comparison add Types"),
      row<holds>("vset4", "Comparison add Types"),
  };
  return rows;
}

} // namespace irscope::emulator
