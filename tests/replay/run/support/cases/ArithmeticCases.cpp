// Each instruction beside its definition in the PTX ISA, written as plain C++.

#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/cases/ScalarTable.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace irscope::test {
namespace {

using S16 = int16_t;
using U16 = uint16_t;
using S32 = int32_t;
using U32 = uint32_t;
using S64 = int64_t;
using U64 = uint64_t;
/// Holds every integer, and the bits of every product that matter.
using Big = __int128_t;

template <typename T> std::string typed(std::string_view name) {
  const char letter = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 's' : 'u';
  return fmt::format("{}.{}{}", name, letter, 8 * sizeof(T));
}

template <typename T, typename From> T clamped(From value) {
  using Limits = std::numeric_limits<T>;
  if (value >= static_cast<From>(Limits::max()))
    return Limits::max();
  return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<T>(value);
}

template <typename T> T highProduct(T a, T b) {
  return static_cast<__uint128_t>(Big{a}) * static_cast<__uint128_t>(Big{b}) >> 8 * sizeof(T);
}

/// Bits of a word, extended with or without their sign.
S64 field(U64 word, unsigned first, unsigned count, bool isSigned) {
  const S64 value = word >> first & ((U64{1} << count) - 1);
  return isSigned && value >> (count - 1) != 0 ? value - (S64{1} << count) : value;
}

template <typename T> void addIntegers(ScalarTable &table) {
  table.add(typed<T>("add"), [](T a, T b) -> T { return Big{a} + b; });
  table.add(typed<T>("sub"), [](T a, T b) -> T { return Big{a} - b; });
  table.add(typed<T>("mul.lo"), [](T a, T b) -> T { return U64(a) * U64(b); });
  table.add(typed<T>("mul.hi"), highProduct<T>);
  table.add(typed<T>("mad.lo"), [](T a, T b, T c) -> T { return U64(a) * U64(b) + c; });
  table.add(typed<T>("mad.hi"), [](T a, T b, T c) -> T { return Big{highProduct(a, b)} + c; });
  table.add(typed<T>("div"), [](T a, Divisor<T> b) -> T { return a / b; });
  table.add(typed<T>("rem"), [](T a, Divisor<T> b) -> T { return a % b; });
  table.add(typed<T>("min"), [](T a, T b) { return std::min(a, b); });
  table.add(typed<T>("max"), [](T a, T b) { return std::max(a, b); });
  table.add(typed<T>("sad"),
            [](T a, T b, T c) -> T { return c + (a < b ? Big{b} - a : Big{a} - b); });
  table.add(typed<T>("shr"),
            [](T a, Count n) -> T { return Big{a} >> std::min<U32>(n, 8 * sizeof a); });
  table.add(typed<T>("setp.lt"), [](T a, T b) { return a < b; });
  table.add(typed<T>("setp.ge"), [](T a, T b) { return a >= b; });
  table.add(typed<T>("setp.ne"), [](T a, T b) { return a != b; });
  if constexpr (std::is_signed_v<T>) {
    table.add(typed<T>("neg"), [](T a) -> T { return -Big{a}; });
    table.add(typed<T>("abs"), [](T a) -> T { return a < 0 ? -Big{a} : a; });
  }
}

KernelCase integers() {
  ScalarTable table("ptx-integer");
  addIntegers<S16>(table);
  addIntegers<U16>(table);
  addIntegers<S32>(table);
  addIntegers<U32>(table);
  addIntegers<S64>(table);
  addIntegers<U64>(table);
  table.add("add.sat.s32", [](S32 a, S32 b) { return clamped<S32>(S64{a} + b); });
  table.add("sub.sat.s32", [](S32 a, S32 b) { return clamped<S32>(S64{a} - b); });
  table.add("mad.hi.sat.s32",
            [](S32 a, S32 b, S32 c) { return clamped<S32>(S64{highProduct(a, b)} + c); });
  table.add("mul.wide.s16", [](S16 a, S16 b) { return S32{a} * b; });
  table.add("mul.wide.u16", [](U16 a, U16 b) { return U32{a} * b; });
  table.add("mul.wide.s32", [](S32 a, S32 b) { return S64{a} * b; });
  table.add("mul.wide.u32", [](U32 a, U32 b) { return U64{a} * b; });
  table.add("mad.wide.s16", [](S16 a, S16 b, U32 c) { return a * b + c; });
  table.add("mad.wide.s32", [](S32 a, S32 b, U64 c) { return S64{a} * b + c; });
  table.add("mad.wide.u32", [](U32 a, U32 b, U64 c) { return U64{a} * b + c; });
  table.add("mul24.lo.s32",
            [](U32 a, U32 b) -> U32 { return field(a, 0, 24, true) * field(b, 0, 24, true); });
  table.add("mad24.hi.u32", [](U32 a, U32 b, U32 c) -> U32 {
    return (field(a, 0, 24, false) * field(b, 0, 24, false) >> 16) + c;
  });
  table.add("dp4a.s32.u32", [](U32 a, U32 b, U32 c) {
    for (unsigned i = 0; i < 4; ++i)
      c += field(a, 8 * i, 8, true) * field(b, 8 * i, 8, false);
    return c;
  });
  table.add("dp2a.hi.u32.s32", [](U32 a, U32 b, U32 c) {
    for (unsigned i = 0; i < 2; ++i)
      c += field(a, 16 * i, 16, false) * field(b, 16 + 8 * i, 8, true);
    return c;
  });
  const std::string split = "mov.b64 {%r2, %r3}, $1; mov.b64 {%r4, %r5}, $2;";
  const std::string join = "mov.b64 $0, {%r6, %r7};";
  table.add(split + "add.cc.u32 %r6, %r2, %r4; addc.u32 %r7, %r3, %r5;" + join,
            [](U64 a, U64 b) { return a + b; });
  table.add(split + "sub.cc.u32 %r6, %r2, %r4; subc.u32 %r7, %r3, %r5;" + join,
            [](U64 a, U64 b) { return a - b; });
  table.add(split + "mad.lo.cc.u32 %r6, %r2, %r3, %r4; madc.hi.u32 %r7, %r2, %r3, %r5;" + join,
            [](U64 a, U64 b) { return (a >> 32) * U32(a) + b; });
  // After a subtraction the flag means "no borrow", as vosen/ptx_tests measured on GPUs.
  table.add("sub.cc.u32 %r2, $1, $2; addc.u32 $0, 0, 0;",
            [](U32 a, U32 b) -> U32 { return a >= b; });
  table.add("add.cc.u32 %r2, $1, $2; subc.u32 $0, 10, 3;",
            [](U32 a, U32 b) -> U32 { return a + b < a ? 7 : 6; });
  return table.finish();
}

template <typename T> T extractedField(T a, Count position, Count length) {
  constexpr unsigned top = 8 * sizeof(T) - 1;
  const bool fill =
      std::is_signed_v<T> && length != 0 && (a >> std::min(position + length - 1, top) & 1) != 0;
  U64 result = 0;
  for (unsigned i = 0; i <= top; ++i)
    result |= U64{i < length && position + i <= top ? (a >> (position + i) & 1) != 0 : fill} << i;
  return result;
}

template <typename T> void addBits(ScalarTable &table) {
  const auto named = [](std::string_view name) {
    return fmt::format("{}.b{}", name, 8 * sizeof(T));
  };
  table.add(named("and"), [](T a, T b) -> T { return a & b; });
  table.add(named("or"), [](T a, T b) -> T { return a | b; });
  table.add(named("xor"), [](T a, T b) -> T { return a ^ b; });
  table.add(named("not"), [](T a) -> T { return ~a; });
  table.add(named("cnot"), [](T a) -> T { return a == 0; });
  table.add(named("shl"), [](T a, Count n) -> T { return n < 64 ? U64{a} << n : 0; });
  table.add(named("selp"), [](T a, T b, bool p) { return p ? a : b; });
  if constexpr (sizeof(T) >= 4) {
    using Signed = std::make_signed_t<T>;
    table.add(named("popc"), [](T a) { return std::popcount(a); });
    table.add(named("clz"), [](T a) { return std::countl_zero(a); });
    table.add(named("brev"),
              [](T a) -> T { return __builtin_bitreverse64(a) >> (64 - 8 * sizeof a); });
    table.add(typed<T>("bfind"), [](T a) -> U32 { return std::bit_width(a) - 1; });
    table.add(typed<T>("bfind.shiftamt"), [](T a) { return a == 0 ? -1 : std::countl_zero(a); });
    table.add(typed<Signed>("bfind"),
              [](Signed a) -> U32 { return std::bit_width(T(a < 0 ? ~a : a)) - 1; });
    table.add(typed<T>("bfe"), extractedField<T>);
    table.add(typed<Signed>("bfe"), extractedField<Signed>);
    table.add(named("bfi"), [](T a, T b, Count position, Count length) {
      for (unsigned i = 0; i < length && position + i < 8 * sizeof(T); ++i)
        b = (b & ~(T{1} << (position + i))) | (a >> i & 1) << (position + i);
      return b;
    });
  }
}

/// The bytes of b and a that `choose(byte of the result)` picks.
template <typename Choose> U32 permuted(U32 a, U32 b, Choose choose) {
  U32 result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned choice = choose(i);
    const S64 byte = field(U64{b} << 32 | a, choice % 8 * 8, 8, true);
    result |= ((choice & 8) != 0 ? (byte < 0 ? 0xff : 0) : byte & 0xff) << 8 * i;
  }
  return result;
}

