// Stages that only the user's iree-opt can lower, and reproducers for it.

#include "core/support/Files.h"
#include "tests/app/Running.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstring>
#include <numbers>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Floats = std::vector<float>;

constexpr size_t npyHeaderBytes = 128;

auto isNear(const Floats &expected) {
  return testing::Pointwise(testing::FloatNear(1e-4), expected);
}

constexpr std::string_view torchSquare = R"(
func.func @main(%x: !torch.vtensor<[3],f32>) -> !torch.vtensor<[3],f32> {
  %two = torch.constant.int 2
  %y = torch.aten.pow.Tensor_Scalar %x, %two : !torch.vtensor<[3],f32>, !torch.int -> !torch.vtensor<[3],f32>
  return %y : !torch.vtensor<[3],f32>
})";

class WithoutIreeOpt : public testing::Test {
protected:
  /// irscope with a cache of its own, and only these settings for finding iree-opt.
  Finished irscope(const Words &arguments) const {
    Words command{"env", "-u", "IREE_OPT", "XDG_CACHE_HOME=" + (folder / "cache").string()};
    command.insert(command.end(), settings.begin(), settings.end());
    command.push_back(buildPath("bin/irscope"));
    command.insert(command.end(), arguments.begin(), arguments.end());
    return runProgram(command);
  }

  json report(Words arguments) const {
    arguments.insert(arguments.begin() + 1, "--json");
    return json::parse(irscope(arguments).out);
  }

  std::string script(const std::string &name, const std::string &code) const {
    create_directories((folder / name).parent_path());
    const fs::path path = folder.write(name, "#!/bin/sh\n" + code + "\n");
    permissions(path, fs::perms::owner_all);
    return path;
  }

  ScratchFolder folder;
  Words settings{"PATH=/none"};
};

TEST_F(WithoutIreeOpt, TheReasonSaysWhatToDo) {
  const json replay = report({"replay", folder.write("in.mlir", torchSquare), "1"});
  EXPECT_EQ(replay["status"], "unsupported");
  EXPECT_THAT(replay["reason"].get<std::string>(), AllOf(HasSubstr("`torch."), HasSubstr("PATH")));
  EXPECT_EQ(report({"doctor"})["ireeOpt"], nullptr);
}

TEST_F(WithoutIreeOpt, OneThatCannotReadTheStageIsQuoted) {
  settings = {"IREE_OPT=" + script("old", "echo 'in:2:3: error: unknown op' >&2; exit 1")};
  const json replay = report({"replay", folder.write("in.mlir", torchSquare), "1"});
  EXPECT_EQ(replay["status"], "unsupported");
  EXPECT_THAT(replay["reason"].get<std::string>(),
              AllOf(HasSubstr("error: unknown op"), HasSubstr("IREE_OPT")));
}

TEST_F(WithoutIreeOpt, ItIsFoundBesideTheCompiler) {
  const std::string real = script("real/iree-opt", "");
  create_directory(folder / "links");
  create_symlink(script("real/iree-compile", ""), folder / "links/iree-compile");
  settings = {"PATH=" + (folder / "links").string()};
  EXPECT_EQ(report({"doctor"})["ireeOpt"], fs::canonical(real).string());
  EXPECT_THAT(irscope({"doctor"}).out, HasSubstr("real/iree-opt"));
}

class IreeOpt : public WithoutIreeOpt {
protected:
  void SetUp() override {
    if (!exists(tools / "iree-opt"))
      GTEST_SKIP() << "IREE is not installed; run scripts/setup-producers";
    settings = {"IREE_OPT=" + (tools / "iree-opt").string()};
  }

  Words compileCommand(const std::string &source, const std::string &phase) const {
    return {tools / "iree-compile",     source, "--iree-hal-target-device=cuda",
            "--iree-cuda-target=sm_80", "-o",   "/dev/null",
            "--compile-to=" + phase};
  }

  /// The path of the log.
  std::string compile(const std::string &source, const std::string &phase,
                      const Words &flags = {"--mlir-disable-threading"}) const {
    Words command = compileCommand(source, phase);
    command.emplace_back("--mlir-print-ir-after-all");
    command.insert(command.end(), flags.begin(), flags.end());
    return folder.write("compile.log", runProgram(command).err);
  }

  std::string lastStageOf(const std::string &log, const std::string &pass) const {
    return to_string(report({"passes", log, "--pass", pass})["stages"].back()["index"]);
  }

