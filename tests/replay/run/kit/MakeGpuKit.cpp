// make_gpu_kit FOLDER [LOG or LIST.txt...] writes the kit that docs/internals/gpu-kit.md describes.

#include "core/support/Files.h"
#include "core/support/ShellWords.h"
#include "core/support/Text.h"
#include "parser/OpenTrace.h"
#include "replay/driver/Replay.h"
#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/AsynchronousCases.h"
#include "tests/replay/run/support/CudaKernels.h"
#include "tests/replay/run/support/CudaToolkit.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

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
  bool anyLeftOut = false;
  for (const Stage &stage : trace->stages()) {
    if (stage.verdict == Verdict::NoOp)
      continue;
    Replay replay =
        replayStage(*trace, {.compile = {.stage = stage.index, .programFolder = buildPath("bin")},
                             .device = "cpu",
                             .measureResources = false});
    if (replay.error && !std::exchange(anyLeftOut, true))
      fmt::print("Left out stages of {}, the first being {}: {}\n", log.filename().string(),
                 stage.index, replay.error->message);
    if (replay.error || replay.launches.empty())
      continue;
    Case made = caseOf(fmt::format("{}-{:03}", log.stem().string(), stage.index),
                       {std::move(*replay.bundle), std::move(replay.inputs)});
    if (std::ranges::count(cases, made.job, &Case::job) == 0)
      cases.push_back(std::move(made));
  }
  return cases;
}

/// A line is `NAME FILE STAGE OPTIONS...`, as for `irscope bundle`, with FILE beside the list.
Result<std::vector<Case>> casesOfList(const fs::path &list) {
  const ScratchFolder scratch;
  const std::string text = TRY(readFile(list));
  std::vector<Case> cases;
  for (const std::string_view line : splitLines(text)) {
    std::vector<std::string> words =
        TRY(splitCommand(list.string(), std::string(trim(line.substr(0, line.find('#'))))));
    if (words.empty())
      continue;
    if (words.size() < 3)
      return fail(ErrorKind::BadInput, "{}: expected NAME FILE STAGE in `{}`", list.string(), line);
    const std::string name = std::exchange(words[0], "bundle");
    words[1] = list.parent_path() / words[1];
    words.insert(words.end(), {"-o", scratch / "job"});
    // IREE and Triton are optional, so a line may fail through no fault of the list.
    if (const Finished bundled = runIrscope(words); bundled.status != 0) {
      fmt::print("Left out {}: {}\n", name, trim(bundled.err));
      continue;
    }
    Case made = caseOf(name, TRY(decodeJob(TRY(readFile(scratch / "job")))));
    if (const std::optional<Error> error = TRY(decodeOutcome(made.expected)).error)
      fmt::print("Left out {}: {}\n", name, error->message);
    else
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

Result<void> makeKit(const fs::path &kit, std::span<char *> samples) {
  std::vector<fs::path> lists;
  std::vector<fs::path> logs;
  for (const fs::path sample : samples)
    (sample.extension() == ".txt" ? lists : logs).push_back(sample);

  if (fs::exists(kit) && !fs::is_empty(kit) && !fs::exists(kit / "irscope-run"))
    return fail(ErrorKind::BadInput, "{} is neither empty nor an earlier kit", kit.string());
  if (toolkitPrograms().empty())
    return fail(ErrorKind::Environment, "{}, so irscope-run has no cuda device", noToolkit);
  fs::create_directories(kit);
  for (const fs::path &file :
       {buildPath("bin/irscope-run"), sourcePath("tests/replay/run/kit/run")})
    fs::copy_file(file, kit / file.filename(), fs::copy_options::overwrite_existing);
  fs::remove_all(kit / "cases");
  fs::create_directory(kit / "cases");

  std::vector<Case> cases;
  for (const KernelCase &known : kernelCases())
    cases.push_back(caseOf(known.name, known.job));
  for (const std::vector<KernelCase> &family :
       {cudaCases(compileCuda("Correct", CudaCompiler::Nvcc)),
        hopperCases(compileCuda("Hopper", CudaCompiler::Nvcc, "sm_90a")),
        blackwellCases(compileCuda("Blackwell", CudaCompiler::Nvcc, "sm_100a"))})
    for (const KernelCase &known : family)
      cases.push_back(caseOf(known.name, known.job));
  for (const fs::path &list : lists)
    for (Case &listed : TRY(casesOfList(list)))
      cases.push_back(std::move(listed));
  if (bytesOf(cases) > kitByteLimit * 3 / 4)
    return fail(ErrorKind::BadInput, "the listed cases leave too little of the kit's {} bytes",
                kitByteLimit);
  TRY(writeCases(kit, cases));
  size_t count = cases.size();
  size_t bytes = fs::file_size(kit / "irscope-run") + bytesOf(cases);

  for (size_t index = 0; index < logs.size(); ++index) {
    const size_t share = (kitByteLimit - std::min(bytes, kitByteLimit)) / (logs.size() - index);
    const std::vector<Case> all = TRY(casesOfLog(logs[index]));
    cases = thinned(all, share);
    fmt::print("{}: {} of {} distinct stages\n", logs[index].filename().string(), cases.size(),
               all.size());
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
  const Result<void> made =
      argc < 2 ? fail(ErrorKind::BadInput, "usage: make_gpu_kit FOLDER [LOG or LIST.txt...]")
               : test::makeKit(argv[1], {argv + 2, argv + argc});
  if (made)
    return 0;
  fmt::print(stderr, "make_gpu_kit: {}\n", made.error().message);
  return exitStatus(made.error().kind);
} catch (const std::filesystem::filesystem_error &error) {
  fmt::print(stderr, "make_gpu_kit: {}\n", error.what());
  return irscope::exitStatus(irscope::ErrorKind::Environment);
}