KernelCase bits() {
  ScalarTable table("ptx-bits");
  addBits<U16>(table);
  addBits<U32>(table);
  addBits<U64>(table);
  // Only the 32-bit forms cut a position or a length to 8 bits, by the same measurements.
  table.add("add.u32 %r2, $2, 256; bfe.u32 $0, $1, %r2, 8;",
            [](U32 a, Count n) { return extractedField(a, n, {8}); });
  table.add("add.u32 %r2, $2, 256; bfe.s64 $0, $1, %r2, 8;",
            [](S64 a, Count) -> S64 { return a < 0 ? -1 : 0; });
  table.add("add.u32 %r2, $3, 256; bfi.b64 $0, $1, $2, 8, %r2;",
            [](U64 a, U64 b, Count) { return a << 8 | (b & 0xff); });
  table.add("and.pred", [](bool a, bool b) { return a && b; });
  table.add("xor.pred", [](bool a, bool b) { return a != b; });
  table.add("not.pred", [](bool a) { return !a; });
  table.add("lop3.b32 $0, $1, $2, $3, 0x1a;",
            [](U32 a, U32 b, U32 c) { return ((a & b) | c) ^ a; });
  table.add("shf.l.wrap.b32",
            [](U32 a, U32 b, Count n) -> U32 { return (U64{b} << 32 | a) << n % 32 >> 32; });
  table.add("shf.r.clamp.b32", [](U32 a, U32 b, Count n) -> U32 {
    return (U64{b} << 32 | a) >> std::min<U32>(n, 32);
  });
  table.add("bmsk.wrap.b32",
            [](Count a, Count b) -> U32 { return ((1U << b % 32) - 1) << a % 32; });
  table.add("szext.clamp.s32", [](U32 a, Count n) -> U32 {
    return n == 0 ? 0 : field(a, 0, std::min<U32>(n, 32), true);
  });
  table.add("fns.b32 $0, $1, 4, 2;", [](U32 a) {
    a &= ~15U;
    a &= a - 1;
    return a == 0 ? -1 : std::countr_zero(a);
  });
  table.add("prmt.b32", [](U32 a, U32 b, U32 c) {
    return permuted(a, b, [&](unsigned i) { return c >> 4 * i; });
  });
  table.add("prmt.b32.f4e", [](U32 a, U32 b, U32 c) {
    return permuted(a, b, [&](unsigned i) { return c % 4 + i; });
  });
  table.add("prmt.b32.b4e", [](U32 a, U32 b, U32 c) {
    return permuted(a, b, [&](unsigned i) { return (c % 4 - i) % 8; });
  });
  table.add("prmt.b32.ecl", [](U32 a, U32 b, U32 c) {
    return permuted(a, b, [&](unsigned i) { return std::max(c % 4, i); });
  });
  table.add("mov.b32 $0, {$1, $2};", [](U16 a, U16 b) { return U32{b} << 16 | a; });
  table.add("mov.b64 {%h0, %h1, $0, _}, $1;", [](U64 a) -> U16 { return a >> 32; });
  table.add("setp.gt.and.s32 $0, $1, $2, !$3;", [](S32 a, S32 b, bool p) { return a > b && !p; });
  table.add("setp.lo.or.u32 %p0|$0, $1, $2, $3;", [](U32 a, U32 b, bool p) { return a >= b || p; });
  table.add("set.le.u32.s64", [](S64 a, S64 b) { return a <= b ? -1 : 0; });
  table.add("set.eq.f32.b16", [](U16 a, U16 b) { return a == b ? 1.0F : 0.0F; });
  table.add("slct.b32.s32", [](U32 a, U32 b, S32 c) { return c >= 0 ? a : b; });
  table.add("slct.b64.f32", [](U64 a, U64 b, float c) { return c >= 0 ? a : b; });
  return table.finish();
}

