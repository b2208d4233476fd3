// The arithmetic that came after sm_80, beside its definitions in the PTX ISA.

#include "tests/replay/run/support/cases/ScalarTable.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace irscope::test {
namespace {

using U32 = uint32_t;

KernelCase signsOfExtremes() {
  ScalarTable table("ptx-xorsign", {}, {"sm_86", "8.0"});
  table.add("min.xorsign.abs.f32", [](float a, float b) -> float {
    const double magnitude = least(std::abs(a), std::abs(b));
    return std::signbit(a) != std::signbit(b) ? -magnitude : magnitude;
  });
  return table.finish();
}

template <typename T> U32 onHalves(U32 a, U32 b, int (*function)(int, int)) {
  const auto half = [&](unsigned shift) -> U32 {
    return static_cast<uint16_t>(function(static_cast<T>(a >> shift), static_cast<T>(b >> shift)));
  };
  return half(16) << 16 | half(0);
}

KernelCase hopper() {
  using Two = Pair<BHalf>;
  ScalarTable table("ptx-sm90", {}, {"sm_90", "8.2"});
  table.add("add.s16x2", [](U32 a, U32 b) {
    return onHalves<int16_t>(a, b, [](int x, int y) { return x + y; });
  });
  table.add("max.u16x2", [](U32 a, U32 b) {
    return onHalves<uint16_t>(a, b, [](int x, int y) { return std::max(x, y); });
  });
  table.add("min.relu.s16x2", [](U32 a, U32 b) {
    return onHalves<int16_t>(a, b, [](int x, int y) { return std::max(std::min(x, y), 0); });
  });
  table.add("max.relu.s32", [](int32_t a, int32_t b) { return std::max({a, b, 0}); });
  table.add("lop3.or.b32 $0|%p0, $1, $2, $3, 0x80, $4;",
            [](U32 a, U32 b, U32 c, bool) { return a & b & c; });
  table.add("lop3.or.b32 _|$0, $1, $2, $3, 0x80, $4;",
            [](U32 a, U32 b, U32 c, bool p) { return (a & b & c) != 0 || p; });
  table.add("lop3.and.b32 %r2|$0, $1, $2, $3, 0x01, $4;",
            [](U32 a, U32 b, U32 c, bool p) { return ~(a | b | c) != 0 && p; });

  table.add("add.rn.bf16", [](BHalf a, BHalf b) -> BHalf { return a + b; });
  table.add("sub.rn.bf16x2", [](Two a, Two b) { return Two{a.low - b.low, a.high - b.high}; });
  table.add("mul.rn.bf16x2", [](Two a, Two b) { return Two{a.low * b.low, a.high * b.high}; });
  table.add("setp.le.bf16", [](BHalf a, BHalf b) { return a <= b; });
  table.addRounded("cvt.r?.bf16.f16", [](Half a) -> BHalf { return double{a}; });
  table.addRounded("cvt.r?.bf16.s32", [](int32_t a) -> BHalf { return a; });
  table.add("cvt.f64.bf16", [](BHalf a) -> double { return a; });
  return table.finish();
}

/// `text` works on %d1, %d2 and %d3, and leaves its result in %d0. Each half is tried in turn,
/// beside a half that holds other values.
template <typename Reference>
void addPaired(ScalarTable &table, const std::string &text, Reference reference) {
  for (const std::string &whole :
       {"mov.b64 %d1, {$1, $2}; mov.b64 %d2, {$2, $3}; mov.b64 %d3, {$3, $1};" + text +
            "mov.b64 {$0, _}, %d0;",
        "mov.b64 %d1, {$3, $1}; mov.b64 %d2, {$1, $2}; mov.b64 %d3, {$2, $3};" + text +
            "mov.b64 {_, $0}, %d0;"}) {
    if (text.find('?') != std::string::npos)
      table.addRounded(whole, reference);
    else
      table.add(whole, reference);
  }
}

KernelCase blackwell() {
  ScalarTable table("ptx-sm100", {}, {"sm_100", "8.8"});
  addPaired(table, "add.r?.f32x2 %d0, %d1, %d2;", [](float a, float b, float) { return a + b; });
  addPaired(table, "sub.r?.f32x2 %d0, %d1, %d2;", [](float a, float b, float) { return a - b; });
  addPaired(table, "mul.r?.f32x2 %d0, %d1, %d2;", [](float a, float b, float) { return a * b; });
  addPaired(table, "fma.r?.f32x2 %d0, %d1, %d2, %d3;",
            [](float a, float b, float c) { return std::fma(a, b, c); });
  addPaired(table, "add.rn.ftz.f32x2 %d0, %d1, %d2;",
            [](float a, float b, float) { return flushed(flushed(a) + flushed(b)); });
  // ptxas fuses these.
  addPaired(table, "{ .reg .b64 %x; mul.f32x2 %x, %d1, %d2; sub.f32x2 %d0, %d3, %x; }",
            [](float a, float b, float c) { return std::fma(-a, b, c); });

  table.addRounded("add.r?.f32.f16", [](Half a, float c) { return static_cast<float>(a) + c; });
  table.addRounded("sub.r?.f32.bf16", [](BHalf a, float c) { return static_cast<float>(a) - c; });
  table.addRounded("fma.r?.f32.f16", [](Half a, Half b, float c) { return std::fmaf(a, b, c); });
  table.add("min.abs.f32", [](float a, float b, float c) {
    return std::fmin(std::fmin(std::abs(a), std::abs(b)), std::abs(c));
  });
  table.add("max.NaN.abs.f32", [](float a, float b, float c) {
    const float greatest = std::max({std::abs(a), std::abs(b), std::abs(c)});
    return std::isunordered(a, b) || std::isnan(c) ? NAN : greatest;
  });
  return table.finish();
}

/// Groups of four lanes hold numbers, one NaN, only NaNs, or zeros of both signs.
float reducedValue(unsigned thread) {
  const float number = static_cast<float>(noise(thread) % 2001) / 8 - 125;
  const float ofGroup[] = {number, thread % 4 == thread / 16 % 4 ? -NAN : number, -NAN,
                           noise(thread) % 2 == 0 ? 0.0F : -0.0F};
  return ofGroup[thread / 4 % 4];
}

void addFloatReduction(StatementTable &table, const std::string &value, std::string_view name,
                       unsigned lanes) {
  const auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
  table.run(
      fmt::format("and.b32 %r3, %t, {}; shl.b32 %r3, {}, %r3; redux.sync.{}.f32 %r2, {}, %r3;",
                  32 - lanes, (uint64_t{1} << lanes) - 1, name, value));
  table.expect("%r2", 32, [&](unsigned thread) -> U32 {
    float total = NAN;
    bool anyNan = false;
    for (unsigned other = 0; other < lanes; ++other) {
      const float next = reducedValue(thread / lanes * lanes + other);
      total = (has("min") ? least : greatest)(total, has("abs") ? std::abs(next) : next);
      anyNan |= std::isnan(next);
    }
    return std::isnan(total) || (anyNan && has("NaN")) ? 0x7fffffff : std::bit_cast<U32>(total);
  });
}

KernelCase floatReductions() {
  StatementTable table("ptx-redux-f32", 64, {}, {"sm_100f", "8.8"});
  const std::string value =
      table.input(32, [](unsigned thread) { return std::bit_cast<U32>(reducedValue(thread)); });
  for (const char *name : {"min", "max", "min.abs", "max.NaN", "max.abs.NaN"})
    for (const unsigned lanes : {1, 4, 32})
      addFloatReduction(table, value, name, lanes);
  return table.finish();
}

} // namespace

std::vector<KernelCase> laterArithmeticCases() {
  return {signsOfExtremes(), hopper(), blackwell(), floatReductions()};
}

} // namespace irscope::test
