// The SIMD video instructions, on two halves or four bytes, which CUDA's `__vadd4` and its kin use.

#include "replay/run/emulator/instructions/Comparison.h"
#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

// In Modes::variant, above a comparison.
constexpr uint8_t accumulates = 16, firstIsSigned = 32, hasFourParts = 64;

using PartFunction = int (*)(int a, int b, const Modes &);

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
    total += part;
  }
  return (modes.variant & accumulates) != 0 ? total : parts;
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

void decodePacked(StatementDecoder &decoder) {
  std::vector<Type> named;
  for (const std::string_view modifier : decoder.modifiers())
    if (const auto type = ptx::typeNamed(modifier))
      named.push_back(*type);
  const std::string_view name = decoder.row().name;
  const bool compares = name.starts_with("vset");
  if (named.size() != (compares ? 2 : 3))
    StatementDecoder::refuse("a type is missing or surplus");
  decoder.modes().variant = (compares ? comparisonOf(decoder) : 0) |
                            (decoder.has("add") ? accumulates : 0) |
                            (ptx::isSigned(named.end()[-2]) ? firstIsSigned : 0) |
                            (name.ends_with('4') ? hasFourParts : 0);
  decodePlain(decoder);
}

template <PartFunction function>
constexpr InstructionRow row(std::string_view name, std::string_view options = "sat add Types") {
  return {
      name, options, types::u32 | types::s32, {decodePacked, 3, eachLaneScalar, onParts<function>}};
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