double saturated(double a) {
  return a > 0 ? std::min(a, 1.0) : 0;
}

template <typename T> void addFloats(ScalarTable &table) {
  table.addRounded(typed<T>("add.r?"), [](T a, T b) { return a + b; });
  table.addRounded(typed<T>("sub.r?"), [](T a, T b) { return a - b; });
  table.addRounded(typed<T>("mul.r?"), [](T a, T b) { return a * b; });
  table.addRounded(typed<T>("div.r?"), [](T a, T b) { return a / b; });
  table.addRounded(typed<T>("fma.r?"), [](T a, T b, T c) { return std::fma(a, b, c); });
  table.addRounded(typed<T>("sqrt.r?"), [](T a) { return std::sqrt(a); });
  table.addRounded(typed<T>("rcp.r?"), [](T a) { return 1 / a; });
  table.add(typed<T>("mad.rn"), [](T a, T b, T c) { return std::fma(a, b, c); });
  // ptxas fuses these.
  table.add(
      fmt::format("{{ .reg .f{0} %x; mul.f{0} %x, $1, $2; sub.f{0} $0, $3, %x; }}", 8 * sizeof(T)),
      [](T a, T b, T c) { return std::fma(-a, b, c); });
  table.add(typed<T>("neg"), [](T a) { return -a; });
  table.add(typed<T>("abs"), [](T a) { return std::abs(a); });
  table.add(typed<T>("copysign"), [](T a, T b) { return std::copysign(b, a); });
  table.add(typed<T>("min"), [](T a, T b) -> T { return least(a, b); });
  table.add(typed<T>("max"), [](T a, T b) -> T { return greatest(a, b); });
  table.add(typed<T>("setp.ne"), [](T a, T b) { return a < b || a > b; });
  table.add(typed<T>("setp.neu"), [](T a, T b) { return a != b; });
  table.add(typed<T>("setp.le"), [](T a, T b) { return a <= b; });
  table.add(typed<T>("setp.gtu"), [](T a, T b) { return std::isunordered(a, b) || a > b; });
  table.add(typed<T>("setp.nan"), [](T a, T b) { return std::isunordered(a, b); });
  table.add(typed<T>("testp.finite"), [](T a) { return std::isfinite(a); });
  table.add(typed<T>("testp.subnormal"), [](T a) { return std::fpclassify(a) == FP_SUBNORMAL; });
}

