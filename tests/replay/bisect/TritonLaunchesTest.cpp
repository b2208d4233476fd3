#include "core/support/Files.h"
#include "replay/driver/RecordedInputs.h"
#include "replay/driver/Workers.h"
#include "tests/replay/bisect/Answer.h"
#include "tests/support/TestLaunch.h"

#include <cmath>

namespace irscope::test {
namespace {

using nlohmann::json;
using testing::Not;

class TritonLaunches : public testing::Test {
protected:
  void SetUp() override {
    if (!exists(python))
      GTEST_SKIP() << "scripts/setup-producers has not installed Triton";
    setenv("TRITON_PYTHON", python.c_str(), /*overwrite=*/0);
  }

  /// Saves the trace, and gives the PTX that Triton shipped.
  std::string compileDescriptors(const TestLaunch &made) const {
    const Finished compiled =
        runProgram({"env", "MLIR_ENABLE_DUMP=1", "TRITON_CACHE_DIR=" + (folder / "cache").string(),
                    python, "-B", sourcePath("tests/replay/bisect/programs/descriptors.py"),
                    std::to_string(made.launch.architecture)});
    saveWithLaunches(folder.write("test.log", compiled.err), trace, {made});
    return compiled.out;
  }

  const std::filesystem::path python = buildPath("producers/bin/python");
  const ScratchFolder folder;
  const std::string trace = folder / "test.irdb";
};

/// The source has 20 rows of 12 columns, 16 apart, and pads with NaN. The target has 24 rows of 16.
TestLaunch scaling() {
  std::vector<float> source(20 * 16);
  for (size_t i = 0; i < source.size(); ++i)
    source[i] = static_cast<float>(i);
  // In f8E5M2, 0x3C is 1 and each 4 more double it.
  std::vector<uint8_t> factors(16);
  for (size_t column = 0; column < 16; ++column)
    factors[column] = 0x3C + (4 * column);
  TestLaunch made("scale", 2, 64);
  made.buffer(bytesOf(source)).tensor("source", "f32", {20, 12}, {16, 1});
  made.buffer(bytesOf(std::vector<float>(24 * 16))).tensor("target", "f32", {24, 16}, {16, 1});
  made.buffer(bytesOf(factors), 3).tensor("factors", "f8E5M2", {16}, {1});
  made.launch.arguments[0].kind = made.launch.arguments[1].kind = LaunchArgument::Kind::Descriptor;
  made.launch.arguments[0].bits = 1;
  made.launch.sharedBytes = 4096;
  return made;
}

auto isScaled() {
  std::vector<double> wanted;
  for (int row = 0; row < 24; ++row)
    for (int column = 0; column < 16; ++column)
      wanted.push_back(row < 20 && column < 12 ? std::ldexp((row * 16) + column, column) : NAN);
  return testing::Pointwise(testing::NanSensitiveDoubleEq(), wanted);
}

TEST_F(TritonLaunches, DescriptorsRunFromTheFirstStageToTheShippedPtx) {
  const TestLaunch made = scaling();
  const std::string ptx = compileDescriptors(made);
  const size_t last = json::parse(runIrscope({"passes", trace, "--json"}).out)["stages"].size();
  for (const size_t stage : {size_t{1}, last / 2, last}) {
    const Finished replay = runIrscope({"replay", trace, std::to_string(stage), "--before",
                                        "--device=cpu", "--output", folder / "arrays"});
    ASSERT_EQ(replay.status, 0) << replay.out << replay.err;
    EXPECT_THAT(replay.out, AllOf(HasSubstr("block 64,1,1"), HasSubstr("16xf8E5M2, min 1,")));
    EXPECT_THAT(valuesOf(must(loadArray(folder / "arrays/arg11.npy"))), isScaled()) << stage;
  }

  const Workers workers(buildPath("bin"), {});
  const Bundle shipped =
      must(workers.compile(ptx, must(workers.entries(ptx, false)).at(0), "", {.required = false}));
  const Outcome outcome =
      must(workers.run(must(recordedJob(shipped, made.launch, made.before)), "cpu", {}));
  EXPECT_THAT(valuesOf(outcome.arguments.at(11).value()), isScaled());
}

TEST_F(TritonLaunches, DescriptorsBecomeTensorMapsWithTheSameArguments) {
  TestLaunch made = scaling();
  made.launch.architecture = 90;
  compileDescriptors(made);
  const size_t last = json::parse(runIrscope({"passes", trace, "--json"}).out)["stages"].size();
  for (const size_t stage : {size_t{1}, last / 2, last}) {
    const Finished replay = runIrscope({"replay", trace, std::to_string(stage), "--before",
                                        "--device=cpu", "--output", folder / "arrays"});
    ASSERT_EQ(replay.status, 0) << replay.out << replay.err;
    EXPECT_THAT(valuesOf(must(loadArray(folder / "arrays/arg11.npy"))), isScaled()) << stage;
  }
}

TEST_F(TritonLaunches, ASavedLogNeedsOnlyTheArraysOfItsDescriptors) {
  for (const int capability : {80, 100}) {
    TestLaunch made = scaling();
    made.launch.architecture = capability;
    compileDescriptors(made);
    const std::string log = folder / "test.log";
    // The rewrite of descriptors changes the signature, within one compilation.
    EXPECT_THAT(runIrscope({"passes", log}).out, Not(HasSubstr("COMPILATION")));
    const Finished replay = runIrscope(
        {"replay", log, "1", "--device=cpu", "--grid=1", "--arg=source=2x4xf32=1,2,3,4,5,6,7,8",
         "--arg=target=1x8xf32", "--arg=factors=16xf8E5M2=2", "--output", folder / "arrays"});
    ASSERT_EQ(replay.status, 0) << replay.out << replay.err;
    EXPECT_THAT(replay.out, HasSubstr("block 64,1,1"));
    EXPECT_THAT(valuesOf(must(loadArray(folder / "arrays/arg11.npy"))),
                ElementsAre(2, 4, 6, 8, 0, 0, 0, 0));
    EXPECT_THAT(runIrscope({"ptx", log, "1"}).out,
                HasSubstr(fmt::format(".target sm_{}", capability)));
  }
  EXPECT_EQ(Answer(folder / "test.log", {"--search-time=0"}).verdict(), "partial");
}

TEST_F(TritonLaunches, EachPhaseOfACacheFolderGetsItsTensorMaps) {
  TestLaunch made = scaling();
  made.launch.architecture = 90;
  compileDescriptors(made);
  const std::string cache = folder / "cache";
  const json stages = json::parse(runIrscope({"passes", cache, "--json"}).out)["stages"];
  ASSERT_GE(stages.size(), 4);
  for (size_t stage = stages.size() - 2; stage <= stages.size(); ++stage) {
    const Finished replay =
        runIrscope({"replay", cache, std::to_string(stage), "--device=cpu", "--grid=1",
                    "--arg=source=1x4xf32=1,2,3,4", "--arg=target=1x4xf32",
                    "--arg=factors=16xf8E5M2=2", "--output", folder / "arrays"});
    ASSERT_EQ(replay.status, 0) << replay.out << replay.err;
    EXPECT_THAT(valuesOf(must(loadArray(folder / "arrays/arg11.npy"))), ElementsAre(2, 4, 6, 8));
  }
}

TEST_F(TritonLaunches, TheInterpreterChecksTheSharedLowering) {
  ASSERT_EQ(runProgram({sourcePath("sample_dumps/remake-triton"), folder.path(), "add"}).status, 0);
  std::vector<float> x(300);
  std::vector<float> sums(x.size());
  for (size_t i = 0; i < x.size(); ++i) {
    x[i] = static_cast<float>(i) / 7;
    sums[i] = x[i] + x[i];
  }
  TestLaunch made("add", 2);
  made.buffer(bytesOf(x)).tensor("x", "f32", {300}, {1}).tensor("y", "f32", {300}, {1});
  made.buffer(std::string(1200, '\0')).tensor("out", "f32", {300}, {1}).scalar("count", "i32", 300);
  const auto bisectWith = [&](float factor) {
    std::vector<float> interpreted = sums;
    interpreted[5] *= factor;
    made.reference = {bytesOf(x), bytesOf(interpreted)};
    // With a second compilation, each is checked at its ends.
    const std::string log = must(readFile(folder / "add.log"));
    TestLaunch second = made;
    second.launch.compilation = 2;
    saveWithLaunches(folder.write("two.log", log + log), trace, {made, second});
    return Answer(trace, {"--search-time=0"});
  };
  const auto shared = Contains(HasSubstr("shared-lowering"));
  EXPECT_THAT(bisectWith(1).unchecked(), Not(shared));

  const Answer rounded = bisectWith(1.009F);
  EXPECT_THAT(rounded.unchecked(), shared);
  EXPECT_THAT(rounded.notes(), Contains(HasSubstr("interpreter rounds too differently")));

  const Answer missed = bisectWith(-1);
  EXPECT_EQ(missed.verdict(), "partial");
  EXPECT_THAT(missed.unchecked(), shared);
  EXPECT_THAT(missed.notes(), Contains(HasSubstr("not those of Triton's interpreter: arg2[5]")));
}

} // namespace
} // namespace irscope::test
