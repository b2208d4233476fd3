#include "core/trace/Trace.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cstring>

namespace irscope::test {
namespace {

using namespace testing;
using Kind = LaunchArgument::Kind;
using Words = std::vector<std::string>;

std::string script(const std::string &name) {
  return sourcePath("tests/record/triton/scripts/" + name);
}

std::vector<float> sequence(int first, int count, float factor) {
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return static_cast<float>(first++) * factor; });
  return values;
}

class Script : public Test {
protected:
  void SetUp() override {
    if (!std::filesystem::exists(python_))
      GTEST_SKIP() << python_ << " is missing; scripts/setup-producers installs it, and needs "
                   << "micromamba for PyTorch";
    std::filesystem::create_directory(scratch_ / "tmp");
  }

  /// With a home of its own, and no GPU.
  Finished irscope(const Words &arguments) const {
    Words command{"env",
                  "--unset=TRITON_PYTHON",
                  "--unset=XDG_CACHE_HOME",
                  "CUDA_VISIBLE_DEVICES=",
                  "TRITON_DEFAULT_FP_FUSION=1",
                  "HOME=" + scratch_.path().string(),
                  "TMPDIR=" + (scratch_ / "tmp").string()};
    command.insert(command.end(), variables_.begin(), variables_.end());
    command.push_back(buildPath("bin/irscope"));
    command.insert(command.end(), arguments.begin(), arguments.end());
    return runProgram(command);
  }

  Finished record(const Words &command, Words options = {}) {
    options.insert(options.begin(), {"record", "-o", file_});
    options.emplace_back("--");
    options.insert(options.end(), command.begin(), command.end());
    Finished run = irscope(options);
    EXPECT_EQ(run.status, 0) << run.err;
    trace_ = must(Trace::open(file_));
    return run;
  }

  Words caseNamed(const std::string &name) const { return {python_, script("cases.py"), name}; }

  int commandStatus() const {
    return trace_->recording().value_or(Recording{{}, -1}).commandStatus;
  }

  std::vector<float> floats(TensorId id) const {
    const std::string bytes = must(trace_->tensor(id));
    std::vector<float> values(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  std::string log() const {
    std::string text;
    must(trace_->exportLog([&](std::string_view part) { text += part; }));
    return text;
  }

  Words warnings() const {
    Words messages;
    for (const Warning &warning : trace_->warnings())
      messages.push_back(warning.message);
    return messages;
  }

  const RecordedLaunch &launchOf(std::string_view kernel) const {
    const auto &launches = trace_->launches();
    return launches.at(std::ranges::find(launches, kernel, &RecordedLaunch::kernel) -
                       launches.begin());
  }

  ScratchFolder scratch_;
  std::string python_ = buildPath("producers/bin/python");
  std::string file_ = scratch_ / "run.irdb";
  Words variables_{"PYTHONDONTWRITEBYTECODE=1"};
  std::shared_ptr<const Trace> trace_;
};

class TorchScript : public Script {
protected:
  TorchScript() { python_ = buildPath("producers/torch/bin/python"); }
};

TEST_F(Script, RecordsACompileAndLeavesTheScriptAsItWas) {
  variables_.insert(variables_.end(), {"TRITON_DEBUG=0", "TRITON_REDIS_HOST=secret"});
  const Finished run = record(caseNamed("compile_only"));
  EXPECT_THAT(run.out, StartsWith("out\n"));
  EXPECT_THAT(run.err, AllOf(StartsWith("secret\n"), Not(HasSubstr("IR Dump"))));
  EXPECT_EQ(commandStatus(), 7);

  // The second compile is a hit in the cache.
  const std::vector<Stage> &stages = trace_->stages();
  ASSERT_THAT(stages, SizeIs(Gt(50)));
  EXPECT_THAT(stages, Each(Field(&Stage::compilation, 1)));
  EXPECT_EQ(stages.back().language, Language::Ptx);
  EXPECT_THAT(std::span(stages).first(stages.size() - 1),
              Each(Field(&Stage::verdict, Ne(Verdict::Unknown))));
  EXPECT_THAT(trace_->launches(), IsEmpty());
  EXPECT_THAT(log(), Not(AnyOf(HasSubstr("secret"), HasSubstr("padding"))));
  EXPECT_THAT(
      trace_->recording(),
      Optional(AllOf(Field(&Recording::compiler, "Triton 3.9.0"),
                     Field(&Recording::settings, "TRITON_DEBUG=0 TRITON_DEFAULT_FP_FUSION=1"))));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / ".triton"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch_ / "tmp"));
}