  /// `@FILE`, for an array whose shape is as in `2, 3`.
  std::string array(const std::string &name, const std::string &shape, const Floats &values) const {
    std::string bytes = fmt::format(
        "\x93NUMPY\x01{0}\x76{0}{{'descr': '<f4', 'fortran_order': False, 'shape': ({1},), }}",
        '\0', shape);
    bytes.resize(npyHeaderBytes - 1, ' ');
    bytes += '\n';
    bytes.append(reinterpret_cast<const char *>(values.data()), values.size() * sizeof(float));
    return "@" + folder.write(name + ".npy", bytes).string();
  }

  Floats resultOf(const std::string &file, const std::string &stage, const Words &inputs) const {
    Words command{"replay", file, stage, "--device", "cpu", "-o", folder / "out"};
    for (size_t i = 0; i < inputs.size(); ++i)
      command.insert(command.end(), {"--arg", fmt::format("{}={}", i, inputs[i])});
    const Finished finished = irscope(command);
    if (finished.status != 0)
      throw std::runtime_error(finished.out + finished.err);
    const std::string bytes = must(readFile(folder / "out/result0.npy"));
    const size_t start = bytes.find('\n') + 1;
    Floats values((bytes.size() - start) / sizeof(float));
    std::memcpy(values.data(), bytes.data() + start, bytes.size() - start);
    return values;
  }

  Floats resultOf(std::string_view module, const Words &inputs) const {
    return resultOf(folder.write("in.mlir", module), "1", inputs);
  }

  const fs::path tools = sourcePath("build/producers/bin");
  const std::string onnxLayer = sourcePath("tests/app/programs/onnx-layer.mlir");
};

TEST_F(IreeOpt, EveryStageOfAnOnnxModelRunsInOneCompilation) {
  const std::string log = compile(onnxLayer, "input", {"--iree-opt-level=O3"});
  EXPECT_EQ(report({"passes", log})["stages"].back()["compilation"], 1);
  // [1, 0] gives [1.5, -6], and then [1.5, 0].
  const float first = 1 / (1 + std::exp(-1.5F));
  const json bisection = report({"bisect", log, "--input", onnxLayer, "--all", "--search-time", "0",
                                 "--device", "cpu", "--arg", "0=" + array("x", "1, 2", {1, 0}),
                                 "--expect", "result0=" + array("y", "1, 2", {first, 1 - first})});
  EXPECT_EQ(bisection["entry"], "main");
  EXPECT_EQ(bisection["reference"], 0);
  int ran = 0;
  for (const json &stage : bisection["stages"]) {
    EXPECT_THAT(stage["status"].get<std::string>(), testing::AnyOf("ok", "skipped")) << stage;
    ran += stage["status"] == "ok" ? 1 : 0;
  }
  EXPECT_GE(ran, 20);
}

TEST_F(IreeOpt, ThePassesThatItRunsStayUnchecked) {
  const std::string source = folder.write("in.mlir", torchSquare);
  const std::string log = compile(source, "input");
  const json bisection =
      report({"bisect", log, "--input", source, "--search-time", "0", "--device", "cpu"});
  const auto kindAt = [&](const std::string &pass) -> json {
    const int stage = std::stoi(lastStageOf(log, pass));
    if (bisection["stages"][stage]["clearance"] == "cleared")
      return "cleared";
    for (const json &range : bisection["unchecked"])
      if (range["first"] <= stage && stage <= range["last"])
        return range["kind"];
    return nullptr;
  };
  EXPECT_EQ(kindAt("convert-torch-to-linalg"), "shared-lowering");
  EXPECT_EQ(kindAt("torch-iree-set-strict-symbolic-shapes"), "cleared");
  EXPECT_THAT(resultOf(log, lastStageOf(log, "iree-auto-input-conversion"),
                       {array("x", "3", {-3, 0.5, 2})}),
              isNear({9, 0.25, 4}));
}

