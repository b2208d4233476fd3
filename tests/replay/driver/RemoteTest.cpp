#include "tests/replay/driver/Direct.h"
#include "tests/replay/driver/KernelLogs.h"

#include <netinet/in.h>
#include <nlohmann/json.hpp>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

const std::string matmulLog = sourcePath("sample_dumps/matmul.log");
const std::string runner = buildPath("bin/irscope-run");

const std::string endless = logOf({R"(func.func @f(%x: memref<i32>) {
  cf.br ^again
^again:
  %one = arith.constant 1 : i32
  memref.store %one, %x[] : memref<i32>
  cf.br ^again
})"});

/// The bytes of matmul's result, from a replay with these options.
std::string productFrom(std::vector<std::string> options) {
  const ScratchFolder folder;
  options.insert(options.begin(),
                 {"replay", matmulLog, "10", "--device=cpu", "--seed=5", "-o", folder.path()});
  const Finished finished = runIrscope(options);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return must(readFile(folder / "result0.npy"));
}

void expectNoResult(const std::string &command) {
  const Finished finished = runIrscope({"replay", matmulLog, "1", "--json", "--runner", command});
  EXPECT_EQ(finished.status, 4) << command;
  const Json report = Json::parse(finished.out);
  EXPECT_EQ(report.at("status"), "error") << command;
  EXPECT_EQ(report.at("outputs"), Json::array());
}

int freeLoopbackPort() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto *generic = reinterpret_cast<sockaddr *>(&address);
  if (probe < 0 || bind(probe, generic, size) != 0 || getsockname(probe, generic, &size) != 0)
    throw std::runtime_error("no free port on loopback");
  close(probe);
  return ntohs(address.sin_port);
}

/// Starts an sshd of its own on loopback, which knows one new key.
class OverSsh : public testing::Test {
protected:
  void SetUp() override {
    if (!fs::exists(sshd) || !isInstalled("ssh"))
      GTEST_SKIP() << "openssh-server is not installed";
    // The package's service would make this folder, which sshd needs when it is root.
    if (geteuid() == 0)
      fs::create_directories("/run/sshd");
    for (const char *key : {"host", "user"})
      outputOf({"ssh-keygen", "-qted25519", "-N", "", "-f", folder / key});
    const std::string settings = fmt::format(
        "ListenAddress 127.0.0.1:{0}\nHostKey {1}/host\nAuthorizedKeysFile {1}/user.pub\n"
        "PidFile {1}/pid\nStrictModes no\nPasswordAuthentication no\n"
        "KbdInteractiveAuthentication no\n",
        port_, folder.path().string());
    const ChildCommand command{sshd,
                               {"-D", "-e", "-f", folder.write("settings", settings).string()}};
    server_ = std::jthread([this, command](const std::stop_token &stop) {
      const Result<ChildResult> ended = runChild(command, {.timeoutSeconds = 600, .stop = stop});
      (void)folder.write("ended", ended ? ended->report : ended.error().message);
    });
    while (!fs::exists(folder / "pid")) {
      ASSERT_FALSE(fs::exists(folder / "ended")) << readFile(folder / "ended").value_or("");
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  void stopServer() { server_ = {}; }

  std::string ssh(const std::string &remoteCommand) const {
    return fmt::format(
        "ssh -F none -p {} -i {}/user -o BatchMode=yes -o IdentitiesOnly=yes -o IdentityAgent=none "
        "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null 127.0.0.1 {}",
        port_, folder.path().string(), remoteCommand);
  }

  ScratchFolder folder;

private:
  static constexpr const char *sshd = "/usr/sbin/sshd";
  const int port_ = freeLoopbackPort();
  std::jthread server_;
};

TEST_F(OverSsh, GivesWhatALocalRunGives) {
  EXPECT_EQ(productFrom({"--runner", ssh(runner)}), productFrom({}));
}

TEST_F(OverSsh, TheFarSideKeepsTheTimeLimit) {
  const Finished finished = runIrscope({"replay", folder.write("log", endless), "1", "--json",
                                        "--device=cpu", "--timeout=0.2", "--runner", ssh(runner)});
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_EQ(Json::parse(finished.out).at("status"), "timeout");
}

TEST_F(OverSsh, ALostConnectionIsAnError) {
  // The remote shell's parent is the sshd process that serves this one connection.
  const fs::path script = folder.write("drop", runner + " \"$@\" | head -c 200; kill -KILL $PPID");
  expectNoResult(ssh("exec sh " + script.string()));
  stopServer();
  expectNoResult(ssh(runner));
}

TEST(Runners, ThatGiveNoWholeOutcomeAreErrors) {
  for (const std::string &command :
       {fmt::format("sh -c '{} | head -c -1'", runner),
        fmt::format("sh -c 'echo Welcome; {}'", runner), fmt::format("sh -c '{}; exit 1'", runner),
        std::string("true"), std::string("no-such-runner")})
    expectNoResult(command);
  EXPECT_EQ(runIrscope({"replay", matmulLog, "1", "--runner", "cat | cat"}).status, 2);
}

TEST(Bundles, ReplayWithNothingButIrscopeRun) {
  const ScratchFolder folder;
  const std::string file = folder.write("job", "an earlier file");
  EXPECT_EQ(runIrscope({"bundle", matmulLog, "10", "--arg=0=1xf32", "-o", file}).status, 2);
  EXPECT_EQ(must(readFile(file)), "an earlier file");
  ASSERT_EQ(runIrscope({"bundle", matmulLog, "10", "--seed=5", "-o", file}).status, 0);

  fs::copy(runner, folder / "copy");
  EXPECT_THAT(
      outputOf({"env", "-i", folder / "copy", file, "--device=cpu", "--output", folder / "out"}),
      AllOf(HasSubstr("PTX emulator"), HasSubstr("37x19xf32")));
  EXPECT_EQ(must(readFile(folder / "out/result0.npy")), productFrom({}));

  std::string bytes = must(readFile(file));
  EXPECT_EQ(runProgram({runner, folder.write("cut", bytes.substr(0, 999))}).status, 2);
  constexpr size_t versionOffset = 8;
  bytes[versionOffset] = 99;
  EXPECT_THAT(runProgram({runner, folder.write("newer", bytes)}).err,
              HasSubstr("format version 99"));
}

} // namespace
} // namespace irscope::test