TEST_F(Script, RecordsTheSameUnderTheUsersOwnPathAndDumps) {
  const Words plain = caseNamed("repeats");
  record(plain);
  const size_t stageCount = trace_->stages().size();
  Words command{"env", "PYTHONPATH=" + scratch_.path().string(), "MLIR_ENABLE_DUMP=1"};
  command.insert(command.end(), plain.begin(), plain.end());
  EXPECT_THAT(record(command).err, HasSubstr("IR Dump Before"));
  EXPECT_EQ(trace_->stages().size(), stageCount);
  EXPECT_THAT(trace_->launches(), Not(IsEmpty()));
}

TEST_F(Script, CompilesWhatTheUsersCacheHolds) {
  const std::string cache = "TRITON_CACHE_DIR=" + (scratch_ / "cache").string();
  ASSERT_EQ(runProgram({"env", cache, python_, script("cases.py"), "compile_scale"}).status, 0);
  variables_.push_back(cache);
  record(caseNamed("compile_scale"));
  EXPECT_THAT(trace_->stages(), SizeIs(Gt(50)));
}

TEST_F(Script, RunsTheUsersSitecustomizeInAPythonWithoutTriton) {
  scratch_.write("sitecustomize.py", "mark = 'mine'\n");
  variables_.push_back("PYTHONPATH=" + scratch_.path().string());
  const Finished run = irscope({"record", "-o", file_, "--", "/usr/bin/python3", "-c",
                                "import sitecustomize; print(sitecustomize.mark)"});
  EXPECT_THAT(run.out, StartsWith("mine\n"));
}

TEST_F(Script, PrefersALaunchOfANewShapeAndOutlivesAnAbruptExit) {
  const Finished run = record(caseNamed("repeats"));
  EXPECT_EQ(commandStatus(), 0) << run.err;
  EXPECT_NE(run.err.find("PTX emulator"), std::string::npos);
  EXPECT_EQ(run.err.find("PTX emulator"), run.err.rfind("PTX emulator"));
  const std::vector<RecordedLaunch> &launches = trace_->launches();
  ASSERT_THAT(launches, SizeIs(2));
  EXPECT_THAT(launches[0].grid, ElementsAre(2, 1, 1));
  EXPECT_THAT(launches[0].block, ElementsAre(128, 1, 1));
  EXPECT_EQ(launches[0].configuration, "BLOCK=64, num_warps=4, num_stages=3");
  EXPECT_EQ(launches[0].device, "cpu");
  ASSERT_THAT(launches[1].arguments, SizeIs(4));
  EXPECT_EQ(launches[1].arguments[2], (LaunchArgument{"count", Kind::Scalar, "i32", 50}));
  EXPECT_EQ(launches[1].arguments[3].bits, std::bit_cast<uint32_t>(3.0F));
  EXPECT_EQ(floats(launches[0].buffers[1].after), sequence(0, 100, 3));
  EXPECT_EQ(launches[0].buffers[0].before, launches[0].buffers[0].after);
  EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr("--launches"), EndsWith(": scale"))));
}

