#include "core/support/ChildProcess.h"
#include "core/support/Files.h"
#include "tests/replay/driver/Support.h"

#include <csignal>
#include <future>
#include <thread>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irscope::test {
namespace {

using End = ChildResult::End;

ChildCommand shell(const std::string &script) {
  return {"/bin/sh", {"-c", script}};
}

/// A child that writes its process id to `file` and then waits.
ChildCommand sleeper(const std::string &file) {
  return {"/bin/sh", {"-c", R"(echo $$ >"$0.new"; mv "$0.new" "$0"; exec sleep 600)", file}};
}

pid_t awaitSleeper(const std::filesystem::path &file) {
  while (!std::filesystem::exists(file))
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return std::stoi(must(readFile(file)));
}

TEST(ChildProcess, CarriesLargeBinaryInputAndFiles) {
  std::string input(5 << 20, '\0');
  input[12345] = '\xFF';
  const ChildResult child =
      must(runChild({"/bin/cat", {FileArgument{"first"}, "-", FileArgument{"last"}}, input}, {}));
  EXPECT_TRUE(child.succeeded()) << child.report;
  EXPECT_TRUE(child.out == "first" + input + "last");
}

TEST(ChildProcess, ReportsAnExitStatus) {
  const ChildResult child = must(runChild(shell("echo why >&2; exit 3"), {}));
  EXPECT_EQ(child.end, End::Exited);
  EXPECT_EQ(child.code, 3);
  EXPECT_EQ(child.err, "why\n");
}

TEST(ChildProcess, ReportsACrashWithItsLastWordsAndLeavesNoCore) {
  const ChildResult child = must(runChild(shell("ulimit -Hc; seq 1000 >&2; kill -SEGV $$"), {}));
  EXPECT_EQ(child.end, End::Crashed);
  EXPECT_EQ(child.out, "0\n");
  EXPECT_THAT(child.report, AllOf(HasSubstr("sh crashed with signal 11"), HasSubstr("1000"),
                                  testing::Not(HasSubstr("900"))));
}

TEST(ChildProcess, EndsAHang) {
  const ChildResult child = must(runChild(shell("exec sleep 600"), {.timeoutSeconds = 0.1}));
  EXPECT_EQ(child.end, End::TimedOut);
  EXPECT_THAT(child.report, HasSubstr("within 0.1 s"));
}

TEST(ChildProcess, EndsAChildThatEatsMemoryOrFloodsItsOutput) {
  for (const char *script : {"exec dd if=/dev/zero of=/dev/null bs=200M", "exec cat /dev/zero"}) {
    const ChildResult child = must(runChild(shell(script), {.memoryBytes = 32 << 20}));
    EXPECT_EQ(child.end, End::OutOfMemory) << script;
    EXPECT_THAT(child.report, HasSubstr("32 MiB"));
  }
}

TEST(ChildProcess, LetsAChildReserveMemoryThatItNeverTouches) {
  const ChildCommand reserve{"/bin/bash", {"-c", "exec dd bs=500M < <(sleep 0.2)"}};
  const ChildResult child = must(runChild(reserve, {.memoryBytes = 32 << 20}));
  EXPECT_TRUE(child.succeeded()) << child.report;
}

TEST(ChildProcess, NamesAMissingProgram) {
  EXPECT_THAT(mustFail(runChild({"/no/such/program"}, {})),
              failsAs(ErrorKind::Environment, "cannot start /no/such/program"));
}

TEST(ChildProcess, StopsOnRequestFromAnotherThread) {
  const ScratchFolder folder;
  std::stop_source stop;
  auto running = std::async(std::launch::async, [&] {
    return runChild(sleeper(folder / "pid"), {.stop = stop.get_token()});
  });
  const pid_t child = awaitSleeper(folder / "pid");
  stop.request_stop();
  EXPECT_EQ(mustFail(running.get()).kind, ErrorKind::Cancelled);
  EXPECT_EQ(kill(child, 0), -1);
}

TEST(ChildProcess, AStopAlsoEndsWhatAScriptHasStarted) {
  const ScratchFolder folder;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const ChildCommand script{"/bin/sh",
                            {"-c", R"(sleep 600 & echo $! >"$0.new"; mv "$0.new" "$0"; wait)",
                             (folder / "pid").string()}};
  std::stop_source stop;
  auto running =
      std::async(std::launch::async, [&] { return runChild(script, {.stop = stop.get_token()}); });
  const pid_t grandchild = awaitSleeper(folder / "pid");
  stop.request_stop();
  EXPECT_EQ(mustFail(running.get()).kind, ErrorKind::Cancelled);
  int status = 0;
  ASSERT_EQ(waitpid(grandchild, &status, 0), grandchild);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
}

TEST(ChildProcess, DiesWithItsParent) {
  const ScratchFolder folder;
  // The orphan then becomes this process's child, so that its end can be awaited.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t parent = fork();
  ASSERT_GE(parent, 0);
  if (parent == 0)
    _exit(runChild(sleeper(folder / "pid"), {}) ? 0 : 1);
  const pid_t child = awaitSleeper(folder / "pid");
  kill(parent, SIGKILL);
  waitpid(parent, nullptr, 0);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
}

} // namespace
} // namespace irscope::test
