// The scalar video instructions. Each is a few steps on exact values in 64-bit registers.

#include "replay/run/emulator/instructions/Video.h"

#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/instructions/Relations.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

int64_t extractPart(uint64_t word, uint64_t position, uint64_t bits, uint64_t isSigned) {
  return extend(word >> position, bits, isSigned != 0);
}
/// On a GPU `.h1` takes the result's high half, where the PTX ISA names the low one.
uint64_t mergePart(uint64_t word, uint64_t position, uint64_t bits, uint64_t result) {
  const uint64_t mask = lowBits(bits) << position;
  return (word & ~mask) | ((bits == 16 ? result : result << position) & mask);
}
int64_t clampTo(int64_t value, uint64_t bits, uint64_t isSigned) {
  const int64_t highest = lowBits(bits - isSigned);
  return std::clamp<int64_t>(value, isSigned != 0 ? -highest - 1 : 0, highest);
}

uint64_t difference(uint64_t a, uint64_t b) {
  return a - b;
}
uint64_t distance(int64_t a, int64_t b) {
  return a < b ? difference(b, a) : difference(a, b);
}
int64_t least(int64_t a, int64_t b) {
  return std::min(a, b);
}
int64_t greatest(int64_t a, int64_t b) {
  return std::max(a, b);
}
template <bool clamps> unsigned shiftCount(uint64_t count) {
  return clamps ? std::min<uint64_t>(count, 32) : count % 32;
}
/// The intermediate result has 34 bits.
template <bool clamps> uint64_t shiftLeft(uint64_t a, uint64_t count) {
  return extend(a << shiftCount<clamps>(count), 34, true);
}
template <bool clamps> int64_t shiftRight(int64_t a, uint64_t count) {
  return a >> shiftCount<clamps>(count);
}
uint64_t holds(int64_t a, int64_t b, uint64_t comparison) {
  return (relation(a, b) & comparison) != 0;
}

unsigned positionOf(const VideoOperand &operand) {
  const unsigned position = operand.digits.empty() ? 0 : (operand.digits[0] - '0') * operand.bits;
  if (operand.digits.size() > 1 || position >= 32)
    StatementDecoder::refuse("a selector must name one byte or one half");
  return position;
}

Slot selected(StatementDecoder &decoder, const VideoOperand &operand, bool isSigned) {
  return decoder.compute(eachLane<extractPart>,
                         {decoder.source(operand.whole, Type::B32),
                          decoder.constant(positionOf(operand)), decoder.constant(operand.bits),
                          decoder.constant(isSigned)});
}

void decodeScalar(StatementDecoder &decoder) {
  const VideoTypes types = videoTypes(decoder);
  const VideoOperand result = videoOperand(decoder, 0);
  const Handler second = decoder.has("add")   ? eachLane<addBits>
                         : decoder.has("min") ? eachLane<least>
                         : decoder.has("max") ? eachLane<greatest>
                                              : nullptr;
  const bool merges = !result.digits.empty();
  if (merges && second != nullptr)
    StatementDecoder::refuse("a merge and a secondary operation exclude each other");
  decoder.expectOperands(merges || second != nullptr ? 4 : 3);

  const Slot bits = decoder.constant(result.bits);
  Slot value =
      decoder.compute(decoder.row().semantics.handler,
                      {selected(decoder, videoOperand(decoder, 1), types.aIsSigned),
                       selected(decoder, videoOperand(decoder, 2), types.bIsSigned),
                       decoder.constant(decoder.opcode() == "vset" ? comparisonOf(decoder) : 0)});
  if (decoder.modes().saturate)
    value =
        decoder.compute(eachLane<clampTo>, {value, bits, decoder.constant(types.resultIsSigned)});
  if (second != nullptr)
    value = decoder.compute(second,
                            {value, selected(decoder, {decoder.operand(3)}, types.resultIsSigned)});
  if (merges)
    value = decoder.compute(eachLane<mergePart>,
                            {decoder.source(3), decoder.constant(positionOf(result)), bits, value});
  decoder.emit(eachLane<copyBits>, decoder.destination(result.whole), {value});
}