TEST_F(Script, SaysThatItHoldsTensorsAndExportsNoByteOfThem) {
  EXPECT_THAT(record(caseNamed("repeats")).err, HasSubstr("holds your tensors"));
  const std::string shared = scratch_ / "shared.irdb";
  ASSERT_EQ(irscope({"export", file_, "--without-tensors", "-o", shared}).status, 0);
  const auto tensorsIn = [&](const std::string &file) {
    return runProgram({"sqlite3", "-readonly", file_,
                       "SELECT count(*) FROM tensor WHERE instr(readfile('" + file + "'), zstd)"})
        .out;
  };
  EXPECT_NE(tensorsIn(file_), "0\n");
  EXPECT_EQ(tensorsIn(shared), "0\n");
  const auto copy = must(Trace::open(shared));
  EXPECT_EQ(copy->launches().at(0).arguments, trace_->launches().at(0).arguments);
  EXPECT_EQ(irscope({"replay", shared, "1"}).status, 0);
}

TEST_F(Script, KeepsOnlySizesPastTheLimitOfBytes) {
  record(caseNamed("run_scale"), {"--tensor-limit", "0"});
  EXPECT_EQ(commandStatus(), 0);
  EXPECT_THAT(launchOf("scale").buffers,
              AllOf(SizeIs(2), Each(FieldsAre(400, _, TensorId{0}, TensorId{0}, TensorId{0}))));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("--tensor-limit")));
}

TEST_F(Script, RaisesAKernelsFaultAndKeepsThatLaunch) {
  const Finished run = record(caseNamed("overrun"));
  EXPECT_EQ(commandStatus(), 1);
  EXPECT_THAT(run.err, ContainsRegex("EmulatorError: .*out.of.bounds"));
  ASSERT_THAT(trace_->launches(), SizeIs(2));
  const RecordedLaunch &launch = trace_->launches().back();
  EXPECT_EQ(launch.device, "");
  EXPECT_EQ(floats(launch.buffers[0].before), sequence(0, 50, 1));
}

TEST_F(Script, FollowsThreadsForksShellsAndGluon) {
  const Finished run = record({"sh", "-c", R"("$0" "$1" everywhere)", python_, script("cases.py")});
  EXPECT_EQ(commandStatus(), 0) << run.err;
  Words seen;
  for (const RecordedLaunch &launch : trace_->launches())
    seen.push_back(fmt::format("{} {} {}", launch.compilation, launch.kernel, launch.grid[0]));
  EXPECT_THAT(seen, ElementsAre("1 scale 4", "2 scale 1", "3 scale 2", "4 count_up 1"));
}

TEST_F(Script, ExplainsAFailedPass) {
  const Finished run = irscope({"explain", "--", python_, script("cases.py"), "failing_pass"});
  EXPECT_THAT(run.out, ContainsRegex("failed at stage [0-9]+, tritongpu-coalesce"));
  EXPECT_THAT(run.err, AllOf(HasSubstr("number of warps"), Not(HasSubstr("IR Dump"))));
}

TEST_F(Script, KeepsTheReportOfACompileThatDies) {
  const Finished run = record(caseNamed("dying_compile"));
  EXPECT_EQ(commandStatus(), 128 + SIGABRT);
  EXPECT_THAT(run.err, HasSubstr("secret\nLLVM ERROR: out of luck\n"));
  EXPECT_THAT(log(), AllOf(HasSubstr("LLVM ERROR: out of luck"), Not(HasSubstr("secret"))));
  ASSERT_THAT(trace_->stages(), Not(IsEmpty()));
  EXPECT_EQ(trace_->stages().back().argument, "triton-loop-unroll");
  EXPECT_FALSE(trace_->stages().back().failed);
}

TEST_F(Script, ExplainsAnErrorBeforeTheFirstPass) {
  const Finished run = irscope({"explain", "--", python_, script("cases.py"), "bad_source"});
  EXPECT_THAT(run.out,
              HasSubstr("refused does not compile: CompileTimeAssertionFailure: not this kernel"));
}

