#include "replay/bisect/inputs/ValuePicker.h"

#include "replay/bisect/inputs/InputSpace.h"

#include <array>
#include <cmath>

namespace irscope::bisection {
namespace {

constexpr std::array<int64_t, 16> smallIntegers{0, 0, 0, 1, 1, -1, -1, 2, 2, -2, 3, 4, 5, 6, 7, -3};
constexpr std::array<int64_t, 12> widths{4, 8, 8, 12, 16, 16, 32, 32, 48, 64, 128, 256};
constexpr std::array smallFloats{0.0,  0.0, -0.0, -0.0, 1.0, 1.0,  -1.0, 2.0,
                                 -2.0, 0.5, -0.5, 1.5,  2.5, -2.5, 3.0,  10.0};
/// Primes, so that the lists of two arrays meet in every pairing and fall on every lane.
constexpr std::array<size_t, 8> listLengths{1, 2, 3, 5, 7, 11, 13, 17};

} // namespace

int64_t ValuePicker::offset() {
  return among(std::array{0, 0, 1, -1});
}

template <typename Number> Number ValuePicker::constant(const ConstantPool<Number> &pool) {
  if (pool.all.empty())
    return 0;
  const Number value = among(pool.telling.empty() || oneIn(2) ? pool.all : pool.telling);
  return value != std::numeric_limits<Number>::lowest() && oneIn(8) ? -value : value;
}

uint64_t ValuePicker::integer(ElementType type, ValueKind kind) {
  const size_t bits = 8 * sizeInBytes(type);
  switch (kind) {
  case ValueKind::Small:
    return among(smallIntegers);
  case ValueKind::Constant: {
    const uint64_t value = constant(constants_.integers);
    return value + offset();
  }
  case ValueKind::Boundary: {
    const int64_t width = among(widths);
    return width + offset();
  }
  case ValueKind::Limit: {
    const size_t width = oneIn(3) ? std::min<size_t>(bits, size_t{8} << below(3)) : bits;
    const uint64_t sign = uint64_t{1} << (width - 1);
    return among(
        std::array{sign - 1, sign - 1, -sign, -sign, (2 * sign) - 1, sign, 1 - sign, sign - 2});
  }
  case ValueKind::Power: {
    const uint64_t power = uint64_t{1} << below(bits);
    const uint64_t near = power + offset();
    return oneIn(4) ? -near : near;
  }
  case ValueKind::Any:
    break;
  }
  // Every magnitude is as likely as another.
  const auto value = static_cast<int64_t>(random_());
  return value >> (64 - bits + (oneIn(3) ? 0 : below(bits)));
}

/// Nothing here is near the least normal value, since a GPU may flush what falls below it.
uint64_t ValuePicker::real(ElementType type, ValueKind kind) {
  const uint64_t infinity = floatBits(type, HUGE_VAL);
  const uint64_t sign = oneIn(2) ? floatBits(type, -0.0) : 0;
  switch (kind) {
  case ValueKind::Small:
    return floatBits(type, among(smallFloats));
  case ValueKind::Constant: {
    const double value = constants_.floats.all.empty() || oneIn(8)
                             ? static_cast<double>(constant(constants_.integers))
                             : constant(constants_.floats);
    const uint64_t bits = floatBits(type, value);
    const uint64_t magnitude = floatBits(type, std::abs(value));
    return magnitude == infinity || std::abs(value) < 1e-4 ? bits : bits + offset();
  }
  case ValueKind::Boundary:
    return oneIn(2) ? floatBits(type, NAN) : infinity | sign;
  case ValueKind::Limit:
    return (infinity - 1) | sign;
  case ValueKind::Power: {
    const int greatest = type == ElementType::F16 ? 15 : 65;
    return floatBits(type, std::ldexp(1, static_cast<int>(below(greatest + 5)) - 4)) | sign;
  }
  case ValueKind::Any:
    break;
  }
  const double scale = among(std::array{1e-3, 1e-2, 1e-1, 1.0});
  return floatBits(type, static_cast<double>(1 + below(999)) * scale) | sign;
}

uint64_t ValuePicker::element(ElementType type, ValueKind kind) {
  if (type == ElementType::I1)
    return below(2);
  const uint64_t bits = isFloat(type) ? real(type, kind) : integer(type, kind);
  return bits & maskOf(type);
}

int64_t ValuePicker::size() {
  constexpr uint64_t greatest = 300;
  if (oneIn(2))
    return among(std::array{0, 0, 1, 1, 2, 3, 4, 5, 6, 7});
  const uint64_t value =
      integer(ElementType::I64, oneIn(3) ? ValueKind::Constant : ValueKind::Boundary);
  return static_cast<int64_t>(value <= greatest ? value : below(greatest));
}

ArrayRecipe ValuePicker::inRange(const ArrayRecipe &array, ValueKind kind) {
  ArrayRecipe recipe = defaultRecipe(array.type, array.shape);
  if (array.type == ElementType::I1)
    return recipe;
  if (isFloat(array.type)) {
    const double high = kind == ValueKind::Any ? among(std::array{4.0, 10.0, 100.0}) : 1;
    recipe.values = FloatRange{oneIn(3) ? 0 : -high, high};
    return recipe;
  }
  const uint64_t mask = maskOf(array.type);
  const uint64_t greatest = isSigned(array.type) ? mask / 2 : mask;
  const uint64_t high =
      std::min(greatest, kind == ValueKind::Small ? among(std::array<uint64_t, 4>{1, 3, 3, 7})
                         : kind == ValueKind::Boundary
                             ? among(std::array<uint64_t, 4>{15, 31, 63, 255})
                             : among(std::array<uint64_t, 3>{1000, greatest, greatest}));
  const bool hasNegatives = isSigned(array.type) && kind != ValueKind::Boundary && !oneIn(3);
  recipe.values = IntegerRange{hasNegatives ? ~high : 0, high};
  return recipe;
}

ArrayRecipe ValuePicker::elements(const ArrayRecipe &array, ValueKind kind) {
  const bool floats = isFloat(array.type);
  const bool hasRange = kind == ValueKind::Small || kind == ValueKind::Any ||
                        (kind == ValueKind::Boundary && !floats);
  if (hasRange && (kind != ValueKind::Small || oneIn(2)))
    return inRange(array, kind);
  // Several huge floats would make every sum ill-conditioned.
  const size_t count = byteCount(array.shape, array.type).value_or(0) / sizeInBytes(array.type);
  if (count > 0 &&
      (oneIn(4) || (floats && (kind == ValueKind::Limit || kind == ValueKind::Power)))) {
    ArrayRecipe recipe = array;
    const size_t position = among(std::array{size_t{0}, count - 1, below(count), below(count)});
    recipe.exceptions = {{position, element(array.type, kind)}};
    return recipe;
  }
  ElementList list(
      std::max<size_t>(1, count <= listLengths.back() && !oneIn(4) ? count : among(listLengths)));
  for (uint64_t &bits : list)
    bits = element(array.type, oneIn(3) ? ValueKind::Small : kind);
  return filledWith(array, std::move(list));
}

} // namespace irscope::bisection
