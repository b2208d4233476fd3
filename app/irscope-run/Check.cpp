#include "app/irscope-run/Check.h"

#include "app/irscope-run/CardRounding.h"
#include "app/irscope-run/Difference.h"
#include "app/irscope-run/ReadFile.h"
#include "app/irscope-run/Serve.h"
#include "core/support/OutputFiles.h"
#include "replay/run/devices/Devices.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <functional>
#include <vector>

namespace irscope {
namespace {

namespace fs = std::filesystem;

constexpr unsigned caseLimitSeconds = 120;

/// A fault leaves the GPU unusable for the whole process, so each case gets its own. `work` gives
/// whether it wrote to the descriptor.
Result<void> runInChild(const std::function<bool(int)> &work, const fs::path &outcome) {
  const File output = TRY(openFile(outcome, "wb"));
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(caseLimitSeconds);
    _exit(work(fileno(output.get())) ? 0 : 1);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    return fail(ErrorKind::Environment, "cannot run a child process: {}", std::strerror(errno));
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
    return {};
  if (WIFEXITED(status))
    return fail(ErrorKind::Environment, "cannot write the outcome");
  if (WTERMSIG(status) == SIGALRM)
    return fail(ErrorKind::Timeout, "no result after {} seconds", caseLimitSeconds);
  return fail(ErrorKind::Environment, "the run crashed: {}", strsignal(WTERMSIG(status)));
}

Result<Outcome> outcomeOfChild(const fs::path &job, const fs::path &kept,
                               const std::function<bool(int)> &work) {
  OutputFiles files({job});
  TRY(files.addByName(kept, std::bind_front(runInChild, work)));
  TRY(files.commit());
  return readDecoded(kept, decodeOutcome);
}

Result<Outcome> runCase(const fs::path &job, const fs::path &kept, std::string_view deviceName) {
  const File input = TRY(openFile(job, "rb"));
  return outcomeOfChild(job, kept, [&](int output) {
    return serveJob(input.get(), output, {deviceName}).has_value();
  });
}

/// Loads an empty kernel under the `.version` and `.target` of each of the job's modules.
Result<void> loadTargets(const fs::path &file, std::string_view deviceName) {
  const Job job = TRY(readDecoded(file, decodeJob));
  const std::unique_ptr<Device> device = TRY(openDeviceFor(job.bundle, deviceName));
  for (const KernelModule &module : job.bundle.modules)
    if (const size_t end = module.ptx.find("\n.address_size"); end != std::string::npos)
      TRY(device->load(module.ptx.substr(0, end) +
                       "\n.address_size 64\n.entry empty() { ret; }\n"));
  return {};
}

/// Why the device can run no code at all for the job's target, if that is so.
std::optional<std::string> reasonToSkip(const fs::path &job, const fs::path &scratch,
                                        std::string_view deviceName) {
  const Result<Outcome> probed = outcomeOfChild(job, scratch, [&](int descriptor) {
    std::FILE *output = claimOutput(descriptor);
    const Result<void> loaded = loadTargets(job, deviceName);
    const std::string bytes = encodeOutcome(loaded ? Outcome{} : Outcome{.error = loaded.error()});
    return output != nullptr &&
           std::fwrite(bytes.data(), 1, bytes.size(), output) == bytes.size() &&
           std::fclose(output) == 0;
  });
  std::error_code ignored;
  fs::remove(scratch, ignored);
  if (probed && probed->error && probed->error->kind == ErrorKind::Unsupported)
    return probed->error->message;
  return std::nullopt;
}

Result<std::vector<std::string>> listCases(const fs::path &cases) {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry &entry : fs::directory_iterator(cases, error))
    if (entry.path().extension() == ".job")
      names.push_back(entry.path().stem());
  if (error)
    return fail(ErrorKind::BadInput, "cannot list {}: {}", cases.string(), error.message());
  if (names.empty())
    return fail(ErrorKind::BadInput, "{} holds no .job file; scripts/gpu-kit makes them",
                cases.string());
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> explanationOf(const fs::path &file, const Outcome &expected,
                                         const Outcome &actual) {
  const Result<Job> job = readDecoded(file, decodeJob);
  return job ? explainByRounding(*job, expected, actual) : std::nullopt;
}

double totalMilliseconds(const Outcome &outcome) {
  double total = 0;
  for (const Launch &launch : outcome.launches)
    total += launch.milliseconds;
  return total;
}

} // namespace

Result<bool> checkCases(const fs::path &cases, const fs::path &outputs,
                        std::string_view deviceName) {
  const std::vector<std::string> names = TRY(listCases(cases));
  std::error_code error;
  fs::create_directories(outputs, error);
  if (error)
    return fail(ErrorKind::Environment, "cannot create {}: {}", outputs.string(), error.message());

  const size_t width = std::ranges::max(names, {}, &std::string::size).size();
  std::string device = "no device";
  bool anyLaunch = false;
  size_t passed = 0;
  size_t skipped = 0;
  for (const std::string &name : names) {
    const Outcome expected = TRY(readDecoded(cases / (name + ".expected"), decodeOutcome));
    const Result<Outcome> ran =
        runCase(cases / (name + ".job"), outputs / (name + ".outcome"), deviceName);
    const Outcome actual = ran.value_or(Outcome{});
    if (actual.device.empty() && actual.error && !anyLaunch)
      return fail(actual.error->kind, "nothing ran on the device: {}", actual.error->message);
    // A case with no kernel runs on `cpu`, whichever device is under test.
    if (!actual.device.empty() && !anyLaunch)
      device = fmt::format("{}: {}", actual.device, actual.deviceDescription);
    anyLaunch |= actual.launchCount != 0;

    if (name == names.front())
      fmt::print("{:<{}}  launches  kernel ms  verdict\n", "case", width);
    const std::optional<std::string> difference =
        ran ? findDifference(expected, actual) : ran.error().message;
    const bool refused = difference && actual.error && actual.error->kind == ErrorKind::Unsupported;
    const std::optional<std::string> skip =
        refused ? reasonToSkip(cases / (name + ".job"), outputs / (name + ".probe"), deviceName)
                : std::nullopt;
    const std::optional<std::string> accepted =
        !difference    ? ""
        : ran && !skip ? explanationOf(cases / (name + ".job"), expected, actual)
                       : std::nullopt;
    fmt::print("{:<{}}  {:>8}  {:>9.3f}  {}\n", name, width, actual.launchCount,
               totalMilliseconds(actual),
               skip       ? "skipped: " + *skip
               : accepted ? "ok" + *accepted
                          : "FAILED: " + difference.value_or(""));
    passed += accepted ? 1 : 0;
    skipped += skip ? 1 : 0;
  }
  if (skipped != 0 && !anyLaunch)
    return fail(ErrorKind::Environment, "nothing ran on the device: it runs none of the targets");
  fmt::print("\n{} of {} cases passed on {}\n", passed, names.size() - skipped, device);
  if (skipped != 0)
    fmt::print("{} more skipped, for another card or a newer driver\n", skipped);
  fmt::print("The outputs are in {}\n", outputs.string());
  return passed + skipped == names.size();
}

} // namespace irscope