TEST_F(Script, ReplaysWithThePythonThatWasRecorded) {
  record(caseNamed("run_scale"));
  const Finished run = irscope({"replay", file_, "1", "--device", "cpu"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("297"));
}

TEST_F(TorchScript, PassesItsOwnAssertionsWithAReferenceFromTheInterpreter) {
  const Finished run = record({python_, script("model.py")}, {"--interpret"});
  // The larger tile works on 64 columns for the sake of 40.
  EXPECT_THAT(run.out, StartsWith("passed with {'TILE': 16}\n")) << run.err;
  std::map<int, Words> seen;
  for (const RecordedLaunch &launch : trace_->launches()) {
    seen[launch.compilation].push_back(fmt::format("{} {}", launch.kernel, launch.grid));
    EXPECT_THAT(launch.buffers, Each(Field(&LaunchBuffer::reference, Ne(0)))) << launch.kernel;
  }
  EXPECT_THAT(seen, ElementsAre(Pair(1, ElementsAre("attention [2, 2, 1]")),
                                Pair(2, ElementsAre("matmul [4, 3, 1]", "matmul [4, 3, 1]")),
                                Pair(3, ElementsAre("matmul [2, 2, 1]"))));
  const LaunchBuffer &product = launchOf("matmul").buffers.at(2);
  EXPECT_THAT(floats(product.reference), Pointwise(FloatNear(1e-4), floats(product.after)));
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(TorchScript, BisectsToAFaultyPassInOneCommand) {
  variables_.insert(variables_.end(), {"PYTHONPATH=" + script("faulty"),
                                       "FAULT=accelerate_matmul|arith.cmpi sge|arith.cmpi sgt"});
  const Finished run = irscope({"bisect", "--json", "--", python_, script("model.py")});
  EXPECT_THAT(run.err, HasSubstr("AssertionError"));
  ASSERT_EQ(run.status, 1) << run.out << run.err;
  EXPECT_THAT(nlohmann::json::parse(run.out).at("culprit").dump(),
              HasSubstr("tritongpu-accelerate-matmul"));
}

TEST_F(TorchScript, BlamesNoPassForTheOrderOfASumInBf16) {
  const Finished run = irscope({"bisect", "--", python_, script("narrow_sum.py")});
  EXPECT_THAT(run.out, AllOf(StartsWith("Partial"), HasSubstr("may sum in bf16")));
}

TEST_F(TorchScript, CapturesEachKindOfArgument) {
  const Finished run = record({python_, script("tensors.py")}, {"--arch", "sm_89", "--interpret"});
  ASSERT_THAT(run.out, StartsWith("passed\n")) << run.err;

  const RecordedLaunch &views = launchOf("shifted");
  EXPECT_EQ(views.architecture, 89);
  EXPECT_THAT(views.arguments,
              ElementsAre(LaunchArgument{"source", Kind::Tensor, "f32", 0, 0, 0, {10}, {2}},
                          LaunchArgument{"target", Kind::Tensor, "f32", 0, 0, 8, {10}, {1}},
                          LaunchArgument{"step", Kind::Scalar, "i32", 2},
                          LaunchArgument{"sizes.0", Kind::Scalar, "i32", 10},
                          LaunchArgument{"sizes.1", Kind::Scalar, "f32", 0x3F000000}));
  ASSERT_THAT(views.buffers, SizeIs(1));
  EXPECT_EQ(views.buffers[0].misalignment, 1001 * sizeof(float) % 256);
  EXPECT_EQ(floats(views.buffers[0].before), sequence(1001, 19, 1));
  EXPECT_EQ(views.buffers[0].reference, views.buffers[0].after);

  const RecordedLaunch &narrow = launchOf("narrow");
  EXPECT_THAT(narrow.arguments, ElementsAre(Field(&LaunchArgument::type, "bf16"),
                                            Field(&LaunchArgument::type, "f8E4M3FN")));
  EXPECT_THAT(narrow.buffers, Each(Field(&LaunchBuffer::reference, 0)));
  EXPECT_THAT(warnings(), Contains(AllOf(HasSubstr("bf16 or fp8"), EndsWith(": narrow"))));

  const RecordedLaunch &tiles = launchOf("tiles");
  EXPECT_EQ(launchOf("square").compilation, tiles.compilation + 1);
  EXPECT_EQ(
      tiles.arguments.at(0),
      (LaunchArgument{"source", Kind::Descriptor, "f32", 0, 0, 0, {12, 16}, {16, 1}, {8, 16}}));
  EXPECT_EQ(tiles.buffers.at(1).reference, tiles.buffers.at(1).after);
}

TEST_F(TorchScript, EmulatesAndReplaysTensorMapsAndClusters) {
  for (const char *architecture : {"sm_90", "sm_100"}) {
    const Finished run = record({python_, script("hopper.py")}, {"--arch", architecture});
    ASSERT_THAT(run.out, StartsWith("passed\n")) << run.err;
    for (const size_t stage : {size_t{1}, trace_->stages().size()}) {
      const Finished replay = irscope({"replay", file_, std::to_string(stage)});
      EXPECT_THAT(replay.out, HasSubstr("grid 4,1,1")) << replay.err;
      EXPECT_EQ(replay.status, 0) << replay.out;
    }
  }
}

TEST_F(TorchScript, EmulatesWhereTritonIsTheFirstToImportPyTorch) {
  const Finished run = record(caseNamed("run_scale"));
  EXPECT_EQ(commandStatus(), 0) << run.err;
  EXPECT_EQ(launchOf("scale").device, "cpu");
}

TEST_F(TorchScript, WaitsForAMockGpuButNotWithinAGraph) {
  const Finished run = record(caseNamed("mock_gpu"));
  EXPECT_EQ(commandStatus(), 0) << run.err;
  EXPECT_THAT(run.err, Not(HasSubstr("emulator")));
  ASSERT_THAT(trace_->launches(), SizeIs(1));
  const RecordedLaunch &launch = launchOf("scale");
  EXPECT_EQ(launch.device, "cuda");
  EXPECT_EQ(launch.architecture, 86);
  EXPECT_EQ(floats(launch.buffers[0].before), sequence(0, 100, 1));
  EXPECT_EQ(floats(launch.buffers[1].after), sequence(0, 100, 3));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("CUDA graph")));
}

