// The video instructions beside their definitions in the PTX ISA.

#include "tests/replay/run/support/cases/ScalarTable.h"

#include <algorithm>
#include <cstdlib>

namespace irscope::test {
namespace {

using S32 = int32_t;
using U32 = uint32_t;
using S64 = int64_t;

S64 byteOf(U32 word, unsigned index) {
  return word >> 8 * index & 0xff;
}
S64 signedByteOf(U32 word, unsigned index) {
  return static_cast<int8_t>(byteOf(word, index));
}
S64 halfOf(U32 word, unsigned index) {
  return word >> 16 * index & 0xffff;
}
S64 signedHalfOf(U32 word, unsigned index) {
  return static_cast<int16_t>(halfOf(word, index));
}
S32 clampedToS32(S64 value) {
  return std::clamp<S64>(value, INT32_MIN, INT32_MAX);
}

void addScalar(ScalarTable &table) {
  table.add("vadd.s32.s32.u32", [](U32 a, U32 b) { return a + b; });
  table.add("vadd.s32.s32.s32.sat", [](S32 a, S32 b) { return clampedToS32(S64{a} + b); });
  table.add("vsub.u32.u32.u32.sat", [](U32 a, U32 b) { return a < b ? 0 : a - b; });
  table.add("vsub.s32.s32.u32 $0.b2, $1.b3, $2.b0, $3;", [](U32 a, U32 b, U32 c) -> U32 {
    const S64 part = signedByteOf(a, 3) - byteOf(b, 0);
    return (c & 0xff00ffff) | (part & 0xff) << 16;
  });
  table.add("vabsdiff.u32.s32.u32.add $0, $1.h1, $2.b1, $3;", [](U32 a, U32 b, U32 c) -> U32 {
    return std::abs(signedHalfOf(a, 1) - byteOf(b, 1)) + c;
  });
  table.add("vmin.s32.s32.u32", [](S32 a, U32 b) -> S32 { return std::min<S64>(a, b); });
  table.add("vmax.u32.u32.u32 $0.h0, $1.h0, $2.h1, $3;", [](U32 a, U32 b, U32 c) -> U32 {
    return halfOf(c, 1) << 16 | std::max(halfOf(a, 0), halfOf(b, 1));
  });
  // As on an H100. By the PTX ISA it would be the low half of the sum.
  table.add("vadd.u32.u32.u32 $0.h1, $1, $2, $3;",
            [](U32 a, U32 b, U32 c) -> U32 { return halfOf(a + b, 1) << 16 | halfOf(c, 0); });
  table.add("vadd.s32.s32.s32.min $0, $1.h0, $2.h0, $3;", [](U32 a, U32 b, S32 c) -> S32 {
    return std::min<S64>(signedHalfOf(a, 0) + signedHalfOf(b, 0), c);
  });
  table.add("vmin.u32.u32.u32.max $0, $1.b0, $2.b1, $3;", [](U32 a, U32 b, U32 c) {
    return std::max<U32>(std::min(byteOf(a, 0), byteOf(b, 1)), c);
  });
  table.add("vshl.u32.u32.u32.clamp", [](U32 a, Count n) { return n < 32 ? a << n : 0; });
  table.add("vshl.u32.u32.u32.wrap.add", [](U32 a, Count n, U32 c) { return (a << n % 32) + c; });
  table.add("vshr.s32.s32.u32.clamp", [](S32 a, Count n) { return a >> std::min<U32>(n, 31); });
  table.add("vshr.u32.s32.u32.sat.wrap", [](S32 a, Count n) { return std::max(a >> n % 32, 0); });
  table.add("vset.s32.u32.lt", [](S32 a, U32 b) -> U32 { return S64{a} < b; });
  table.add("vset.u32.u32.ne.add $0, $1.b0, $2.b0, $3;",
            [](U32 a, U32 b, U32 c) { return c + (byteOf(a, 0) != byteOf(b, 0)); });
  table.add("vmad.u32.u32.u32.po", [](U32 a, U32 b, U32 c) { return a * b + c + 1; });
  table.add("vmad.s32.s32.s32.sat $0, -$1, $2, $3;",
            [](S32 a, S32 b, S32 c) { return clampedToS32(c - S64{a} * b); });
  table.add("vmad.s32.s32.u32.shr7 $0, $1.h1, $2.h0, -$3;", [](U32 a, U32 b, S32 c) -> S32 {
    return (signedHalfOf(a, 1) * halfOf(b, 0) - c) >> 7;
  });
}

void addPacked(ScalarTable &table) {
  table.add("vadd4.u32.u32.u32.sat $0.b20, $1.b0123, $2.b4444, $3;",
            [](U32 a, U32 b, U32 c) -> U32 {
              const auto sum = [&](unsigned index) {
                return std::min<S64>(byteOf(a, index) + byteOf(b, 0), 255);
              };
              return (c & 0xff00ff00) | sum(1) << 16 | sum(3);
            });
  table.add("vabsdiff4.u32.s32.u32.add $0.b31, $1, $2, $3;", [](U32 a, U32 b, U32 c) -> U32 {
    return c + std::abs(signedByteOf(a, 1) - byteOf(b, 1)) +
           std::abs(signedByteOf(a, 3) - byteOf(b, 3));
  });
  table.add("vmax2.s32.s32.s32 $0, $1.h30, $2.h12, $3;", [](U32 a, U32 b, U32) -> U32 {
    return std::max(signedHalfOf(b, 1), signedHalfOf(a, 1)) << 16 |
           (std::max(signedHalfOf(a, 0), signedHalfOf(b, 0)) & 0xffff);
  });
  table.add("vset2.u32.u32.lt $0.h0, $1, $2, $3;",
            [](U32 a, U32 b, U32 c) { return (c & 0xffff0000) | (halfOf(a, 0) < halfOf(b, 0)); });
}

} // namespace

KernelCase videoCase() {
  ScalarTable table("ptx-video");
  addScalar(table);
  addPacked(table);
  return table.finish();
}

} // namespace irscope::test
