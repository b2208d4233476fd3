// Conversions to and from the floats of 4 to 8 bits, and the other newer forms of `cvt`.

#include "tests/replay/run/support/cases/ScalarTable.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace irscope::test {
namespace {

using U16 = uint16_t;
using U32 = uint32_t;

struct Format {
  const char *name;
  int exponentBits, fractionBits;
  /// As the OCP's specifications of these formats give it.
  double largest;

  unsigned signBit() const { return 1U << (exponentBits + fractionBits); }
  /// What one of a pair takes up.
  unsigned width() const { return signBit() == 8 ? 4 : 8; }

  /// Of a code with no sign, were all codes numbers.
  double magnitudeOf(unsigned code) const {
    const int exponent = code >> fractionBits;
    const double fraction = std::ldexp(code % (1 << fractionBits), -fractionBits);
    const int bias = (1 << (exponentBits - 1)) - 1;
    return exponent == 0 ? std::ldexp(fraction, 1 - bias)
                         : std::ldexp(1 + fraction, exponent - bias);
  }

  double valueOf(unsigned code) const {
    const double magnitude = magnitudeOf(code % signBit());
    return (code & signBit()) != 0 ? -magnitude : magnitude;
  }

  /// `.rn.satfinite`. All ones is NaN where there is one, and otherwise the largest number.
  unsigned nearest(double value) const {
    if (std::isnan(value))
      return signBit() - 1;
    const double magnitude = std::min(std::abs(value), largest);
    unsigned code = 0;
    while (magnitudeOf(code) < magnitude)
      ++code;
    if (code != 0) {
      const double middle = (magnitudeOf(code - 1) + magnitudeOf(code)) / 2;
      code -= magnitude < middle || (magnitude == middle && code % 2 != 0);
    }
    return code | (std::signbit(value) ? signBit() : 0);
  }