TEST_F(TorchScript, CapturesTheKernelsOfTorchCompile) {
  const Finished run = record({python_, script("compiled.py")});
  ASSERT_THAT(run.out, StartsWith("passed\n")) << run.err;
  EXPECT_THAT(trace_->launches(),
              AllOf(Not(IsEmpty()), Each(Field(&RecordedLaunch::kernel, StartsWith("triton_")))));
}

TEST_F(TorchScript, WarnsOfAStoreBeyondAView) {
  record({python_, script("mistakes.py"), "view"});
  EXPECT_THAT(warnings(), Contains(AllOf(HasSubstr("outside a view"), HasSubstr("element 500"))));
}

TEST_F(TorchScript, SaysThatAKernelWithoutItsMaskIsTheBug) {
  const Finished run = irscope({"bisect", "--", python_, script("mistakes.py"), "mask"});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.out, HasSubstr("next: fix that operation"));
}

// Triton 3.9.0 takes remainders of negative numbers to count up, and so widens the load wrongly
// once a layout lets it: https://github.com/triton-lang/triton/issues/7749
TEST_F(TorchScript, DoubtsTheLoweringWhereOnlyLayoutsChange) {
  const nlohmann::json report = nlohmann::json::parse(
      irscope({"bisect", "--json", "--", python_, script("mistakes.py"), "ring"}).out);
  EXPECT_THAT(
      report.at("summary").get<std::string>(),
      AllOf(HasSubstr("tritongpu-coalesce"), HasSubstr("suspect convert-triton-gpu-to-llvm")));
  // The indices within a change of layout are no values of the kernel.
  EXPECT_THAT(report.at("culprit").at("operation").dump(), Not(HasSubstr("e-4")));
}

} // namespace
} // namespace irscope::test