KernelCase singles() {
  ScalarTable table("ptx-f32");
  addFloats<float>(table);
  table.add("add.rn.ftz.f32", [](float a, float b) { return flushed(flushed(a) + flushed(b)); });
  table.add("add.rn.sat.f32", [](float a, float b) -> float { return saturated(a + b); });
  table.add("abs.ftz.f32", [](float a) { return std::abs(flushed(a)); });
  table.add("setp.eq.ftz.f32", [](float a, float b) { return flushed(a) == flushed(b); });
  table.add("max.NaN.f32", [](float a, float b) -> float {
    return std::isunordered(a, b) ? NAN : greatest(a, b);
  });
  return table.finish();
}

KernelCase doubles() {
  ScalarTable table("ptx-f64");
  addFloats<double>(table);
  return table.finish();
}

/// A long double holds the product exactly, and its sum is too fine for a second rounding to show.
template <typename T> T fused(T a, T b, T c) {
  const long double exact = static_cast<long double>(a) * double{b} + double{c};
  const auto nearest = static_cast<double>(exact);
  const bool odd = (std::bit_cast<U64>(nearest) & 1) != 0;
  return nearest == exact || odd || !std::isfinite(nearest)
             ? nearest
             : std::nextafter(nearest, exact > nearest ? INFINITY : -INFINITY);
}

