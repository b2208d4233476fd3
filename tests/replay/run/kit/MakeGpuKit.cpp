// make_gpu_kit FOLDER [LOG...] writes the kit that docs/gpu.md describes.

#include "core/Files.h"
#include "parser/OpenTrace.h"
#include "replay/driver/Replay.h"
#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/KernelCases.h"
#include "tests/support/Paths.h"

#include <algorithm>
#include <span>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;

constexpr size_t kitByteLimit = 29'000'000;

struct Case {
  std::string name;
  std::string job;
  std::string expected;

  size_t bytes() const { return job.size() + expected.size(); }
};

Case caseOf(std::string name, const Job &job) {
  return {std::move(name), encodeJob(job), encodeOutcome(runJob(job, *makeCpuDevice()))};
}

/// One case for each stage that launches a kernel and compiles to something new.
Result<std::vector<Case>> casesOfLog(const fs::path &log) {
  const std::shared_ptr<const Trace> trace = TRY(openTrace(log));
  std::vector<Case> cases;
  for (const Stage &stage : trace->stages()) {
    if (stage.verdict == Verdict::NoOp)
      continue;
    Replay replay =
        replayStage(*trace, {.compile = {.stage = stage.index, .programFolder = buildPath("bin")},
                             .device = "cpu",
                             .measureResources = false});
    if (replay.error)
      fmt::print("{}: left out stage {}: {}\n", log.filename().string(), stage.index,
                 replay.error->message);
    if (replay.error || replay.launches.empty())
      continue;
    Case made = caseOf(fmt::format("{}-{:03}", log.stem().string(), stage.index),
                       {std::move(*replay.bundle), std::move(replay.inputs)});
    if (std::ranges::count(cases, made.job, &Case::job) == 0)
      cases.push_back(std::move(made));
  }
  return cases;
}

size_t bytesOf(const std::vector<Case> &cases) {
  size_t bytes = 0;
  for (const Case &each : cases)
    bytes += each.bytes();
  return bytes;
}

/// Drops every second case, counting from the last, until the rest fit.
std::vector<Case> thinned(std::vector<Case> cases, size_t byteLimit) {
  while (bytesOf(cases) > byteLimit) {
    if (cases.size() == 1)
      return {};
    for (auto index = std::ssize(cases) - 2; index >= 0; index -= 2)
      cases.erase(cases.begin() + index);
  }
  return cases;
}

Result<void> writeCases(const fs::path &kit, const std::vector<Case> &cases) {
  for (const Case &each : cases) {
    TRY(writeFile(kit / "cases" / (each.name + ".job"), each.job));
    TRY(writeFile(kit / "cases" / (each.name + ".expected"), each.expected));
  }
  return {};
}

Result<void> makeKit(const fs::path &kit, std::span<char *> logs) {
  if (fs::exists(kit) && !fs::is_empty(kit) && !fs::exists(kit / "irscope-run"))
    return fail(ErrorKind::BadInput, "{} is neither empty nor an earlier kit", kit.string());
  fs::create_directories(kit);
  for (const fs::path &file :
       {buildPath("bin/irscope-run"), sourcePath("tests/replay/run/kit/run")})
    fs::copy_file(file, kit / file.filename(), fs::copy_options::overwrite_existing);
  fs::remove_all(kit / "cases");
  fs::create_directory(kit / "cases");

  std::vector<Case> cases;
  for (const KernelCase &known : kernelCases())
    cases.push_back(caseOf(known.name, known.job));
  TRY(writeCases(kit, cases));
  size_t count = cases.size();
  size_t bytes = fs::file_size(kit / "irscope-run") + bytesOf(cases);

  for (size_t index = 0; index < logs.size(); ++index) {
    const size_t share = (kitByteLimit - std::min(bytes, kitByteLimit)) / (logs.size() - index);
    const std::vector<Case> all = TRY(casesOfLog(logs[index]));
    cases = thinned(all, share);
    fmt::print("{}: {} of {} distinct stages\n", fs::path(logs[index]).filename().string(),
               cases.size(), all.size());
    TRY(writeCases(kit, cases));
    count += cases.size();
    bytes += bytesOf(cases);
  }
  fmt::print("Wrote {} cases, {:.1f} MB in all, to {}\n", count, bytes / 1e6, kit.string());
  return {};
}

} // namespace
} // namespace irscope::test

int main(int argc, char **argv) try {
  using namespace irscope;
  const Result<void> made = argc < 2
                                ? fail(ErrorKind::BadInput, "usage: make_gpu_kit FOLDER [LOG...]")
                                : test::makeKit(argv[1], {argv + 2, argv + argc});
  if (made)
    return 0;
  fmt::print(stderr, "make_gpu_kit: {}\n", made.error().message);
  return exitStatus(made.error().kind);
} catch (const std::filesystem::filesystem_error &error) {
  fmt::print(stderr, "make_gpu_kit: {}\n", error.what());
  return irscope::exitStatus(irscope::ErrorKind::Environment);
}
