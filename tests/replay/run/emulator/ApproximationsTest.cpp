#include "tests/replay/run/emulator/RunBody.h"

#include <cmath>

namespace irscope::test {
namespace {

using testing::IsEmpty;

/// The statements take %r2 to %r3, both f32. All threads have the same `input`.
Outcome runOn(float input, std::string_view statements, uint64_t jitterSeed = 0) {
  Job job = kernelJob(
      kernelAround(fmt::format("ld.f32 %r2, [%in]; {} st.f32 [%out], %r3;", statements)), {},
      arrayOf<float>(ElementType::F32, {input}), arrayOf<float>(ElementType::F32, {0}));
  job.control.jitterSeed = jitterSeed;
  return runWell(std::move(job));
}

TEST(Approximations, TheCaveatNamesThoseThatRan) {
  const Outcome outcome = runOn(3, R"(setp.gt.f32 %p0, %r2, 0.0; @%p0 ex2.approx.ftz.f32 %r3, %r2;
                                      @!%p0 sin.approx.f32 %r3, %r2; div.full.f32 %r3, %r3, %r2;)");
  ASSERT_EQ(outcome.caveats.size(), 1U);
  EXPECT_EQ(outcome.caveats[0].kind, CaveatKind::Bounded);
  EXPECT_THAT(outcome.caveats[0].subjects, ElementsAre("div.full.f32", "ex2.approx.ftz.f32"));
  EXPECT_EQ(outcome.arguments[1]->at(0), 8.0F / 3);
  EXPECT_THAT(runOn(3, "div.rn.f32 %r3, 1.0, %r2; sqrt.rn.f32 %r3, %r3;").caveats, IsEmpty());
}

TEST(Approximations, AJitterSeedMovesEachByTheBoundOfThePtxIsa) {
  struct Row {
    const char *statements;
    float input;
    double exact, bound;
  };
  const Row rows[] = {
      {"ex2.approx.f32 %r3, %r2;", 0.5, std::sqrt(2), 0x1p-22},
      {"rcp.approx.f32 %r3, %r2;", 3, 1.0 / 3, 0x1p-25},
      {"div.full.f32 %r3, %r2, 7.0;", 10, 10.0 / 7, 0x1p-22},
      {"tanh.approx.f32 %r3, %r2;", 1, std::tanh(1), 0x1p-11 * std::tanh(1)},
      {"sin.approx.f32 %r3, %r2;", 3, std::sin(3), std::exp2(-20.5)},
      {"cos.approx.f32 %r2, %r2; mov.b32 %r3, %r2;", 30, std::cos(30), std::exp2(-14.7)},
      {"lg2.approx.f32 %r3, %r2;", 1.0625, std::log2(1.0625), 0x1p-22},
      {"cvt.rn.f16x2.f32 %r3, %r2, 0.0; tanh.approx.f16x2 %r3, %r3; mov.b32 {%h0, %h1}, %r3;"
       "cvt.f32.f16 %r3, %h1;",
       0x1p-8, std::tanh(0x1p-8), std::exp2(-10.987)},
      {"ex2.approx.f32 %r3, %r2;", 0, 1, 0},
      {"sqrt.rn.f32 %r3, %r2;", 4, 2, 0},
  };
  for (const auto &[statements, input, exact, bound] : rows) {
    std::vector<double> errors;
    for (uint64_t seed = 1; seed <= 12; ++seed)
      errors.push_back(runOn(input, statements, seed).arguments[1]->at(0) - exact);
    // The rounding of the exact result comes on top.
    EXPECT_NEAR(std::ranges::min(errors), -bound, bound / 2) << statements;
    EXPECT_NEAR(std::ranges::max(errors), bound, bound / 2) << statements;
  }
}

} // namespace
} // namespace irscope::test