  U16 pairOf(double high, double low) const { return nearest(high) << width() | nearest(low); }
};

constexpr Format e4m3{"e4m3", 4, 3, 448}, e5m2{"e5m2", 5, 2, 57344};
constexpr Format e2m3{"e2m3", 2, 3, 7.5}, e3m2{"e3m2", 3, 2, 28};
constexpr Format e2m1{"e2m1", 2, 1, 6};

/// A pair of 4 bits each wants a register of 8.
std::string narrowing(const Format &format, std::string_view options, std::string_view source,
                      std::string_view operands) {
  const std::string name = fmt::format("cvt.rn.satfinite{}.{}x2.{}", options, format.name, source);
  return format.width() == 8
             ? fmt::format("{} $0, {};", name, operands)
             : fmt::format("{{ .reg .b8 %b; {} %b, {}; cvt.u16.u8 $0, %b; }}", name, operands);
}

double rectified(double a) {
  return a <= 0 ? 0 : a;
}

template <const Format &format> void addFromSingles(ScalarTable &table) {
  table.add(narrowing(format, "", "f32", "$1, $2"),
            [](float a, float b) { return format.pairOf(a, b); });
  table.add(narrowing(format, ".relu", "f32", "$1, $2"),
            [](float a, float b) { return format.pairOf(rectified(a), rectified(b)); });
  // Each tie between two codes.
  const auto tie = [](unsigned thread) -> float {
    const unsigned code = thread % (format.signBit() - 1);
    return (format.magnitudeOf(code) + format.magnitudeOf(code + 1)) / 2;
  };
  const std::string ties = table.input(32, [&](unsigned t) { return std::bit_cast<U32>(tie(t)); });
  std::string text = narrowing(format, "", "f32", "0f00000000, " + ties);
  table.run(text.replace(text.find("$0"), 2, "%h0"));
  table.expect("%h0", 16, [&](unsigned thread) { return format.nearest(tie(thread)); });
}

template <const Format &format, typename T>
void addFromPair(ScalarTable &table, std::string_view type) {
  table.add(narrowing(format, "", type, "$1"),
            [](Pair<T> a) { return format.pairOf(a.high, a.low); });
}

/// Every code that is a number, in both places.
template <typename T> void addToPair(ScalarTable &table, const Format &format, const char *type) {
  const auto codeOf = [&](unsigned number) {
    const unsigned code = number % (2 * format.signBit());
    return std::abs(format.valueOf(code)) <= format.largest ? code : 0;
  };
  const std::string codes = table.input(
      16, [&](unsigned thread) { return codeOf(7 * thread) << format.width() | codeOf(thread); });
  table.run(format.width() == 8
                ? fmt::format("cvt.rn.{}.{}x2 %r2, {};", type, format.name, codes)
                : fmt::format("{{ .reg .b8 %b; cvt.u8.u16 %b, {}; cvt.rn.{}.{}x2 %r2, %b; }}",
                              codes, type, format.name));
  table.expect("%r2", 32, [&](unsigned thread) {
    return U32{T(format.valueOf(codeOf(7 * thread))).bits} << 16 |
           T(format.valueOf(codeOf(thread))).bits;
  });
}

KernelCase eightBits() {
  ScalarTable table("ptx-fp8", {}, {"sm_89", "8.1"});
  addFromSingles<e4m3>(table);
  addFromSingles<e5m2>(table);
  addFromPair<e4m3, Half>(table, "f16x2");
  addFromPair<e5m2, Half>(table, "f16x2");
  addToPair<Half>(table, e4m3, "f16x2");
  addToPair<Half>(table, e5m2, "f16x2");
  table.add("cvt.rn.satfinite.f16.f32",
            [](float a) -> Half { return std::isnan(a) ? a : std::clamp(a, -65504.0F, 65504.0F); });
  return table.finish();
}

/// The first power of two from 2^-127 on that is not below the magnitude, or the last not above it.
/// `cuda_fp8.h` gives the same on a CPU, for zero and for negative values too.
template <bool up, bool saturates> unsigned scaleOf(double value) {
  if (std::isnan(value))
    return 255;
  int code = 0;
  while (code < (saturates ? 254 : 255) && (up ? std::ldexp(1, code - 127) < std::abs(value)
                                               : std::ldexp(1, code - 126) <= std::abs(value)))
    ++code;
  return code;
}

template <bool up, bool saturates> void addScales(ScalarTable &table) {
  const std::string name =
      fmt::format("cvt.{}{}.ue8m0x2", up ? "rp" : "rz", saturates ? ".satfinite" : "");
  table.add(name + ".f32", [](float a, float b) -> U16 {
    return scaleOf<up, saturates>(a) << 8 | scaleOf<up, saturates>(b);
  });
  table.add(name + ".bf16x2", [](Pair<BHalf> a) -> U16 {
    return scaleOf<up, saturates>(a.high) << 8 | scaleOf<up, saturates>(a.low);
  });
}

/// A tf32 as the f32 that it stands for.
template <bool toNearest> float finiteTf32(float a) {
  const U32 bits = std::bit_cast<U32>(std::abs(a));
  const U32 rounded = (toNearest ? bits + 0xfff + (bits >> 13 & 1) : bits) & ~0x1fffU;
  return std::isnan(a) ? a : std::copysign(std::bit_cast<float>(std::min(rounded, 0x7f7fe000U)), a);
}

KernelCase fewerBits(const std::string &name, PtxTarget target) {
  ScalarTable table(name, {}, target);
  addFromSingles<e2m1>(table);
  addFromSingles<e2m3>(table);
  addFromSingles<e3m2>(table);
  for (const Format &format : {e2m1, e2m3, e3m2})
    addToPair<Half>(table, format, "f16x2");

  addScales<false, false>(table);
  addScales<false, true>(table);
  addScales<true, false>(table);
  addScales<true, true>(table);
  table.run(fmt::format("cvt.rn.bf16x2.ue8m0x2 %r2, {};", table.input(16, [](unsigned thread) {
    return thread % 255 << 8 | (254 - thread % 255);
  })));
  table.expect("%r2", 32, [](unsigned thread) {
    const int exponent = static_cast<int>(thread % 255) - 127;
    return U32{BHalf(std::ldexp(1, exponent)).bits} << 16 | BHalf(std::ldexp(1, -exponent)).bits;
  });

  table.add("cvt.rn.satfinite.tf32.f32 %r2, $1; and.b32 $0, %r2, 0xffffe000;", finiteTf32<true>);
  table.add("cvt.rz.satfinite.tf32.f32 %r2, $1; and.b32 $0, %r2, 0xffffe000;", finiteTf32<false>);
  return table.finish();
}

KernelCase betweenPairs() {
  ScalarTable table("ptx-cvt-pairs", {}, {"sm_100f", "9.2"});
  addFromPair<e4m3, BHalf>(table, "bf16x2");
  addFromPair<e5m2, BHalf>(table, "bf16x2");
  addFromPair<e2m1, BHalf>(table, "bf16x2");
  addFromPair<e2m3, Half>(table, "f16x2");
  addFromPair<e3m2, Half>(table, "f16x2");
  for (const Format &format : {e4m3, e5m2, e2m1, e2m3, e3m2})
    addToPair<BHalf>(table, format, "bf16x2");
  return table.finish();
}

/// Only on values whose results are normal, where the ISA says which bits are discarded.
KernelCase stochastic() {
  StatementTable table("ptx-cvt-stochastic", 256, {}, {"sm_100a", "8.7"});
  const auto single = [](unsigned thread, unsigned half) -> U32 {
    return (noise(thread, half) & 0x807fffff) | (120 + thread % 20) << 23;
  };
  const std::string high = table.input(32, [&](unsigned thread) { return single(thread, 1); });
  const std::string low = table.input(32, [&](unsigned thread) { return single(thread, 0); });
  for (const unsigned discarded : {13, 16}) {
    const U32 mask = (1U << discarded) - 1;
    // A third of them just carry, and a third just fail to.
    const auto random = [&](unsigned thread, unsigned half) -> U32 {
      return (thread % 3 == 2 ? noise(thread, 2 + half) : -single(thread, half) - thread % 3) &
             mask;
    };
    const auto rounded = [&](unsigned thread, unsigned half) -> U32 {
      const auto cut = std::bit_cast<float>((single(thread, half) + random(thread, half)) & ~mask);
      return discarded == 13 ? Half(cut).bits : BHalf(cut).bits;
    };
    const std::string bits =
        table.input(32, [&](unsigned t) { return random(t, 1) << 16 | random(t, 0); });
    table.run(fmt::format("cvt.rs.{}.f32 %r2, {}, {}, {};", discarded == 13 ? "f16x2" : "bf16x2",
                          high, low, bits));
    table.expect("%r2", 32, [&](unsigned t) { return rounded(t, 1) << 16 | rounded(t, 0); });
  }
  table.run("mov.b32 %r3, 0x1fff1fff; cvt.rs.relu.satfinite.f16x2.f32 %r2, 1e9, -3.0, %r3;");
  table.expect("%r2", 32, [](unsigned) { return 0x7bff0000; });
  return table.finish();
}

} // namespace

std::vector<KernelCase> narrowFloatCases() {
  return {eightBits(), fewerBits("ptx-fp4-fp6-sm100", {"sm_100f", "8.8"}),
          fewerBits("ptx-fp4-fp6-sm120", {"sm_120f", "8.8"}), betweenPairs(), stochastic()};
}

} // namespace irscope::test
