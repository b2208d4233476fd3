#include "app/irscope-run/ServeSession.h"

#include "app/irscope-run/Serve.h"
#include "replay/bundle/Session.h"
#include "replay/run/devices/Devices.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace irscope {
namespace {

std::optional<std::string> receive(std::FILE *stream) {
  uint64_t size = 0;
  if (std::fread(&size, sizeof size, 1, stream) != 1)
    return std::nullopt;
  // It grows with what really comes, since the size may be nonsense.
  std::string bytes;
  while (bytes.size() < size) {
    const size_t known = bytes.size();
    bytes.resize(std::min<uint64_t>(size, std::max<size_t>(2 * known, 1 << 20)));
    if (std::fread(&bytes[known], bytes.size() - known, 1, stream) != 1)
      return std::nullopt;
  }
  return std::fgetc(stream) == '\n' ? std::optional(std::move(bytes)) : std::nullopt;
}

bool send(std::FILE *stream, std::string_view bytes) {
  const uint64_t size = bytes.size();
  return std::fwrite(&size, sizeof size, 1, stream) == 1 &&
         std::fwrite(bytes.data(), 1, size, stream) == size && std::fputc('\n', stream) != EOF &&
         std::fflush(stream) == 0;
}

/// A fault spoils a CUDA context for good, and a job that is out of time still runs. So it says
/// after each outcome whether it goes on.
[[noreturn]] void work(std::FILE *input, std::FILE *output) {
  keepGpuOpen();
  while (const std::optional<std::string> bytes = receive(input)) {
    const Result<SessionRequest> request = RequestReader().read(*bytes);
    const Outcome outcome = request ? outcomeOf([&] { return decodeJob(request->job); },
                                                {request->device, request->timeoutSeconds})
                                    : Outcome{.error = request.error()};
    if (!send(output, encodeOutcome(outcome)) || !send(output, outcome.error ? "" : "goes on") ||
        outcome.error)
      break;
  }
  _exit(0);
}

class Worker {
public:
  Result<std::string> run(const SessionRequest &request) {
    if (process_ == 0)
      TRY(start());
    std::optional<std::string> outcome;
    if (send(jobs_.get(), TRY(RequestWriter().write(request))))
      outcome = receive(outcomes_.get());
    if (outcome && !receive(outcomes_.get()).value_or("").empty())
      return std::move(*outcome);
    int status = 0;
    waitpid(std::exchange(process_, 0), &status, 0);
    if (outcome)
      return std::move(*outcome);
    return fail(ErrorKind::Environment, "the job crashed with signal {} ({})", WTERMSIG(status),
                strsignal(WTERMSIG(status)));
  }

private:
  Result<void> start() {
    std::array<int, 2> jobs{};
    std::array<int, 2> outcomes{};
    jobs_.reset();
    outcomes_.reset();
    process_ = pipe(jobs.data()) == 0 && pipe(outcomes.data()) == 0 ? fork() : -1;
    if (process_ < 0)
      return fail(ErrorKind::Environment, "cannot start a process: {}", std::strerror(errno));
    if (process_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      close(jobs[1]);
      work(fdopen(jobs[0], "rb"), fdopen(outcomes[1], "wb"));
    }
    close(jobs[0]);
    close(outcomes[1]);
    jobs_.reset(fdopen(jobs[1], "wb"));
    outcomes_.reset(fdopen(outcomes[0], "rb"));
    return {};
  }

  pid_t process_ = 0;
  File jobs_{nullptr, std::fclose};
  File outcomes_{nullptr, std::fclose};
};

} // namespace

Result<void> serveSession() {
  signal(SIGPIPE, SIG_IGN);
  std::FILE *output = claimOutput(STDOUT_FILENO);
  RequestReader reader;
  Worker worker;
  for (std::string answer(sessionGreeting); output != nullptr && send(output, answer);) {
    const std::optional<std::string> request = receive(stdin);
    if (!request)
      return {};
    answer = TRY(worker.run(TRY(reader.read(*request))));
  }
  return fail(ErrorKind::Environment, "cannot write to standard output");
}

} // namespace irscope
