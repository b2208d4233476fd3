#include "core/support/ChildProcess.h"

#include "core/support/ChildWatch.h"
#include "core/support/Files.h"
#include "core/support/ForkServer.h"

#include <QProcess>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irscope {
namespace {

using End = ChildResult::End;

constexpr std::chrono::seconds serverPatience(10);
constexpr size_t keptErrorBytes = 4 << 20;

/// They are closed at the end of the scope. Other children do not inherit them.
class Descriptors {
public:
  Descriptors() = default;
  Descriptors(const Descriptors &) = delete;
  Descriptors &operator=(const Descriptors &) = delete;
  ~Descriptors() {
    for (const int descriptor : descriptors_)
      close(descriptor);
  }

  int add(int descriptor) { return descriptors_.emplace_back(descriptor); }

  /// A nameless file in memory.
  Result<int> addFile(std::string_view bytes) {
    const int descriptor = memfd_create("irscope", MFD_CLOEXEC);
    if (descriptor < 0)
      return failure();
    add(descriptor);
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor, bytes.data(), bytes.size());
      if (written < 0)
        return failure();
      bytes.remove_prefix(written);
    }
    lseek(descriptor, 0, SEEK_SET);
    return descriptor;
  }

  void keepAcrossExec() const {
    for (const int descriptor : descriptors_)
      fcntl(descriptor, F_SETFD, 0);
  }

private:
  static tl::unexpected<Error> failure() {
    return fail(ErrorKind::Environment, "cannot hold a child process's input in memory: {}",
                std::strerror(errno));
  }

  std::vector<int> descriptors_;
};

/// Under which this process, and a child that inherits the file, can open it.
std::string pathOf(int descriptor) {
  return fmt::format("/dev/fd/{}", descriptor);
}

/// Runs between fork and exec.
void confine(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(EXIT_FAILURE);
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
}

void collectOutput(QProcess &process, const ChildCommand &command, ChildResult &result) {
  const QByteArray out = process.readAllStandardOutput();
  result.out.append(out.constData(), out.size());
  const QByteArray err = process.readAllStandardError();
  result.err.append(err.constData(), err.size());
  if (!command.keepsAllErrors && result.err.size() > keptErrorBytes)
    result.err.erase(0, result.err.size() - keptErrorBytes);
}

Result<ChildResult> runAfresh(const ChildCommand &command, const ChildLimits &limits) {
  Descriptors files;
  QStringList arguments;
  for (const auto &argument : command.arguments) {
    const auto *file = std::get_if<FileArgument>(&argument);
    arguments << QString::fromStdString(file != nullptr ? pathOf(TRY(files.addFile(file->bytes)))
                                                        : std::get<std::string>(argument));
  }

  QProcess process;
  // With a pipe, Qt would make this whole program ignore SIGPIPE.
  process.setStandardInputFile(QString::fromStdString(pathOf(TRY(files.addFile(command.input)))));
  process.setChildProcessModifier([&files, parent = getpid()] {
    confine(parent);
    files.keepAcrossExec();
  });
  process.start(QString::fromStdString(command.program), arguments);
  if (!process.waitForStarted(-1))
    return fail(ErrorKind::Environment, "cannot start {}: {}", command.program.string(),
                process.errorString().toStdString());

  ChildResult result;
  result.end = watchChild(
      static_cast<pid_t>(process.processId()), limits,
      [&] {
        return !process.waitForFinished(childPollMs) && process.state() != QProcess::NotRunning;
      },
      [&] {
        collectOutput(process, command, result);
        return result.out.size();
      });
  process.waitForFinished(-1);
  collectOutput(process, command, result);
  result.code = process.exitCode();
  if (result.end == End::Exited && process.exitStatus() == QProcess::CrashExit)
    result.end = End::Crashed;
  return result;
}

/// None where the server does not take it on.
Result<std::optional<ChildResult>> runForked(const ChildCommand &command,
                                             const ChildLimits &limits) {
  Descriptors own;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return std::nullopt;
  const int replies = own.add(ends[0]);
  auto theirs = std::make_optional<Descriptors>();
  const int out = TRY(own.addFile(""));
  const int err = TRY(own.addFile(""));
  std::vector passed{theirs->add(ends[1]), TRY(theirs->addFile(command.input)), out, err};
  std::string arguments;
  for (const auto &argument : std::span(command.arguments).subspan(command.servedFrom)) {
    const auto *file = std::get_if<FileArgument>(&argument);
    arguments += (file != nullptr ? "F" : 'S' + std::get<std::string>(argument)) + '\0';
    if (file != nullptr)
      passed.push_back(TRY(theirs->addFile(file->bytes)));
  }
  if (!command.server->send(arguments, passed))
    return std::nullopt;
  theirs.reset();

  const auto isSilent = [&] {
    pollfd waiting{replies, POLLIN};
    return poll(&waiting, 1, childPollMs) <= 0;
  };
  const auto nextReply = [&] {
    int number = 0;
    return read(replies, &number, sizeof number) == sizeof number ? std::optional(number)
                                                                  : std::nullopt;
  };
  // The server may still be loading.
  const auto start = std::chrono::steady_clock::now();
  while (isSilent())
    if (limits.stop.stop_requested() || std::chrono::steady_clock::now() - start > serverPatience)
      return std::nullopt;
  const std::optional<int> process = nextReply();
  if (!process)
    return std::nullopt;
  ChildResult result{watchChild(*process, limits, isSilent,
                                [&] { return lseek(out, 0, SEEK_CUR) + lseek(err, 0, SEEK_CUR); })};
  const int status = nextReply().value_or(SIGKILL);
  result.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  if (result.end == End::Exited && !WIFEXITED(status))
    result.end = End::Crashed;
  result.out = TRY(readFile(pathOf(out)));
  result.err = TRY(readFile(pathOf(err)));
  return result;
}

} // namespace

// A process group would do this too, but would keep ssh from asking for a password.
void signalTree(pid_t process, int signal) {
  // Once stopped it starts no more, and cannot reap a child and so free its number.
  kill(process, SIGSTOP);
  for (const pid_t child : childrenOf(process))
    signalTree(child, signal);
  kill(process, signal);
  kill(process, SIGCONT);
}

ChildCommand commandOf(const std::vector<std::string> &words) {
  return {words.front(), {words.begin() + 1, words.end()}};
}

Result<ChildResult> runChild(const ChildCommand &command, const ChildLimits &limits) {
  std::optional<ChildResult> result =
      command.server != nullptr ? TRY(runForked(command, limits)) : std::nullopt;
  if (!result)
    result = TRY(runAfresh(command, limits));
  if (limits.stop.stop_requested())
    return fail(ErrorKind::Cancelled, "stopped");
  result->report = fmt::format("{} {}{}", command.program.filename().string(),
                               describeEnd(*result, limits), lastLinesOf(result->err));
  return std::move(*result);
}

} // namespace irscope