// In Modes::variant.
constexpr uint8_t negatesProduct = 1, negatesAddend = 2, addsOne = 4;

/// `vmad`. The input d is the final shift, and the type is that of the final result.
uint64_t multiplyAdd(const Inputs &in, const Modes &modes) {
  const Exact product = exact(in.a, Type::S64) * exact(in.b, Type::S64);
  const Exact addend = exact(in.c, modes.type);
  const Exact sum = ((modes.variant & negatesProduct) != 0 ? -product : product) +
                    ((modes.variant & negatesAddend) != 0 ? -addend : addend) +
                    ((modes.variant & addsOne) != 0);
  return modes.saturate ? saturated(sum >> in.d, modes.type) : static_cast<uint64_t>(sum >> in.d);
}

void decodeMultiplyAdd(StatementDecoder &decoder) {
  decoder.expectOperands(4);
  const VideoTypes types = videoTypes(decoder);
  VideoOperand a = videoOperand(decoder, 1);
  VideoOperand b = videoOperand(decoder, 2);
  ptx::Operand c = decoder.operand(3);
  const uint8_t negations =
      (std::exchange(a.whole.minus, false) != std::exchange(b.whole.minus, false) ? negatesProduct
                                                                                  : 0) |
      (std::exchange(c.minus, false) ? negatesAddend : 0);
  Modes &modes = decoder.modes();
  modes.variant = negations | (decoder.has("po") ? addsOne : 0);
  if (std::popcount(modes.variant) > 1)
    StatementDecoder::refuse("`.po`, a negated product and a negated addend exclude each other");
  modes.type = types.aIsSigned || types.bIsSigned || negations != 0 ? Type::S32 : Type::U32;
  const unsigned shift = decoder.has("shr7") ? 7 : decoder.has("shr15") ? 15 : 0;
  decoder.emit(multiplyAdd, decoder.destination(0),
               {selected(decoder, a, types.aIsSigned), selected(decoder, b, types.bIsSigned),
                decoder.source(c, Type::B32), decoder.constant(shift)});
}

template <auto function>
constexpr InstructionRow row(std::string_view name,
                             std::string_view options = "sat add min max Types") {
  return {name,
          options,
          types::u32 | types::s32,
          {.decode = decodeScalar, .handler = eachLane<function>}};
}

} // namespace

VideoTypes videoTypes(const StatementDecoder &decoder) {
  std::vector<bool> signs;
  if (decoder.opcode().starts_with("vset"))
    signs.push_back(false);
  for (const std::string_view modifier : decoder.modifiers())
    if (const auto type = ptx::typeNamed(modifier))
      signs.push_back(ptx::isSigned(*type));
  if (signs.size() != 3)
    StatementDecoder::refuse("a type is missing or surplus");
  return {signs[0], signs[1], signs[2]};
}

VideoOperand videoOperand(const StatementDecoder &decoder, size_t index) {
  VideoOperand operand{decoder.operand(index)};
  const std::string_view selector = operand.whole.component;
  if (selector.size() < 2 || (selector[0] != 'b' && selector[0] != 'h'))
    return operand;
  operand.whole.component = {};
  operand.bits = selector[0] == 'b' ? 8 : 16;
  operand.digits = selector.substr(1);
  return operand;
}

std::span<const InstructionRow> videoInstructions() {
  static constexpr InstructionRow rows[] = {
      row<addBits>("vadd"),
      row<difference>("vsub"),
      row<distance>("vabsdiff"),
      row<least>("vmin"),
      row<greatest>("vmax"),
      row<shiftLeft<true>>("vshl.clamp"),
      row<shiftLeft<false>>("vshl.wrap"),
      row<shiftRight<true>>("vshr.clamp"),
      row<shiftRight<false>>("vshr.wrap"),
      row<holds>("vset", "Comparison add min max Types"),
      {"vmad", "sat po shr7 shr15 Types", types::u32 | types::s32, {decodeMultiplyAdd}},
  };
  return rows;
}

} // namespace irscope::emulator
