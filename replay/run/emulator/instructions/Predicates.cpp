#include "replay/run/emulator/instructions/FloatFormat.h"
#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/instructions/Relations.h"

namespace irscope::emulator {
namespace {

constexpr std::pair<std::string_view, uint8_t> comparisons[] = {
    {"eq", equal},
    {"ne", less | greater},
    {"lt", less},
    {"le", less | equal},
    {"gt", greater},
    {"ge", greater | equal},
    {"lo", less},
    {"ls", less | equal},
    {"hi", greater},
    {"hs", greater | equal},
    {"equ", unordered | equal},
    {"neu", unordered | less | greater},
    {"ltu", unordered | less},
    {"leu", unordered | less | equal},
    {"gtu", unordered | greater},
    {"geu", unordered | greater | equal},
    {"num", less | equal | greater},
    {"nan", unordered},
};

/// Compares the elements that lie `shift` bits up.
template <unsigned shift> uint64_t compareAny(const Inputs &in, const Modes &modes) {
  const Type type = modes.sourceType;
  const uint8_t found = ptx::isFloat(type)
                            ? relation(unpackFloat(in.a >> shift, type, modes.flushSubnormals),
                                       unpackFloat(in.b >> shift, type, modes.flushSubnormals))
                            : relation(exact(in.a, type), exact(in.b, type));
  return (found & modes.variant) != 0;
}

template <typename T, uint8_t relations> uint64_t compare(T a, T b) {
  return ((relations & less) != 0 && a < b) || ((relations & equal) != 0 && a == b) ||
         ((relations & greater) != 0 && a > b);
}

template <typename T> Handler fastComparison(uint8_t relations) {
  constexpr Handler byRelations[] = {
      nullptr,
      eachLane<compare<T, 1>>,
      eachLane<compare<T, 2>>,
      eachLane<compare<T, 3>>,
      eachLane<compare<T, 4>>,
      eachLane<compare<T, 5>>,
      eachLane<compare<T, 6>>,
  };
  return relations < std::size(byRelations) ? byRelations[relations] : nullptr;
}

/// Null for the forms that compareAny serves.
Handler fastComparison(const Modes &modes) {
  switch (modes.sourceType) {
  case Type::S32:
    return fastComparison<int32_t>(modes.variant);
  case Type::U32:
  case Type::B32:
    return fastComparison<uint32_t>(modes.variant);
  case Type::S64:
    return fastComparison<int64_t>(modes.variant);
  case Type::U64:
  case Type::B64:
    return fastComparison<uint64_t>(modes.variant);
  case Type::F32:
    return modes.flushSubnormals ? nullptr : fastComparison<float>(modes.variant);
  default:
    return nullptr;
  }
}

/// Null where the statement does not combine its result with a further predicate.
Handler combinerOf(const StatementDecoder &decoder) {
  if (decoder.has("and"))
    return eachLane<andBits>;
  if (decoder.has("or"))
    return eachLane<orBits>;
  return decoder.has("xor") ? eachLane<xorBits> : nullptr;
}

void emitComparison(StatementDecoder &decoder, Slot out) {
  decoder.expectOperands(combinerOf(decoder) ? 4 : 3);
  decoder.modes().variant = comparisonOf(decoder);
  if (const Handler handler = fastComparison(decoder.modes()))
    decoder.emit(handler, out, {decoder.source(1), decoder.source(2)});
  else
    decoder.emit(compareAny<0>, out, {decoder.source(1), decoder.source(2)});
}

/// Two predicates: the comparison and its opposite, or for pairs that of each half.
std::array<Slot, 2> emitBothComparisons(StatementDecoder &decoder) {
  std::array<Slot, 2> results{decoder.temporary()};
  emitComparison(decoder, results[0]);
  results[1] = ptx::isPair(decoder.modes().sourceType)
                   ? decoder.compute(compareAny<16>, {decoder.source(1), decoder.source(2)})
                   : decoder.compute(eachLane<invertBits>, {results[0]});
  if (const Handler combiner = combinerOf(decoder)) {
    const Slot other = decoder.source(decoder.operand(3), Type::Pred);
    for (const Slot result : results)
      decoder.emit(combiner, result, {result, other});
  }
  return results;
}

void decodeSetPredicate(StatementDecoder &decoder) {
  const std::array<Slot, 2> out = decoder.destinationPair(0);
  if (out[1] == decoder.sink() && !combinerOf(decoder))
    return emitComparison(decoder, out[0]);
  const std::array<Slot, 2> results = emitBothComparisons(decoder);
  decoder.emit(eachLane<copyBits>, out[0], {results[0]});
  decoder.emit(eachLane<copyBits>, out[1], {results[1]});
}

/// True is 1.0 in a float type and all ones in an integer type.
uint64_t truthValues(const Inputs &in, const Modes &modes) {
  const uint64_t truth = ptx::isFloat(modes.type) ? packFloat(1, modes) : ~uint64_t{0};
  const uint64_t low = (in.a & 1) * truth;
  return ptx::isPair(modes.sourceType) ? (low & 0xffff) | (in.b & 1) * truth << 16 : low;
}

void decodeSet(StatementDecoder &decoder) {
  const std::array<Slot, 2> results = emitBothComparisons(decoder);
  decoder.emit(truthValues, decoder.destination(0), {results[0], results[1]});
}

uint64_t select(uint64_t a, uint64_t b, uint64_t predicate) {
  return b ^ ((a ^ b) & -(predicate & 1));
}

void decodeSelectBySign(StatementDecoder &decoder) {
  decoder.expectOperands(4);
  decoder.modes().variant = greater | equal;
  const Slot notNegative = decoder.compute(compareAny<0>, {decoder.source(3), zeroSlot});
  const Type type = decoder.modes().type;
  decoder.emit(eachLane<select>, decoder.destination(0),
               {decoder.source(decoder.operand(1), type), decoder.source(decoder.operand(2), type),
                notNegative});
}

} // namespace

uint8_t comparisonOf(const StatementDecoder &decoder) {
  for (const auto &[name, relations] : comparisons)
    if (decoder.has(name))
      return relations;
  StatementDecoder::refuse("the comparison is missing");
}

std::span<const InstructionRow> compareInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"setp", "Comparison and or xor ftz", values | halves, {decodeSetPredicate}},
      {"set", "Comparison and or xor ftz Types", integers | halves | f32, {decodeSet}},
      {"selp", "", values, fast<select>},
      {"slct", "ftz Types", values, {decodeSelectBySign}},
  };
  return rows;
}

} // namespace irscope::emulator
