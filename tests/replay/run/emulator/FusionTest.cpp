// Each expectation is what the SASS from ptxas 13.0 does with these statements, for sm_90.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

/// What x * x loses to rounding, with x = 1 + 2^-12.
constexpr double lost = 0x1p-24;

/// %r2 holds x, %r3 its rounded square, and %r4 the negative of that. The result is in %r9.
double resultOf(std::string_view statements) {
  const std::string body =
      fmt::format("ld.v2.f32 {{%r2, %r3}}, [%in]; neg.f32 %r4, %r3; setp.gt.f32 %p0, %r2, 0.0; {} "
                  "st.f32 [%out], %r9;",
                  statements);
  return outputOf(kernelJob(kernelAround(body), {},
                            arrayOf<float>(ElementType::F32, {1 + 0x1p-12F, 1 + 0x1p-11F}),
                            arrayOf<float>(ElementType::F32, {9, 9})))[0];
}

TEST(Fusion, JoinsAProductAndASumThatNameNoRounding) {
  const std::pair<const char *, double> rows[] = {
      {"mul.f32 %r5, %r2, %r2; sub.f32 %r9, %r5, %r3;", lost},
      {"mul.f32 %r5, %r2, %r2; sub.f32 %r9, %r3, %r5;", -lost},
      {"mul.f32 %r5, %r2, %r2; add.f32 %r9, %r4, %r5;", lost},
      {"mul.ftz.f32 %r5, %r2, %r2; add.ftz.sat.f32 %r9, %r5, %r4;", lost},
      {"mul.f32 %r5, %r2, %r2; mov.b32 %r6, %r5; neg.f32 %r7, %r6; add.f32 %r9, %r7, %r3;", -lost},
      {"mul.f32 %r2, %r2, %r2; sub.f32 %r9, %r2, %r3;", lost},
      {"mul.f32 %r9, %r2, %r2; mov.b32 %r2, 0; bar.sync 0; sub.f32 %r9, %r9, %r3;", lost},
      {"mul.f32 %r5, %r2, %r2; @%p0 sub.f32 %r9, %r5, %r3;", lost},
      {"mul.f32 %r5, %r2, %r2; add.f32 %r6, %r5, %r4; sub.f32 %r9, %r5, %r3; add.f32 %r9, %r9, "
       "%r6;",
       2 * lost},
      {"ld.f32 %r7, [%in]; mul.f32 %r5, %r2, %r2; mul.f32 %r6, %r7, %r7; sub.f32 %r9, %r5, %r6;",
       lost},
  };
  for (const auto &[statements, expected] : rows)
    EXPECT_EQ(resultOf(statements), expected) << statements;
}

TEST(Fusion, LeavesTheRestAlone) {
  for (const char *statements :
       {"mul.rn.f32 %r5, %r2, %r2; sub.f32 %r9, %r5, %r3;",
        "mul.f32 %r5, %r2, %r2; sub.rn.f32 %r9, %r5, %r3;",
        "mul.ftz.f32 %r5, %r2, %r2; sub.f32 %r9, %r5, %r3;",
        "mul.f32 %r5, %r2, %r2; sub.f32 %r9, %r5, %r3; st.f32 [%out+4], %r5;",
        "mul.f32 %r5, %r2, %r2; abs.f32 %r5, %r5; sub.f32 %r9, %r5, %r3;",
        "mov.b32 %r5, %r4; @%p0 mul.f32 %r5, %r2, %r2; sub.f32 %r9, %r5, %r3;",
        "mul.f32 %r5, %r2, %r2; @!%p0 ret; sub.f32 %r9, %r5, %r3;"})
    EXPECT_EQ(resultOf(statements), 0) << statements;
}

TEST(Fusion, PrefersTheProductWithFewerUsesAndLeavesTheOtherRounded) {
  // %r5 and %r6 are equal products that ptxas cannot tell to be so.
  const std::string products =
      "ld.volatile.f32 %r7, [%in]; mul.f32 %r5, %r2, %r2; mul.f32 %r6, %r7, %r7;";
  const std::string keep = "st.f32 [%out+4], %r8;";
  EXPECT_EQ(resultOf(products + "sub.f32 %r9, %r5, %r6; add.f32 %r8, %r5, %r4;" + keep), -lost);
  EXPECT_EQ(resultOf(products + "add.f32 %r9, %r5, %r4; sub.f32 %r8, %r5, %r6;" + keep), 0);
}

TEST(Fusion, KeepsLoopsWhole) {
  EXPECT_EQ(resultOf(R"(mov.b32 %r9, 0; mov.b32 %r8, 0;
                        again: mov.b32 %r5, %r2; mul.f32 %r5, %r5, %r2; sub.f32 %r5, %r5, %r3;
                        add.f32 %r9, %r9, %r5; add.u32 %r8, %r8, 1; setp.lt.u32 %p1, %r8, 4;
                        @%p1 bra again;)"),
            4 * lost);
}

TEST(Fusion, CoversDoublesAndHalves) {
  // The squares of 1 + 2^-30 and of 1 + 2^-6.
  EXPECT_EQ(resultOf(R"(mov.b64 %d0, 0d3ff0000000400000; mul.f64 %d1, %d0, %d0;
                        sub.f64 %d1, %d1, 0d3ff0000000800000; cvt.rn.f32.f64 %r9, %d1;)"),
            0x1p-60);
  EXPECT_EQ(resultOf(R"(mov.b16 %h0, 0x3c10; mov.b16 %h1, 0x3c20; mul.f16 %h2, %h0, %h0;
                        sub.f16 %h2, %h2, %h1; cvt.f32.f16 %r9, %h2;)"),
            0x1p-12);
}

TEST(Fusion, NeverHappensInHostCode) {
  HostCode host;
  const Value x = 0x3ff0000000400000;
  const Value square = host.compute("mul.f64", x, x);
  host.store(host.argumentSlot(0), 0, host.compute("sub.f64", square, 0x3ff0000000800000));
  EXPECT_EQ(runWell(host.job({arrayOf<double>(ElementType::F64, {9})})).arguments[0]->at(0), 0);
}

} // namespace
} // namespace irscope::test
