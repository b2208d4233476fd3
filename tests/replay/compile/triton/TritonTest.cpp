#include "replay/compile/Dependencies.h"
#include "replay/compile/FrontEnds.h"
#include "replay/compile/triton/TritonFrontEnd.h"
#include "tests/replay/compile/Checked.h"
#include "tests/replay/compile/Products.h"
#include "tests/replay/driver/KernelLogs.h"
#include "tests/support/Process.h"

#include <cmath>
#include <cstdlib>
#include <numeric>
#include <regex>

namespace irscope::test {
namespace {

/// Sets TRITON_PYTHON for one test.
class Triton : public testing::Test {
protected:
  void TearDown() override { usePython(original_); }

  static void usePython(const std::string &python) { setenv("TRITON_PYTHON", python.c_str(), 1); }

  /// Stands a shell script in for Python. Its second argument is the stage.
  void useScript(const std::string &code) {
    const auto path = folder.write("python", "#!/bin/sh\n" + code + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    usePython(path);
  }

  void useInstalledTriton() {
    usePython(original_.empty() ? buildPath("producers/bin/python").string() : original_);
  }

  /// Empty where Triton is not installed.
  std::filesystem::path makeLog(const std::string &kernel) {
    useInstalledTriton();
    const Finished made =
        runProgram({sourcePath("sample_dumps/remake-triton"), folder.path(), kernel});
    if (made.status != 0 && made.status != 77)
      throw std::runtime_error(made.err);
    return made.status == 0 ? folder / (kernel + ".log") : std::filesystem::path();
  }

  ScratchFolder folder;

private:
  std::string original_ = std::getenv("TRITON_PYTHON") ? std::getenv("TRITON_PYTHON") : "";
};

std::string kernel(std::string_view attributes, std::string_view parameters) {
  return fmt::format("module attributes {{{}}} {{\n"
                     "tt.func private @helper() {{\ntt.return\n}}\n"
                     "tt.func public @kernel({}) {{\ntt.return\n}}\n}}\n",
                     attributes, parameters);
}

Result<Bundle> compile(const std::string &stage, const LaunchOptions &launch = {}) {
  const FrontEnd &frontEnd = frontEndFor(stage);
  return frontEnd.compile(stage, {TRY(frontEnd.findEntries(stage)).at(0), "", launch});
}

TEST_F(Triton, TheSignatureNeedsNoTriton) {
  useScript("exit 1");
  const std::string stage =
      kernel("", "%arg0: !tt.ptr<f16> {tt.divisibility = 16 : i32} loc(\"x\"), "
                 "%n: i64 {tt.divisibility = 16 : i32}, %arg2: f32 loc(\"a.py\":1:2), "
                 "%q: !tt.ptr<f8E4M3FN>");
  EXPECT_THAT(
      must(frontEndFor(stage).findEntries(stage)),
      ElementsAre(Signature{
          "kernel",
          {{.kind = ParameterKind::Pointer, .type = ElementType::F16, .name = "x"},
           {.type = ElementType::I64, .role = "a multiple of 16", .multipleOf = 16, .name = "n"},
           {.type = ElementType::F32},
           {.kind = ParameterKind::Pointer, .type = ElementType::F8E4M3FN, .name = "q"}}}));
}

TEST_F(Triton, WhatCannotBeLaunchedSaysWhy) {
  EXPECT_THAT(mustFail(compile(kernel("ttg.target = \"hip:gfx942\"", ""))),
              failsAs(ErrorKind::Unsupported, "hip:gfx942"));
  EXPECT_THAT(
      mustFail(compile("module attributes {\"ttg.num-warps\" = 4 : i32} {\nllvm.func @k("
                       "%d: !llvm.ptr {nvvm.grid_constant}) attributes {nvvm.kernel} {\n}\n}")),
      failsAs(ErrorKind::Unsupported, "only its TTGIR shows"));
  EXPECT_THAT(mustFail(compile(kernel("", ""), {.block = Dim3{96, 1, 1}})),
              failsAs(ErrorKind::BadInput, "num_warps"));
}

TEST_F(Triton, APythonThatFailsIsNamedWithItsCause) {
  usePython(folder / "absent");
  EXPECT_THAT(mustFail(compile(kernel("", ""))), failsAs(ErrorKind::Environment, "absent"));
  useScript("exit 77");
  EXPECT_THAT(mustFail(compile(kernel("", ""))),
              failsAs(ErrorKind::Environment, "cannot import Triton"));
  useScript("kill -SEGV $$");
  EXPECT_THAT(mustFail(compile(kernel("", ""))), failsAs(ErrorKind::Unsupported, "signal 11"));
  useScript("echo \"error: $3 $(grep -c tt.return \"$2\")\" >&2; exit 1");
  EXPECT_THAT(mustFail(compile(kernel("", ""), {.block = Dim3{256, 1, 1}})),
              failsAs(ErrorKind::Unsupported, R"("ttir", "capability": 80, "warps": 8,)"));
}

TEST_F(Triton, OnlyAStageThatCannotBeParsedPointsToAnotherRelease) {
  useInstalledTriton();
  if (tritonFrontEnd.findDependencies().empty())
    GTEST_SKIP() << "Triton is not installed";
  const auto refusalOf = [](std::string_view operation) {
    return mustFail(
               compile(fmt::format(
                   "module {{\ntt.func public @kernel(%p: !tt.ptr<f32>) {{\n{}\ntt.return\n}}\n}}",
                   operation)))
        .message;
  };
  EXPECT_THAT(refusalOf("tt.from_a_later_release"), HasSubstr("TRITON_PYTHON"));
  for (const char *operation :
       {"%r = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<8xi32>",
        "%x = tt.load %p : !tt.ptr<f32>\n%y = tt.fp_to_fp %x, rounding = rtne : f32 -> f8E4M3FN\n"
        "%q = tt.bitcast %p : !tt.ptr<f32> -> !tt.ptr<f8E4M3FN>\ntt.store %q, %y : "
        "!tt.ptr<f8E4M3FN>"})
    EXPECT_THAT(refusalOf(operation), testing::Not(HasSubstr("TRITON_PYTHON")));
}

TEST_F(Triton, ASourceIsCheckedForWhatItPromises) {
  useInstalledTriton();
  if (tritonFrontEnd.findDependencies().empty())
    GTEST_SKIP() << "Triton is not installed";
  const Checked source(R"(module {
tt.func public @kernel(%p: !tt.ptr<f32>, %start: i32, %n: i32, %step: i32, %live: i32) {
  %zero = arith.constant 0 : i32
  %positive = arith.cmpi sgt, %n, %zero : i32
  llvm.intr.assume %positive : i1
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %starts = tt.splat %start : i32 -> tensor<8xi32>
  %ns = tt.splat %n : i32 -> tensor<8xi32>
  %sum = arith.addi %starts, %range : tensor<8xi32>
  %index = arith.remsi %sum, %ns {tt.contiguity = dense<4> : tensor<1xi32>, tt.divisibility = dense<4> : tensor<1xi32>} : tensor<8xi32>
  %ps = tt.splat %p : !tt.ptr<f32> -> tensor<8x!tt.ptr<f32>>
  %at = tt.addptr %ps, %index : tensor<8x!tt.ptr<f32>>, tensor<8xi32>
  %lives = tt.splat %live : i32 -> tensor<8xi32>
  %mask = arith.cmpi slt, %range, %lives : tensor<8xi32>
  %x = tt.load %at, %mask : tensor<8x!tt.ptr<f32>>
  %third = arith.constant dense<0.333333343> : tensor<8xf32>
  %y = arith.mulf %x, %third : tensor<8xf32>
  scf.for %i = %zero to %n step %step : i32 {
    tt.store %at, %y : tensor<8x!tt.ptr<f32>>
  }
  tt.return
}
})");
  EXPECT_EQ(source.bundle().openLaunch, OpenLaunch{});
  EXPECT_EQ(source.faultOn({"16xf32", "8", "12", "12", "8"}), "");
  EXPECT_THAT(source.run({"16xf32", "8", "12", "12", "8"}).undefined, testing::IsEmpty());
  EXPECT_EQ(source.run({"16xf32", "8", "12", "12", "7"}).undefined.size(), 1);
  EXPECT_THAT(source.faultOn({"16xf32", "8", "0", "1", "8"}), isUndefined("", "assumes"));
  EXPECT_THAT(source.faultOn({"16xf32", "8", "10", "1", "8"}),
              isUndefined("arith.remsi", "contiguity"));
  EXPECT_THAT(source.faultOn({"16xf32", "2", "16", "1", "8"}),
              isUndefined("arith.remsi", "divisibility"));
  EXPECT_THAT(source.faultOn({"16xf32", "8", "12", "0", "8"}), isUndefined("scf.for", "step"));
}

TEST_F(Triton, TheLlvmDialectRunsWhereTritonCannotReadIt) {
  useScript("exit 1");
  const auto trace = must(openTrace(sourcePath("sample_dumps/triton-softmax.log")));
  ReplayRequest request = requestFor(3);
  request.compile.launch.grid = Dim3{2, 1, 1};
  request.arguments = {{0, "200xf32"}, {1, "200xf32"}, {2, "100"}};
  const Replay replay = replayStage(*trace, request);
  ASSERT_FALSE(replay.error) << replay.error->message;
  EXPECT_THAT(replay.warnings, Contains(HasSubstr("irscope's own LLVM")));

  std::vector<double> expected = valuesOf(replay.inputs[0]);
  for (auto row = expected.begin(); row != expected.end(); row += 100) {
    std::transform(row, row + 100, row, [](double x) { return std::exp(x); });
    const double sum = std::accumulate(row, row + 100, 0.0);
    std::transform(row, row + 100, row, [&](double x) { return x / sum; });
  }
  EXPECT_THAT(valuesOf(replay.outputs.at(1).value),
              testing::Pointwise(testing::DoubleNear(1e-6), expected));
}

TEST_F(Triton, EachLevelOfAMatmulMatches) {
  const std::filesystem::path log = makeLog("matmul");
  if (log.empty())
    GTEST_SKIP() << "Triton is not installed";
  const auto trace = must(openTrace(log));
  for (const char *pass :
       {"TritonCombineOps", "TritonGPUCoalesce", "TritonGPUPrefetch", "ConvertTritonGPUToLLVM"}) {
    SCOPED_TRACE(pass);
    const auto stage = std::ranges::find(trace->stages(), pass, &Stage::pass);
    ASSERT_NE(stage, trace->stages().end());
    ReplayRequest request = requestFor(stage->index);
    request.compile.launch.grid = Dim3{2, 1, 1};
    request.arguments = {{0, "64x96xf16"}, {1, "96x32xf16"}, {2, "64x32xf32"}, {3, "96"}};
    const Replay replay = replayStage(*trace, request);
    ASSERT_FALSE(replay.error) << replay.error->message;
    EXPECT_THAT(replay.warnings, IsEmpty());
    EXPECT_THAT(
        valuesOf(replay.outputs.at(2).value),
        testing::Pointwise(testing::DoubleNear(1e-4),
                           productOf(valuesOf(replay.inputs[0]), valuesOf(replay.inputs[1]), 96)));
  }
}

/// The stages of a softmax, whose reductions pass through shared memory.
class TritonSoftmax : public Triton {
protected:
  void SetUp() override {
    const std::filesystem::path log = makeLog("softmax");
    if (log.empty())
      GTEST_SKIP() << "Triton is not installed";
    trace_ = must(openTrace(log));
  }