TEST_F(IreeOpt, AFunctionsDumpGetsItsResourcesFromALaterOne) {
  // It is too large for iree-opt to be given its data.
  std::string weights;
  for (int i = 0; i < 2048; ++i)
    weights += i % 2 == 0 ? "0000803F" : "00000040";
  const std::string log = compile(folder.write("in.mlir", R"(
func.func @main(%x: !torch.vtensor<[2048],f32>) -> !torch.vtensor<[],f32> {
  %w = torch.vtensor.literal(dense_resource<w> : tensor<2048xf32>) : !torch.vtensor<[2048],f32>
  %y = torch.aten.dot %x, %w : !torch.vtensor<[2048],f32>, !torch.vtensor<[2048],f32> -> !torch.vtensor<[],f32>
  return %y : !torch.vtensor<[],f32>
}
{-# dialect_resources: { builtin: { w: "0x04000000)" + weights +
                                                              "\" } } #-}"),
                                  "input");
  EXPECT_THAT(resultOf(log, "1", {"2048xf32=1"}), isNear({3072}));
}

TEST_F(IreeOpt, AnOnnxConstantWithoutDataKeepsItsName) {
  const auto program = [](std::string_view constant) {
    return fmt::format(R"(
func.func @main() -> !torch.vtensor<[4],f32> attributes {{torch.onnx_meta.opset_version = 20 : si64}} {{
  %w = {} !torch.vtensor<[4],f32>
  return %w : !torch.vtensor<[4],f32>
}})",
                       constant);
  };
  EXPECT_EQ(resultOf(program("torch.operator \"onnx.Constant\"() {torch.onnx.value = "
                             "dense_resource<w> : tensor<4xf32>} : () ->"),
                     {}),
            resultOf(program("torch.vtensor.literal(dense_resource<w> : tensor<4xf32>) :"), {}));
}

TEST_F(IreeOpt, StableHloHasLoopsAndFourierTransforms) {
  const Floats x{1, -2, 3, 5, 0, 7, -1, 4};
  Floats expected(5);
  for (size_t k = 0; k < expected.size(); ++k)
    for (size_t n = 0; n < x.size(); ++n)
      expected[k] += 4 * x[n] * std::cos(static_cast<float>(k * n) * std::numbers::pi_v<float> / 4);
  EXPECT_THAT(resultOf(R"(
func.func @main(%x: tensor<8xf32>) -> tensor<5xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %v = %x) : tensor<i32>, tensor<8xf32>
  cond {
    %c = stablehlo.compare LE, %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %j = stablehlo.add %i, %one : tensor<i32>
    %w = stablehlo.add %v, %v : tensor<8xf32>
    stablehlo.return %j, %w : tensor<i32>, tensor<8xf32>
  }
  %f = stablehlo.fft %r#1, type = RFFT, length = [8] : (tensor<8xf32>) -> tensor<5xcomplex<f32>>
  %y = stablehlo.real %f : (tensor<5xcomplex<f32>>) -> tensor<5xf32>
  return %y : tensor<5xf32>
})",
                       {array("x", "8", x)}),
              isNear(expected));
}

TEST_F(IreeOpt, AReprintMendsWhatNoPrinterWouldWrite) {
  const std::string_view module = R"(
util.func public @main(%x: tensor<2xf32>) -> tensor<2xf32> { %y = util.optimization_barrier %x
  : tensor<2xf32> %z = arith.negf %y : tensor<2xf32> util.return %z : tensor<2xf32> })";
  EXPECT_THAT(resultOf(module, {array("x", "2", {1, -2})}), isNear({-1, 2}));
  settings = {"IREE_OPT=/none"};
  EXPECT_EQ(report({"replay", folder / "in.mlir", "1"})["status"], "unsupported");
}

TEST_F(IreeOpt, TosaOfANewerMlir) {
  EXPECT_THAT(resultOf(R"(
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = tosa.clamp %x min_val(0.0 : f32) max_val(1.0 : f32) : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
})",
                       {array("x", "3", {-1, 0.5, 2})}),
              isNear({0, 0.5, 1}));
}

TEST_F(IreeOpt, QuantizationRoundsToEvenAndSaturates) {
  EXPECT_THAT(resultOf(R"(
#all = affine_map<(d0) -> (d0)>
#none = affine_map<(d0) -> ()>
util.func public @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %scale = arith.constant 0.5 : f32
  %zero = arith.constant 3 : i64
  %empty = tensor.empty() : tensor<3xi8>
  %q = iree_linalg_ext.quantize_affine <indexing_maps = [#all, #none, #none, #all], quant_min = -128, quant_max = 127> ins(%x, %scale, %zero : tensor<3xf32>, f32, i64) outs(%empty : tensor<3xi8>) -> tensor<3xi8>
  %y = arith.sitofp %q : tensor<3xi8> to tensor<3xf32>
  util.return %y : tensor<3xf32>
})",
                       {array("x", "3", {1.25, -4, 100})}),
              isNear({5, -5, 127}));
}