template <typename T> void addSmallFloats(ScalarTable &table, const std::string &type) {
  using Two = Pair<T>;
  table.add("fma.rn." + type, fused<T>);
  table.add("fma.rn." + type + "x2", [](Two a, Two b, Two c) {
    return Two{fused(a.low, b.low, c.low), fused(a.high, b.high, c.high)};
  });
  table.add("neg." + type, [](T a) -> T { return -a; });
  table.add("abs." + type + "x2", [](Two a) { return Two{std::fabs(a.low), std::fabs(a.high)}; });
  table.add("min." + type, [](T a, T b) -> T { return least(a, b); });
  table.add("max.NaN." + type, [](T a, T b) -> T {
    return std::isunordered(double{a}, double{b}) ? NAN : greatest(a, b);
  });
  table.add("max." + type + "x2",
            [](Two a, Two b) { return Two{greatest(a.low, b.low), greatest(a.high, b.high)}; });
}

KernelCase halves() {
  using Two = Pair<Half>;
  ScalarTable table("ptx-f16-bf16");
  addSmallFloats<Half>(table, "f16");
  addSmallFloats<BHalf>(table, "bf16");
  table.add("add.rn.f16", [](Half a, Half b) -> Half { return a + b; });
  table.add("sub.rn.f16", [](Half a, Half b) -> Half { return a - b; });
  table.add("mul.rn.f16", [](Half a, Half b) -> Half { return a * b; });
  table.add("add.rn.sat.f16", [](Half a, Half b) -> Half { return saturated(a + b); });
  table.add("add.rn.f16x2", [](Two a, Two b) { return Two{a.low + b.low, a.high + b.high}; });
  table.add("mul.rn.f16x2", [](Two a, Two b) { return Two{a.low * b.low, a.high * b.high}; });
  table.add("fma.rn.relu.f16", [](Half a, Half b, Half c) -> Half {
    const Half result = fused(a, b, c);
    return result <= 0 ? Half{0} : result;
  });
  table.add("setp.lt.f16", [](Half a, Half b) { return a < b; });
  table.add("setp.ge.f16x2 %p0|$0, $1, $2;", [](Two a, Two b) { return a.high >= b.high; });
  table.add("set.gt.f16x2.f16x2",
            [](Two a, Two b) { return Two{a.low > b.low ? 1 : 0, a.high > b.high ? 1 : 0}; });
  table.add("set.lt.u32.f16x2", [](Two a, Two b) {
    return (a.low < b.low ? 0xffffU : 0) | (a.high < b.high ? 0xffff0000 : 0);
  });
  return table.finish();
}

template <typename Integer, typename Float> void addConversions(ScalarTable &table) {
  table.addRounded(typed<Integer>(typed<Float>("cvt.r?")), [](Integer a) -> Float {
    // A long double holds it exactly, so that it is rounded only once.
    return static_cast<long double>(a);
  });
  table.addRounded(typed<Float>(typed<Integer>("cvt.r?i")), [](Float a) -> Integer {
    if (std::isnan(a))
      return sizeof(Float) == 8 || sizeof(Integer) == 8 ? U64{1} << (8 * sizeof(Integer) - 1) : 0;
    return clamped<Integer, long double>(std::nearbyint(a));
  });
}

