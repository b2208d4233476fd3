#include "tests/replay/run/support/cases/ScalarTable.h"

#include <cmath>

namespace irscope::test {
namespace {

using enum OperandKind::Class;

struct FloatLayout {
  unsigned exponentBits, fractionBits;

  uint64_t sign() const { return uint64_t{1} << (exponentBits + fractionBits); }
  uint64_t exponent(uint64_t biased) const { return biased << fractionBits; }
  uint64_t infinity() const { return sign() - exponent(1); }
};

FloatLayout layoutOf(OperandKind operand) {
  if (operand.kind == BFloat || operand.kind == BFloatPair)
    return {8, 7};
  if (operand.bits == 16 || operand.kind == FloatPair)
    return {5, 10};
  return operand.bits == 32 ? FloatLayout{8, 23} : FloatLayout{11, 52};
}

/// `edge` picks one of 16, or past those asks for a scattered value.
uint64_t floatSample(FloatLayout layout, unsigned edge, uint64_t scattered) {
  const uint64_t bias = (1 << (layout.exponentBits - 1)) - 1;
  const uint64_t one = layout.exponent(bias);
  const uint64_t half = layout.exponent(1) / 2;
  const uint64_t sign = layout.sign();
  // clang-format off
  const uint64_t edges[] = {
      0, sign, one, sign | one, one + 1, one - 1,
      one + half, sign | (layout.exponent(bias + 1) + half / 2), // 1.5 and -2.5
      layout.exponent(bias - layout.fractionBits - 1),           // Half of the last place of 1.
      1, sign | (half + 3), layout.exponent(1), layout.infinity() - 1,
      layout.infinity(), sign | layout.infinity(), layout.infinity() + half};
  // clang-format on
  if (edge < std::size(edges))
    return edges[edge];
  const uint64_t spread = scattered % 4 == 0 ? std::min<uint64_t>(bias, 70) : 6;
  return (scattered & sign) | layout.exponent(bias - spread + noise(scattered) % (2 * spread)) |
         noise(scattered, 1) % layout.exponent(1);
}

uint64_t integerSample(unsigned bits, unsigned edge, uint64_t scattered) {
  const uint64_t top = uint64_t{1} << (bits - 1);
  const uint64_t all = top - 1 + top;
  const uint64_t edges[] = {0,         1,       2,       7,        0x80,    0xff,
                            all,       all - 1, all - 6, top - 1,  top + 1, top / 2,
                            top / 128, top,     all / 3, all / 255};
  return (edge < std::size(edges) ? edges[edge] : scattered >> noise(scattered) % 2 * 37) & all;
}

uint64_t sampleOf(OperandKind operand, unsigned position, unsigned thread) {
  const uint64_t scattered = noise(thread, position);
  const unsigned edge = thread >= 256   ? 16
                        : position == 0 ? thread % 16
                        : position == 1 ? thread / 16
                                        : scattered % 24;
  switch (operand.kind) {
  case Predicate:
    return thread >> position & 1;
  case Float:
  case BFloat:
    return floatSample(layoutOf(operand), edge, scattered);
  case FloatPair:
  case BFloatPair:
    return floatSample(layoutOf(operand), edge < 12 ? edge : 16, scattered) |
           floatSample(layoutOf(operand), 16, noise(scattered)) << 16;
  case BitCount:
    return scattered % 2 == 0 ? (scattered >> 1) % 9 * 8 : (scattered >> 1) % 70;
  case NonZero: {
    const uint64_t value = integerSample(operand.bits, edge, scattered);
    return value == 0 || value == integerSample(operand.bits, 6, 0) ? 3 : value;
  }
  case Integer:
    break;
  }
  return integerSample(operand.bits, edge, scattered);
}

} // namespace

double least(double a, double b) {
  return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b);
}

double greatest(double a, double b) {
  return -least(-a, -b);
}

float flushed(float a) {
  return std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(0.0F, a) : a;
}

template <ElementType type> SmallFloat<type>::SmallFloat(double value) {
  const int rounding = std::fegetround();
  std::fesetround(FE_TONEAREST);
  bits = floatBits(type, value);
  std::fesetround(rounding);
  const bool outwards = rounding == (value < 0 ? FE_DOWNWARD : FE_UPWARD);
  if (rounding != FE_TONEAREST && outwards && std::abs(*this) < std::abs(value))
    ++bits;
  else if (rounding != FE_TONEAREST && !outwards && std::abs(*this) > std::abs(value))
    --bits;
}

template <ElementType type> SmallFloat<type>::operator double() const {
  Array one{type, {}, std::vector<std::byte>(2)};
  one.setBits(0, bits);
  // When the host rounds down, its conversion of an unsigned zero gives -0.
  return std::copysign(one.at(0), (bits & 0x8000) != 0 ? -1 : 1);
}

template struct SmallFloat<ElementType::F16>;
template struct SmallFloat<ElementType::BF16>;

void ScalarTable::addUntyped(std::string text, const std::vector<OperandKind> &operands,
                             int rounding, const Untyped &reference) {
  if (text.find('$') == std::string::npos) {
    for (size_t index = 0; index < operands.size(); ++index)
      text += fmt::format("{} ${}", index == 0 ? "" : ",", index);
    text += ";";
  }
  const OperandKind out = operands[0];
  std::vector<std::string> names{newRegister(out.bits)};
  for (unsigned index = 1; index < operands.size(); ++index)
    names.push_back(input(operands[index].bits, [&](unsigned thread) {
      return sampleOf(operands[index], index - 1, thread);
    }));
  for (size_t at = 0; (at = text.find('$')) != std::string::npos;)
    text.replace(at, 2, names.at(text[at + 1] - '0'));
  run(text);

  const bool isFloat = out.kind == Float || out.kind == BFloat;
  const FloatLayout layout = layoutOf(out);
  if (isFloat) {
    const std::string magnitude = newRegister(out.bits);
    prepare(fmt::format("and.b{0} {1}, {2}, {3}; setp.gt.u{0} %p7, {1}, {4}; "
                        "selp.b{0} {2}, -1, {2}, %p7;",
                        out.bits, magnitude, names[0], layout.sign() - 1, layout.infinity()));
  }
  expect(names[0], out.bits, [&](unsigned thread) {
    std::array<uint64_t, 4> sources{};
    for (unsigned index = 1; index < operands.size(); ++index)
      sources.at(index - 1) = sampleOf(operands[index], index - 1, thread);
    std::fesetround(rounding);
    const uint64_t bits = reference(sources.data());
    std::fesetround(FE_TONEAREST);
    return isFloat && (bits & (layout.sign() - 1)) > layout.infinity() ? ~uint64_t{0} : bits;
  });
}

} // namespace irscope::test