TEST_F(IreeOpt, WinogradsTransformsConvolve) {
  const std::string log =
      compile(folder.write("in.mlir", R"(
func.func @main(%x: tensor<1x4x4x1xf32>, %w: tensor<3x3x1x1xf32>) -> tensor<1x2x2x1xf32> {
  %zero = arith.constant dense<0.0> : tensor<1x2x2x1xf32>
  %y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x4x4x1xf32>, tensor<3x3x1x1xf32>) outs(%zero : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %y : tensor<1x2x2x1xf32>
})"),
              "preprocessing",
              {"--iree-preprocessing-pass-pipeline=builtin.module(util.func(iree-linalg-ext-"
               "convert-conv2d-to-winograd{replace-all-convs}))"});
  const std::string stage = lastStageOf(log, "iree-linalg-ext-convert-conv2d-to-winograd");
  ASSERT_THAT(irscope({"show", log, stage}).out, HasSubstr("winograd.input_transform"));
  EXPECT_THAT(resultOf(log, stage,
                       {array("x", "1, 4, 4, 1", {1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 1, 0, 3, 0, 0, 0}),
                        array("w", "3, 3, 1, 1", {1, 2, 3, 4, 5, 6, 7, 8, 9})}),
              isNear({1 + 9, 6 + 8, 6 + 21, 5}));
}

TEST_F(IreeOpt, ItRunsOnlyWhereNeededAndIsPartOfTheCacheKey) {
  const std::string calls = folder.write("calls", "");
  const auto install = [&](const std::string &note) {
    settings = {"IREE_OPT=" + script("opt", fmt::format(R"(echo {} >>'{}'; exec '{}' "$@")", note,
                                                        calls, (tools / "iree-opt").string()))};
  };
  const std::string log = compile(folder.write("in.mlir", torchSquare), "input");
  const auto callsOf = [&](const Words &command) {
    folder.write("calls", "");
    irscope(command);
    return must(readFile(calls));
  };
  install("old");
  const std::string last = lastStageOf(log, "iree-auto-input-conversion");
  const std::string converted = folder.write("late.mlir", irscope({"show", log, last}).out);
  EXPECT_EQ(callsOf({"ptx", converted, "1"}), "");

  const Words bisect{"bisect", log, "--to", "2", "--search-time", "0", "--device", "cpu"};
  EXPECT_THAT(callsOf(bisect), HasSubstr("old"));
  EXPECT_EQ(callsOf(bisect), "");
  install("newer");
  EXPECT_THAT(callsOf(bisect), HasSubstr("newer"));
}

TEST_F(IreeOpt, ARecordedCompilerBringsItsOwn) {
  settings = {"PATH=/usr/bin:/bin"};
  Words command{"record", "-o", folder / "trace.irdb", "--"};
  std::ranges::copy(compileCommand(folder.write("in.mlir", torchSquare), "input"),
                    std::back_inserter(command));
  ASSERT_EQ(irscope(command).status, 0);
  EXPECT_EQ(report({"doctor"})["ireeOpt"], (tools / "iree-opt").string());
  EXPECT_THAT(resultOf(folder / "trace.irdb", "2", {array("x", "3", {1, 2, 3})}),
              isNear({1, 4, 9}));
}

TEST_F(IreeOpt, AReproducerHoldsOneDispatchAndGivesTheLogsError) {
  // IREE 3.14 cannot distribute the second dispatch.
  const std::string log = compile(sourcePath("tests/app/programs/onnx-quantized.mlir"),
                                  "executable-targets", {"--mlir-disable-threading"});
  for (const char *pass : {"iree-llvmgpu-vector-distribute", "iree-llvmgpu-lower-executable-target",
                           "iree-hal-translate-all-executables"}) {
    SCOPED_TRACE(pass);
    const json reproducer = report({"export", log, "--reproducer", lastStageOf(log, pass)});
    const std::string text = reproducer["text"];
    EXPECT_THAT(text, AllOf(HasSubstr("dispatch_1"), Not(HasSubstr("dispatch_0"))));
    const std::string errors = runProgram({tools / "iree-opt", reproducer["command"][1]}, text).err;
    EXPECT_THAT(errors.substr(std::min(errors.find("error: "), errors.size())),
                testing::StartsWith("error: 'func.func' op failed to distribute"));
  }
  EXPECT_THAT(
      irscope({"export", log, "--reproducer", lastStageOf(log, "iree-hal-resolve-device-aliases")})
          .err,
      HasSubstr("--iree-cuda-target"));
}

} // namespace
} // namespace irscope::test
