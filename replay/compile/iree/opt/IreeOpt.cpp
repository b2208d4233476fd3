#include "replay/compile/iree/opt/IreeOpt.h"

#include "core/support/ChildProcess.h"
#include "core/support/Files.h"
#include "core/support/RecordedPrograms.h"
#include "core/support/Text.h"
#include "replay/compile/TextLines.h"
#include "replay/compile/UsedPasses.h"
#include "replay/run/ptx/PythonPackages.h"

#include <fmt/ranges.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <random>

namespace irscope::iree {
namespace {

constexpr std::string_view ireeOptInWheel = "iree/compiler/_mlir_libs/iree-opt";

std::optional<std::string> onPath(const std::string &name) {
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name);
  return found && llvm::sys::fs::can_execute(*found) ? std::optional(*found) : std::nullopt;
}

/// A link to the compiler may have a neighbour of its own.
std::optional<std::string> beside(const std::filesystem::path &compiler) {
  std::error_code gone;
  for (const std::filesystem::path &path : {compiler, canonical(compiler, gone)})
    if (path.has_parent_path())
      if (std::optional<std::string> found = onPath(path.parent_path() / "iree-opt"))
        return found;
  return std::nullopt;
}

/// pip installs a launcher, whose Python takes ten times as long to start as the program behind it.
std::filesystem::path behindLauncher(const std::string &program) {
  namespace fs = std::filesystem;
  constexpr uintmax_t largestLauncherBytes = 1024;
  std::error_code absent;
  const fs::path file = fs::canonical(program, absent);
  if (file_size(file, absent) > largestLauncherBytes ||
      readFile(file).value_or("").find("from iree.compiler.tools") == std::string::npos)
    return program;
  std::vector<fs::path> found;
  for (const fs::directory_entry &python :
       fs::directory_iterator(file.parent_path().parent_path() / "lib", absent))
    if (const fs::path native = python.path() / "site-packages" / ireeOptInWheel;
        exists(native, absent))
      found.push_back(native);
  return found.size() == 1 ? found.front() : fs::path(program);
}

/// Notes the passes in what `--dump-pass-pipeline` has printed.
void notePasses(std::string_view errors) {
  std::string name;
  int parentheses = 0;
  int braces = 0;
  for (const char c : errors.substr(std::min(errors.find("builtin.module("), errors.size()))) {
    braces += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (braces > 0 || c == '}')
      continue;
    if (c != '(' && c != ',' && c != ')') {
      name += c;
      continue;
    }
    if (c != '(')
      noteUsedPass(trim(name));
    name.clear();
    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (parentheses == 0)
      return;
  }
}

std::string complaintOf(const ChildResult &child) {
  if (const size_t start = child.err.find("error: ");
      child.end == ChildResult::End::Exited && start != std::string::npos)
    return std::string(trim(firstLineOf(std::string_view(child.err).substr(start))));
  return fmt::format("{}", fmt::join(splitLines(child.report), " "));
}

/// The passes that run `operations` of the transform dialect, which they read from `file`.
Result<std::string> passesOfScript(std::string_view operations, int file) {
  // A sequence of the same name in the stage would run instead, so the name is one no log knows.
  std::random_device random;
  const std::string name = fmt::format("irscope_{:x}{:x}", random(), random());
  const std::string script =
      fmt::format("!op = !transform.any_op\n"
                  "module attributes {{transform.with_named_sequence}} {{\n"
                  "transform.named_sequence @{}(%root: !op {{transform.readonly}}) {{{}\n"
                  "transform.yield\n}}\n}}\n",
                  name, operations);
  if (write(file, script.data(), script.size()) != std::ssize(script))
    return fail(ErrorKind::Environment, "cannot make a file in memory for iree-opt");
  // A launcher may hand no descriptor on, so this is a path to ours.
  return fmt::format("transform-preload-library{{transform-library-paths=/proc/{}/fd/{}}},"
                     "transform-interpreter{{entry-point={}}},",
                     getpid(), file, name);
}

} // namespace

std::optional<std::string> findIreeOpt() {
  if (const llvm::StringRef named = std::getenv("IREE_OPT"); !named.empty())
    return onPath(named.str());
  if (std::optional<std::string> found = beside(recordedProgram("iree")))
    return found;
  for (const std::filesystem::path &packages : ownPythonPackages())
    if (std::optional<std::string> found = onPath(packages / ireeOptInWheel))
      return found;
  if (std::optional<std::string> found = onPath("iree-opt"))
    return found;
  return beside(onPath("iree-compile").value_or(""));
}

std::vector<std::string> filesOfIreeOpt() {
  const std::optional<std::string> program = findIreeOpt();
  if (!program)
    return {};
  // The program is a stub, and the passes are in this library.
  std::error_code gone;
  const std::filesystem::path file = std::filesystem::canonical(behindLauncher(*program), gone);
  return {file, file.parent_path() / "libIREECompiler.so",
          file.parent_path().parent_path() / "lib/libIREECompiler.so"};
}

Result<std::string> runIreeOpt(const std::string &program, std::string_view module,
                               const OptJob &job) {
  const std::string input = withoutLocations(module);
  ChildCommand command{behindLauncher(program),
                       {"--mlir-disable-threading", "--mlir-print-local-scope",
                        "--mlir-print-debuginfo", "--mlir-print-op-on-diagnostic=false"},
                       input};
  const int file = memfd_create("script", MFD_CLOEXEC);
  const llvm::scope_exit closeFile([file] { close(file); });
  const std::string first = job.script.empty() ? "" : TRY(passesOfScript(job.script, file));
  // What a lowering leaves is spelled as the log's later stages are, and so runs where those do.
  if (job.pipeline.empty())
    command.arguments.emplace_back("--mlir-print-op-generic");
  else
    command.arguments.insert(
        command.arguments.end(),
        {"--dump-pass-pipeline",
         fmt::format("--pass-pipeline=builtin.module({}{})", first, job.pipeline)});
  command.keepsAllErrors = true;
  // The limit on irscope-compile covers its children.
  ChildResult child = TRY(runChild(command, {.timeoutSeconds = HUGE_VAL}));
  if (!child.succeeded())
    return fail(ErrorKind::Unsupported, "{:.240}", complaintOf(child));
  if (!job.pipeline.empty())
    notePasses(child.err);
  return withMarkersForLocations(child.out, TextLines(input));
}

} // namespace irscope::iree
