#pragma once

#include "tests/replay/run/support/StatementTable.h"

#include <cfenv>
#include <cstring>

namespace irscope::test {

/// An f16 or a bf16. It rounds as the host's rounding mode says.
template <ElementType type> struct SmallFloat {
  SmallFloat() = default;
  SmallFloat(double value);
  operator double() const;

  uint16_t bits = 0;
};
using Half = SmallFloat<ElementType::F16>;
using BHalf = SmallFloat<ElementType::BF16>;

/// Two of them in a register. Samples are finite.
template <typename T> struct Pair {
  T low, high;
};

/// As PTX's `min` and `max`: -0 is below +0, and a NaN loses.
double least(double a, double b);
double greatest(double a, double b);
/// As `.ftz`.
float flushed(float a);

/// A count of bits, up to a little over 64.
struct Count {
  operator uint32_t() const { return value; }
  uint32_t value;
};

/// Neither 0 nor -1.
template <typename T> struct Divisor {
  operator T() const { return value; }
  T value;
};

/// What decides an operand's register and its samples.
struct OperandKind {
  enum Class { Integer, Predicate, Float, BFloat, FloatPair, BFloatPair, BitCount, NonZero };
  Class kind;
  unsigned bits;
};

template <typename T>
inline constexpr OperandKind kindOf{
    std::is_floating_point_v<T> ? OperandKind::Float : OperandKind::Integer, 8 * sizeof(T)};
template <> inline constexpr OperandKind kindOf<bool>{OperandKind::Predicate, 1};
template <> inline constexpr OperandKind kindOf<Half>{OperandKind::Float, 16};
template <> inline constexpr OperandKind kindOf<BHalf>{OperandKind::BFloat, 16};
template <> inline constexpr OperandKind kindOf<Pair<Half>>{OperandKind::FloatPair, 32};
template <> inline constexpr OperandKind kindOf<Pair<BHalf>>{OperandKind::BFloatPair, 32};
template <> inline constexpr OperandKind kindOf<Count>{OperandKind::BitCount, 32};
template <typename T>
inline constexpr OperandKind kindOf<Divisor<T>>{OperandKind::NonZero, 8 * sizeof(T)};

/// Tries instructions that work on each thread alone: on every pair of 16 edge values of their
/// types, and on 128 scattered values. All NaNs count as one.
class ScalarTable : public StatementTable {
public:
  static constexpr unsigned threads = 384;

  explicit ScalarTable(std::string name, std::string declarations = {}, PtxTarget target = {})
      : StatementTable(std::move(name), threads, std::move(declarations), target) {}

  /// `text` is an instruction's name, or statements in which `$0` is the result and `$1` the first
  /// source. The types of `reference` are those of the operands. It runs under `rounding`.
  template <typename Reference>
  void add(const std::string &text, Reference reference, int rounding = FE_TONEAREST) {
    addTyped(text, +reference, rounding);
  }

  /// With each of `.rn`, `.rz`, `.rm` and `.rp` in the place of `.r?`.
  template <typename Reference> void addRounded(const std::string &text, Reference reference) {
    for (const auto &[letter, rounding] : {std::pair{'n', FE_TONEAREST},
                                           {'z', FE_TOWARDZERO},
                                           {'m', FE_DOWNWARD},
                                           {'p', FE_UPWARD}}) {
      std::string rounded = text;
      rounded[text.find('?')] = letter;
      add(rounded, reference, rounding);
    }
  }

private:
  using Untyped = std::function<uint64_t(const uint64_t *sources)>;

  template <typename T> static T typed(uint64_t bits) {
    T value;
    std::memcpy(static_cast<void *>(&value), &bits, sizeof value);
    return value;
  }

  template <typename Out, typename... In>
  void addTyped(const std::string &text, Out (*reference)(In...), int rounding) {
    addUntyped(text, {kindOf<Out>, kindOf<In>...}, rounding, [reference](const uint64_t *sources) {
      const Out result = std::apply(reference, std::tuple<In...>{typed<In>(*sources++)...});
      uint64_t bits = 0;
      std::memcpy(&bits, &result, sizeof result);
      return bits;
    });
  }

  void addUntyped(std::string text, const std::vector<OperandKind> &operands, int rounding,
                  const Untyped &reference);
};

} // namespace irscope::test
