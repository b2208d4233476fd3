#include "core/support/Files.h"
#include "core/support/Text.h"
#include "tests/replay/bisect/SmallLogs.h"
#include "tests/replay/run/support/StandIn.h"

namespace irscope::test {
namespace {

const std::string tilingLog = sourcePath("sample_dumps/tiling-bug.log");

class Jobs : public Bisect {
protected:
  /// In the script, `"$@"` is the real runner, and `is N` holds in the Nth that starts.
  std::string runner(const std::string &script) const {
    const std::string counted = R"sh(n=1; until mkdir "$0.$n" 2>/dev/null; do n=$((n + 1)); done
      is() { [ $n = $1 ]; }
    )sh";
    return fmt::format("--runner=sh {} {}", folder.write("runner", counted + script).string(),
                       buildPath("bin/irscope-run").string());
  }
  bool hasStarted(int count) const { return exists(folder / fmt::format("runner.{}", count)); }
};

TEST_F(Jobs, GiveTheLocalAnswerFromNoMoreRunnersThanAskedFor) {
  const Answer remote(tilingLog, {runner(R"(exec "$@")"), "--jobs=3"});
  EXPECT_EQ(remote.verdict(), "culprit 2");
  EXPECT_EQ(remote.statuses(), Answer(tilingLog, {}).statuses());
  EXPECT_GT(remote.report.at("runCount"), 10);
  EXPECT_FALSE(hasStarted(4));
}

TEST_F(Jobs, AreInFlightTogetherThoughTheyOutnumberTheCores) {
  // The stages between the ends are held back until five runners are at work.
  const std::string gate = folder.write("gate.py", R"(import glob, sys, time
source = sys.stdin.buffer
while size := source.read(8):
    request = source.read(int.from_bytes(size, "little") + 1)
    while b"987650" in request and not glob.glob(sys.argv[1] + ".5"):
        time.sleep(0.01)
    sys.stdout.buffer.write(size + request)
    sys.stdout.flush()
)");
  std::vector dumps{storing(1), storing(2)};
  for (int value = 0; value < 6; ++value)
    dumps.insert(dumps.begin() + 1, storing(9876500 + value));
  EXPECT_EQ(of(dumps, {runner(fmt::format(R"(/usr/bin/python3 {} "$0" | "$@")", gate)), "--jobs=5"})
                .verdict(),
            "culprit 2");
  EXPECT_TRUE(hasStarted(5));
}

TEST_F(Jobs, TakeTurnsWhereTheyAreTimed) {
  const Answer answer(tilingLog, {runner(R"(exec "$@")"), "--jobs=3", "--by=time"});
  EXPECT_GT(answer.report.at("runCount"), 10);
  EXPECT_FALSE(hasStarted(2));
}

TEST_F(Jobs, SendALargeInputOnce) {
  const auto filling = [](int value) {
    return fmt::format(R"(func.func @f(%x: memref<500000xi32>) {{
  %v = arith.constant {} : i32
  affine.store %v, %x[0] : memref<500000xi32>
  return
}})",
                       value);
  };
  const Answer answer = of({filling(1), filling(2), filling(3)},
                           {runner(R"(tee "$0.sent" | "$@")"), "--jobs=1", "--search-time=0"});
  EXPECT_EQ(answer.verdict(), "culprit 2");
  EXPECT_THAT(file_size(folder / "runner.sent"),
              AllOf(testing::Gt(2'000'000), testing::Lt(3'000'000)));
}

TEST_F(Jobs, ThatAreLostGoToAnotherRunner) {
  const Answer answer(tilingLog, {runner(R"(is 1 && exit 1
      is 2 && { dd bs=1 count=100 status=none | "$@"; exit; }
      exec "$@")"),
                                  "--jobs=1"});
  EXPECT_EQ(answer.verdict(), "culprit 2");
  EXPECT_TRUE(hasStarted(3));
}

TEST_F(Jobs, DoNotWaitForARunnerThatIsStillInTheQueue) {
  EXPECT_EQ(
      Answer(tilingLog, {runner(R"(is 1 || exec sleep 600; exec "$@")"), "--jobs=4"}).verdict(),
      "culprit 2");
}

TEST_F(Jobs, OneRunnerOutlastsFaultsAndHangs) {
  const std::string endless =
      "func.func @f(%out: memref<i32>) {\n  cf.br ^again\n^again:\n  cf.br ^again\n}";
  const std::string failing = R"(func.func @f(%out: memref<i32>) {
  %no = arith.constant false
  cf.assert %no, "no"
  return
})";
  const Answer answer = of({storing(1), failing, endless, storing(1, 1)},
                           {runner(R"(exec "$@")"), "--jobs=1", "--timeout=0.3", "--all"});
  EXPECT_THAT(answer.statuses(), ElementsAre("ok", "fault", "timeout", "ok"));
  EXPECT_FALSE(hasStarted(2));
}

TEST_F(Jobs, ARunnerThatNeverAnswersIsAnError) {
  for (const auto &[script, cause] :
       {std::pair("echo no such node >&2", "no such node"),
        {R"(echo Welcome; exec "$@")", "something other than an answer"}}) {
    const Finished finished = runIrscope({"bisect", tilingLog, runner(script), "--jobs=2"});
    EXPECT_EQ(finished.status, 4);
    EXPECT_THAT(finished.err, HasSubstr(cause));
  }
  for (const char *option : {"--jobs=0", "--jobs=x", "--jobs=1000"})
    EXPECT_EQ(runIrscope({"bisect", tilingLog, option}).status, 2) << option;
}

TEST_F(Jobs, OnAGpuShareOneContextAndLeaveNothingInIt) {
  if (!exists(buildPath(standInFolder) / "libcuda.so.1"))
    GTEST_SKIP() << "built without the stand-in driver";
  const Finished finished =
      runWithStandIn({"STAND_IN_RETAINS=" + (folder / "retains").string(), buildPath("bin/irscope"),
                      "bisect", tilingLog, "--device=cuda", "--no-cache"});
  EXPECT_EQ(finished.status, 1) << finished.err;
  const std::string text = must(readFile(folder / "retains"));
  const std::vector<std::string_view> retains = splitLines(text);
  // The first is for the list of devices.
  ASSERT_GT(retains.size(), 5);
  EXPECT_EQ(retains[1], "new");
  EXPECT_THAT(std::span(retains).subspan(2), testing::Each("0"));
}

} // namespace
} // namespace irscope::test
