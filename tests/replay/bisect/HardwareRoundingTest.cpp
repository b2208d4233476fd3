#include "tests/replay/bisect/SmallLogs.h"
#include "tests/replay/run/support/StandIn.h"

#include <cmath>

namespace irscope::test {
namespace {

using testing::Contains;

/// Each body makes %y of %x, in a kernel of one warp.
class HardwareRounding : public Bisect {
protected:
  Answer ofBodies(const std::vector<std::string> &bodies, double x,
                  std::vector<std::string> options = {}) const {
    std::string log;
    for (size_t i = 0; i < bodies.size(); ++i)
      log += fmt::format(R"(; *** IR Dump After Pass{} on [module] ***
; ModuleID = 'test'
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %out, float %x) {{
  {}
  store float %y, ptr %out
  ret void
}}
)",
                         i + 1, bodies[i]);
    options.insert(options.end(), {"--arch=sm_89", "--grid=1", "--block=32", "--arg=0=1xf32",
                                   fmt::format("--arg=1={}", x)});
    return ofLog(log, std::move(options));
  }

  std::string expectingFloat(double value) const {
    Array array{ElementType::F64, {1}, std::vector<std::byte>(8)};
    array.setBits(0, floatBits(array.type, value));
    return "--expect=arg0=@" + folder.write("want.npy", encodeNpy(array)).string();
  }
};

const std::string sum = "%y = fadd float %x, 32.0";

/// Adds 32 products of 1, whose code is 0x38, and one of the four bytes.
std::string fp8Product(uint32_t bytes) {
  return fmt::format(
      R"(%y = call float asm sideeffect "{{ .reg .f32 d<3>; mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {{$0, d0, d1, d2}}, {{$1, $1, $1, $1}}, {{$2, $2}}, {{$3, $3, $3, $3}}; }}", "=f,r,r,f"(i32 {}, i32 {}, float %x))",
      0x38383838, bytes);
}

TEST_F(HardwareRounding, TheCoarseSumsOfTensorCoresAreNotBlamed) {
  // With 13 bits, 2000.12 counts as 2000.
  const std::vector bodies{sum, fp8Product(0x38383838)};
  for (const Answer &answer :
       {ofBodies(bodies, 2000.12), ofBodies(bodies, 2000.12, {expectingFloat(2032.12)})}) {
    EXPECT_THAT(answer.statuses(), ElementsAre("ok", "ok"));
    EXPECT_THAT(answer.notes(), Contains(HasSubstr("summed exactly")));
  }
  EXPECT_EQ(ofBodies(bodies, 2000.12, {"--rtol=1e-5"}).verdict(), "culprit 2");
}

TEST_F(HardwareRounding, ASmallFaultBesideThemIs) {
  // A quarter of the factors are 0.9375, which takes 0.5 from the sum.
  EXPECT_EQ(ofBodies({sum, fp8Product(0x38383838), fp8Product(0x38383837)}, 2000.12).verdict(),
            "culprit 3");
}

TEST_F(HardwareRounding, TheSameHoldsForRunsOnAGpu) {
  if (!std::filesystem::exists(buildPath(standInFolder) / "libcuda.so.1"))
    GTEST_SKIP() << "built without the stand-in driver";
  ofBodies({sum, fp8Product(0x38383838), fp8Product(0x38383837)}, 2000.12);
  const Finished finished =
      runWithStandIn({"STAND_IN_ARCHITECTURE=89", buildPath("bin/irscope"), "bisect",
                      folder / "test.log", "--json", "--device=cuda", "--no-cache", "--arch=sm_89",
                      "--grid=1", "--block=32", "--arg=0=1xf32", "--arg=1=2000.12"});
  const nlohmann::json report = nlohmann::json::parse(finished.out);
  EXPECT_EQ(report.at("device"), "cuda");
  EXPECT_EQ(report.at("first"), 3);
}

const std::string tanhOfX = R"(%t = call float asm "tanh.approx.f32 $0, $1;", "=f,f"(float %x)
  %y = fmul float %t, )";

TEST_F(HardwareRounding, ExpectedValuesMayBeOffByTheBoundOfAnApproximation) {
  const std::vector bodies{tanhOfX + "1.0"};
  const Answer within = ofBodies(bodies, 1, {expectingFloat(std::tanh(1) * (1 + 0x1p-11))});
  EXPECT_THAT(within.statuses(), ElementsAre("ok"));
  EXPECT_THAT(within.notes(), Contains(HasSubstr("error bounds")));
  EXPECT_THAT(ofBodies(bodies, 1, {expectingFloat(std::tanh(1) * (1 + 0x1p-8))}).statuses(),
              ElementsAre("differs"));
}

TEST_F(HardwareRounding, TwoEmulatedStagesMayNot) {
  EXPECT_EQ(ofBodies({tanhOfX + "1.0", tanhOfX + "1.000244140625"}, 1).verdict(), "culprit 2");
}

} // namespace
} // namespace irscope::test