KernelCase conversions() {
  ScalarTable table("ptx-convert");
  addConversions<S32, float>(table);
  addConversions<U32, float>(table);
  addConversions<S64, float>(table);
  addConversions<U64, float>(table);
  addConversions<S32, double>(table);
  addConversions<S64, double>(table);
  addConversions<U64, double>(table);
  table.addRounded("cvt.r?i.f32.f32", [](float a) { return std::nearbyint(a); });
  table.addRounded("cvt.r?i.f64.f64", [](double a) { return std::nearbyint(a); });
  table.addRounded("cvt.r?.f32.f64", [](double a) -> float { return a; });
  table.addRounded("cvt.r?.f16.f32", [](float a) -> Half { return a; });
  table.addRounded("cvt.r?.f16.f64", [](double a) -> Half { return a; });
  table.addRounded("cvt.r?.f16.s32", [](S32 a) -> Half { return a; });
  table.add("cvt.rn.bf16.f32", [](float a) -> BHalf { return a; });
  table.add("cvt.rz.bf16.f32", [](float a) -> BHalf { return a; }, FE_TOWARDZERO);
  // ptxas drops this `.ftz`.
  table.add("cvt.rp.ftz.f16.f32", [](float a) -> Half { return a; }, FE_UPWARD);
  table.add("cvt.f64.f32", [](float a) -> double { return a; });
  table.add("cvt.f32.f16", [](Half a) -> float { return a; });
  table.add("cvt.f32.bf16", [](BHalf a) -> float { return a; });
  table.add("cvt.sat.f32.f32", [](float a) -> float { return saturated(a); });
  table.add("cvt.rzi.s16.f16",
            [](Half a) -> S16 { return std::isnan(double{a}) ? 0 : clamped<S16, double>(a); });
  table.add("cvt.rn.f16x2.f32 %r2, $1, $2; mov.b32 {%h0, $0}, %r2;",
            [](float a, float) -> Half { return a; });
  table.add("cvt.rn.bf16x2.f32 %r2, $1, $2; mov.b32 {$0, %h0}, %r2;",
            [](float, float b) -> BHalf { return b; });
  table.add("abs.f32 %r2, $1; min.f32 %r2, %r2, 1e30; cvt.rna.tf32.f32 %r2, %r2;"
            "and.b32 $0, %r2, 0xffffe000;",
            [](float a) {
              return (std::bit_cast<U32>(std::fmin(std::abs(a), 1e30F)) + 0x1000) & ~0x1fffU;
            });
  table.add("cvt.s64.s32", [](S32 a) -> S64 { return a; });
  table.add("cvt.u64.s16", [](S16 a) -> U64 { return a; });
  table.add("cvt.s32.u16", [](U16 a) -> S32 { return a; });
  table.add("cvt.u32.u64", [](U64 a) -> U32 { return a; });
  table.add("cvt.u16.u32", [](U32 a) -> U16 { return a; });
  table.add("cvt.s32.s8", [](U32 a) -> S32 { return field(a, 0, 8, true); });
  table.add("cvt.s8.s32", [](U32 a) -> S32 { return field(a, 0, 8, true); });
  table.add("cvt.sat.u8.s32", [](S32 a) -> U32 { return clamped<uint8_t>(a); });
  table.add("cvt.sat.s32.u64", [](U64 a) { return clamped<S32, Big>(a); });
  table.add("cvt.pack.sat.s16.s32",
            [](S32 a, S32 b) -> U32 { return clamped<S16>(a) << 16 | U16(clamped<S16>(b)); });
  table.add("cvt.pack.sat.u8.s32.b32", [](S32 a, S32 b, U32 c) {
    return c << 16 | clamped<uint8_t>(a) << 8 | clamped<uint8_t>(b);
  });
  table.add("cvt.pack.sat.s4.s32.b32", [](S32 a, S32 b, U32 c) {
    return c << 8 | (std::clamp(a, -8, 7) & 15) << 4 | (std::clamp(b, -8, 7) & 15);
  });
  table.add("cvt.pack.sat.u2.s32.b32", [](S32 a, S32 b, U32 c) {
    return c << 4 | std::clamp(a, 0, 3) << 2 | std::clamp(b, 0, 3);
  });
  table.add("cvt.rn.relu.f16.f32", [](float a) -> Half { return a <= 0 ? 0 : a; });
  return table.finish();
}