  /// Replays the result of `pass`, in which `pattern` has become `replacement`.
  Replay replayAfter(std::string_view pass, const char *pattern = "$^",
                     const char *replacement = "") const {
    const auto stage = std::ranges::find(trace_->stages(), pass, &Stage::pass);
    if (stage == trace_->stages().end())
      throw std::runtime_error(fmt::format("the log lacks {}", pass));
    ReplayRequest request = requestFor(stage->index);
    request.compile.edit = must(replayModule(*trace_, stage->index, Side::After));
    std::string &text = request.compile.edit->text;
    text = std::regex_replace(text, std::regex(pattern), replacement);
    request.compile.launch.grid = Dim3{2, 1, 1};
    request.arguments = {{0, "400xf32"}, {1, "400xf32"}, {2, "200"}};
    return replayStage(*trace_, request);
  }

  std::vector<std::string> passesAfter(std::string_view pass) const {
    const auto stage = std::ranges::find(trace_->stages(), pass, &Stage::pass);
    return must(compile(must(replayModule(*trace_, stage->index, Side::After)).text,
                        {.grid = Dim3{1, 1, 1}}))
        .loweringPasses;
  }

private:
  std::shared_ptr<const Trace> trace_;
};

auto redoes(const std::string &pass) {
  return testing::AllOf(testing::Field(&Caveat::kind, CaveatKind::Redone),
                        testing::Field(&Caveat::subjects, Contains(pass)));
}

TEST_F(TritonSoftmax, TheLoweringNamesItsPassesAndHasNoOptimizer) {
  const std::vector<std::string> passes = passesAfter("TritonCombineOps");
  EXPECT_THAT(passes,
              testing::IsSupersetOf({"convert-triton-to-tritongpu", "triton-nvidia-gpu-membar",
                                     "convert-triton-gpu-to-llvm"}));
  for (const char *optimizer : {"canonicalize", "cse", "inline", "tritongpu-accelerate-matmul"})
    EXPECT_THAT(passes, testing::Not(Contains(optimizer)));
  EXPECT_THAT(passesAfter("ConvertTritonGPUToLLVM"),
              testing::Not(Contains("convert-triton-gpu-to-llvm")));
}

TEST_F(TritonSoftmax, WhatAStageLacksIsRedoneAndSaidToBe) {
  EXPECT_THAT(replayAfter("TritonCombineOps").bundle->caveats, IsEmpty());
  EXPECT_THAT(replayAfter("TritonGPUCoalesce").bundle->caveats,
              testing::UnorderedElementsAre(redoes("allocate-shared-memory-nv"),
                                            redoes("triton-nvidia-gpu-membar")));
  EXPECT_THAT(replayAfter("TritonNvidiaGPUMembar").bundle->caveats, IsEmpty());
  EXPECT_THAT(replayAfter("TritonNvidiaGPUMembar", "ttg.barrier local.*").bundle->caveats,
              ElementsAre(redoes("triton-nvidia-gpu-membar")));
}

TEST_F(TritonSoftmax, WhatAStageStatesIsNotRepaired) {
  EXPECT_FALSE(replayAfter("AllocateSharedMemoryNv").error);
  const Replay small = replayAfter("AllocateSharedMemoryNv", "ttg.shared = \\d+", "ttg.shared = 4");
  EXPECT_EQ(small.error.value().kind, ErrorKind::Fault);
  const Replay racy = replayAfter("TritonGPUGlobalScratchAllocationPass", "ttg.barrier local.*");
  EXPECT_EQ(racy.error.value().kind, ErrorKind::Fault);
}

TEST_F(Triton, ItsSettingsAreAmongTheDependencies) {
  useScript("echo " + folder.path().string());
  const std::vector<std::string> plain = compilerDependencies();
  for (const char *name : {"DISABLE_MMA_V3", "TRITON_OVERRIDE_ARCH"}) {
    setenv(name, "secret", 1);
    EXPECT_NE(compilerDependencies(), plain) << name;
    EXPECT_THAT(compilerDependencies(), testing::Each(testing::Not(HasSubstr("secret"))));
    unsetenv(name);
  }
  EXPECT_EQ(compilerDependencies(), plain);
}

} // namespace
} // namespace irscope::test
