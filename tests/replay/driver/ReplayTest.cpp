#include "replay/driver/Doctor.h"
#include "tests/replay/driver/KernelLogs.h"

namespace irscope::test {
namespace {

namespace fs = std::filesystem;

/// `func.func VISIBILITY @NAME`, which gives its argument plus `addend`.
std::string adder(const std::string &name, int addend, const std::string &visibility = "") {
  return fmt::format(R"(func.func {} @{}(%x: i32) -> i32 {{
  %c = arith.constant {} : i32
  %y = arith.addi %x, %c : i32
  return %y : i32
}})",
                     visibility, name, addend);
}

const std::string callsHelperTwice = R"(func.func @main(%x: i32) -> i32 {
  %y = call @helper(%x) : (i32) -> i32
  %z = call @helper(%y) : (i32) -> i32
  return %z : i32
})";

class Replays : public testing::Test {
protected:
  Replay replay(const std::string &log, const ReplayRequest &request) {
    return replayStage(*must(openTrace(folder.write(fmt::format("{}.log", ++logCount_), log))),
                       request);
  }

  double resultOf(const std::string &log, ReplayRequest request) {
    request.arguments = {{0, "100"}};
    const Replay done = replay(log, request);
    if (done.error)
      throw std::runtime_error(done.error->message);
    return done.outputs.at(0).value.at(0);
  }

  /// Replays a sound stage where one worker is a shell script.
  Replay replayWithWorker(const std::string &worker, const std::string &script) {
    for (const char *program : {"irscope-compile", "irscope-run"}) {
      fs::remove(folder / program);
      if (program != worker)
        fs::create_symlink(buildPath("bin") / program, folder / program);
    }
    fs::permissions(folder.write(worker, "#!/bin/sh\n" + script), fs::perms::owner_all);
    ReplayRequest request = requestFor(1);
    request.compile.programFolder = folder.path();
    return replay(logOf({adder("f", 1)}), request);
  }

  ScratchFolder folder;

private:
  int logCount_ = 0;
};

TEST_F(Replays, AsksWhichOfSeveralEntries) {
  const std::string log = logOf({"module {\n" + adder("one", 1) + '\n' + adder("two", 2) + "\n}"});
  ReplayRequest request = requestFor(1);
  EXPECT_THAT(*replay(log, request).error, failsAs(ErrorKind::BadInput, "--entry: one, two"));
  request.compile.entry = "three";
  EXPECT_THAT(*replay(log, request).error, failsAs(ErrorKind::BadInput, "it has: one, two"));
  request.compile.entry = "@two";
  EXPECT_EQ(resultOf(log, request), 102);
}

TEST_F(Replays, StartsFromTheRealEntryWhileOnlyAHelperIsShown) {
  for (const char *visibility : {"", "private"}) {
    const std::string log =
        logOf({adder("helper", 1, visibility), adder("helper", 5, visibility), callsHelperTwice});
    EXPECT_EQ(resultOf(log, requestFor(1)), 102);
    EXPECT_EQ(resultOf(log, requestFor(3)), 110);
    EXPECT_THAT(messagesOf(replay(log, requestFor(1)).caveats), ElementsAre(HasSubstr("@main")));
    EXPECT_THAT(replay(log, requestFor(3)).caveats, IsEmpty());
  }
}

TEST_F(Replays, BorrowsANamedEntryThatIsDumpedLater) {
  const std::string log = logOf({adder("one", 1), adder("two", 2)});
  ReplayRequest request = requestFor(1);
  request.compile.entry = "two";
  EXPECT_EQ(resultOf(log, request), 102);
  EXPECT_THAT(messagesOf(replay(log, request).caveats), ElementsAre(HasSubstr("@two")));
}

TEST_F(Replays, TakesTheInputOfAStageOnRequest) {
  ReplayRequest request = requestFor(2);
  request.compile.side = Side::Before;
  EXPECT_EQ(resultOf(logOf({adder("f", 1), adder("f", 2)}), request), 101);
}

TEST_F(Replays, PassesOverAnEarlyStageThatDoesNotParse) {
  const std::string log =
      logOf({"func.func @f(%x: i32) -> i32 {\n  %y = private.bump %x : i32\n  return %y : i32\n}",
             adder("f", 1)});
  EXPECT_THAT(*replay(log, requestFor(1)).error, failsAs(ErrorKind::Unsupported, "private"));
  EXPECT_EQ(resultOf(log, requestFor(2)), 101);
}

TEST_F(Replays, SaysWhenNothingRanOnTheDevice) {
  EXPECT_THAT(replay(logOf({adder("f", 1)}), requestFor(1)).warnings,
              Contains(HasSubstr("nothing ran on the device")));
}

TEST_F(Replays, ABrokenWorkerIsAnError) {
  for (const char *worker : {"irscope-compile", "irscope-run"}) {
    const Replay crashed = replayWithWorker(worker, "echo last words >&2; kill -ABRT $$");
    EXPECT_EQ(statusOf(crashed), "error");
    EXPECT_THAT(crashed.error->message,
                AllOf(HasSubstr(worker), HasSubstr("signal 6"), HasSubstr("last words")));
    EXPECT_THAT(*replayWithWorker(worker, "echo nonsense").error,
                failsAs(ErrorKind::Environment, "cannot read the answer"));
  }
}

TEST_F(Replays, AHungCompilerIsAnErrorAndNotATimeout) {
  fs::permissions(folder.write("irscope-compile", "#!/bin/sh\nexec sleep 600"),
                  fs::perms::owner_all);
  const auto trace = must(openTrace(folder.write("log", logOf({adder("f", 1)}))));
  EXPECT_THAT(mustFail(compileStage(
                  *trace, {.stage = 1, .timeoutSeconds = 0.1, .programFolder = folder.path()})),
              failsAs(ErrorKind::Environment, "irscope-compile did not finish"));
}

TEST_F(Replays, StopsOnRequest) {
  std::stop_source stop;
  stop.request_stop();
  ReplayRequest request = requestFor(1);
  request.compile.stop = stop.get_token();
  EXPECT_EQ(replay(logOf({adder("f", 1)}), request).error->kind, ErrorKind::Cancelled);
}

TEST_F(Replays, LateStagesHaveTheFirstStagesSignature) {
  const auto trace = must(openTrace(sourcePath("sample_dumps/matmul.log")));
  const Parameter left{ParameterKind::Tensor, ElementType::F32, {37, 24}};
  EXPECT_EQ(must(findEntries(*trace, requestFor(29).compile)).at(0).arguments.at(0), left);
}

TEST_F(Replays, TheDoctorNamesMissingWorkers) {
  EXPECT_THAT(examineInstallation(folder.path()).problems,
              ElementsAre(HasSubstr("irscope-compile"), HasSubstr("irscope-run")));
}

} // namespace
} // namespace irscope::test