/// Its outputs are floats, which a GPU need only come close to.
KernelCase approximations() {
  const std::pair<const char *, double (*)(double)> rows[] = {
      {"sin.approx.f32 %r3, %r2;", std::sin},
      {"cos.approx.ftz.f32 %r3, %r2;", std::cos},
      {"ex2.approx.ftz.f32 %r3, %r2;", std::exp2},
      {"lg2.approx.f32 %r3, %r2;", std::log2},
      {"sqrt.approx.f32 %r3, %r2;", std::sqrt},
      {"rsqrt.approx.f32 %r3, %r2;", [](double x) { return 1 / std::sqrt(x); }},
      {"rcp.approx.ftz.f32 %r3, %r2;", [](double x) { return 1 / x; }},
      {"div.approx.f32 %r3, 3.0, %r2;", [](double x) { return 3 / x; }},
      {"div.full.f32 %r3, %r2, 7.0;", [](double x) { return x / 7; }}};
  std::vector<float> in(32);
  for (size_t thread = 0; thread < in.size(); ++thread)
    in[thread] = 0.2 + thread * 0.09;
  std::string body = "ld.f32 %r2, [%mine];";
  std::vector<float> out;
  for (const auto &[statement, reference] : rows) {
    body += fmt::format("{} st.f32 [%result+{}], %r3;\n", statement, 4 * out.size());
    for (const float x : in)
      out.push_back(reference(x));
  }
  return {.name = "ptx-approximate",
          .job = kernelJob(kernelAround(body), {1, 32}, arrayOf(ElementType::F32, in),
                           arrayOf(ElementType::F32, std::vector<float>(out.size()))),
          .out = arrayOf(ElementType::F32, out),
          .tolerance = 1e-7};
}

/// These may be further off than a float's allowance, so the kernel says whether each is within the
/// PTX ISA's bound, with the rounding of its result on top.
KernelCase coarseApproximations() {
  struct Row {
    const char *statements;
    double (*reference)(double);
    double relative, absolute;
  };
  const Row rows[] = {{"tanh.approx.f32 %r3, %r2;", std::tanh, 0x1p-11, 0x1p-24},
                      {"cvt.rn.f16.f32 %h0, %r2; tanh.approx.f16 %h0, %h0; cvt.f32.f16 %r3, %h0;",
                       std::tanh, 0x1p-11, std::exp2(-10.987)},
                      {"cvt.rn.f16.f32 %h0, %r2; ex2.approx.f16 %h0, %h0; cvt.f32.f16 %r3, %h0;",
                       std::exp2, std::exp2(-9.9) + 0x1p-11, 0}};
  StatementTable table("ptx-approximate-coarse", 64);
  const auto floats = [&](const std::function<float(double)> &of) {
    return table.input(32, [&](unsigned t) { return std::bit_cast<U32>(of((t - 31.5) / 8)); });
  };
  table.prepare(fmt::format("mov.b32 %r2, {};", floats([](double x) { return x; })));
  for (const Row &row : rows) {
    const std::string exact = floats(row.reference);
    const std::string bound =
        floats([&](double x) { return row.relative * std::abs(row.reference(x)) + row.absolute; });
    table.run(fmt::format("{} sub.f32 %r3, %r3, {}; abs.f32 %r3, %r3; setp.le.f32 %p0, %r3, {};",
                          row.statements, exact, bound));
    table.expect("%p0", 1, [](unsigned) { return true; });
  }
  return table.finish();
}

/// Each thread updates a word of its own, in global and in shared memory.
template <typename Update>
void addAtomic(ScalarTable &table, const std::string &operation, Update update) {
  const std::string bits = operation.ends_with("64")   ? "b64"
                           : operation.ends_with("16") ? "b16"
                                                       : "b32";
  const std::string operands = operation.starts_with("cas") ? "$2, $3" : "$2";
  const auto between = [&](const std::string &place, const std::string &statement) {
    table.add(fmt::format("st.{0} {1}, $1; {2} {1}, {3}; ld.{0} $0, {1};", bits, place, statement,
                          operands),
              update);
  };
  between(table.nextSlot(), fmt::format("atom.{} $0,", operation));
  if (operation.starts_with("cas") || operation.starts_with("exch"))
    between("[%d0]", fmt::format("atom.acq_rel.cta.{} $0,", operation));
  else
    between("[%d0]", fmt::format("red.relaxed.gpu.{}", operation));
}

KernelCase atomics() {
  ScalarTable table("ptx-atomic", fmt::format(".shared .b64 cells[{}];", ScalarTable::threads));
  table.prepare("cvta.shared.u64 %d0, cells; mad.wide.u32 %d0, %t, 8, %d0;");
  addAtomic(table, "add.u32", [](U32 a, U32 b) { return a + b; });
  addAtomic(table, "add.u64", [](U64 a, U64 b) { return a + b; });
  addAtomic(table, "add.f64", [](double a, double b) { return a + b; });
  addAtomic(table, "add.noftz.f16", [](Half a, Half b) -> Half { return a + b; });
  addAtomic(table, "add.noftz.f16x2",
            [](Pair<Half> a, Pair<Half> b) { return Pair<Half>{a.low + b.low, a.high + b.high}; });
  addAtomic(table, "min.s32", [](S32 a, S32 b) { return std::min(a, b); });
  addAtomic(table, "max.u32", [](U32 a, U32 b) { return std::max(a, b); });
  addAtomic(table, "max.s64", [](S64 a, S64 b) { return std::max(a, b); });
  addAtomic(table, "and.b32", [](U32 a, U32 b) { return a & b; });
  addAtomic(table, "or.b64", [](U64 a, U64 b) { return a | b; });
  addAtomic(table, "xor.b32", [](U32 a, U32 b) { return a ^ b; });
  addAtomic(table, "inc.u32", [](U32 a, U32 b) { return a >= b ? 0 : a + 1; });
  addAtomic(table, "dec.u32", [](U32 a, U32 b) { return a == 0 || a > b ? b : a - 1; });
  addAtomic(table, "exch.b64", [](U64, U64 b) { return b; });
  addAtomic(table, "cas.b16", [](U16 a, U16 b, U16 c) { return a == b ? c : a; });
  addAtomic(table, "cas.b32", [](U32 a, U32 b, U32 c) { return a == b ? c : a; });
  table.add(fmt::format("st.f32 {0}, $1; red.add.f32 {0}, $2; ld.f32 $0, {0};", table.nextSlot()),
            [](float a, float b) { return flushed(flushed(a) + flushed(b)); });
  table.add("st.f32 [%d0], $1; red.add.f32 [%d0], $2; ld.f32 $0, [%d0];",
            [](float a, float b) { return a + b; });
  table.add("st.b32 [%d0], $1; atom.add.u32 $0, [%d0], $2;", [](U32 a, U32) { return a; });

  table.add("st.b64 [%d0], $1; ld.s8 $0, [%d0+5];", [](U64 a) { return field(a, 40, 8, true); });
  table.add("st.b64 [%d0], $1; ld.volatile.u16 $0, [%d0+6];", [](U64 a) -> U32 { return a >> 48; });
  table.add("st.v2.b32 [%d0], {$1, $2}; ld.v4.s16 {%r2, %r3, $0, %r4}, [%d0];",
            [](U32, U32 b) -> S32 { return S16(b); });
  return table.finish();
}

} // namespace

std::vector<KernelCase> arithmeticCases() {
  return {integers(), bits(),        singles(),        doubles(),
          halves(),   conversions(), approximations(), coarseApproximations(),
          atomics()};
}

} // namespace irscope::test
