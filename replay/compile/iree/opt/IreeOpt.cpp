#include "replay/compile/iree/opt/IreeOpt.h"

#include "core/support/ChildProcess.h"
#include "core/support/RecordedPrograms.h"
#include "core/support/Text.h"
#include "replay/compile/UsedPasses.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <cmath>

namespace irscope::iree {
namespace {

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

std::string_view complaintOf(const ChildResult &child) {
  std::string_view errors = child.err;
  if (const size_t start = errors.find("error: ");
      child.end == ChildResult::End::Exited && start != std::string_view::npos)
    return trim(firstLineOf(errors.substr(start)));
  return trim(firstLineOf(child.report));
}

} // namespace

std::optional<std::string> findIreeOpt() {
  if (const llvm::StringRef named = std::getenv("IREE_OPT"); !named.empty())
    return onPath(named.str());
  if (std::optional<std::string> found = beside(recordedProgram("iree")))
    return found;
  if (std::optional<std::string> found = onPath("iree-opt"))
    return found;
  return beside(onPath("iree-compile").value_or(""));
}

std::vector<std::string> filesOfIreeOpt() {
  const std::optional<std::string> program = findIreeOpt();
  if (!program)
    return {};
  // In a build of IREE the program is a stub, and the passes are in this library.
  std::error_code gone;
  const std::filesystem::path file = std::filesystem::canonical(*program, gone);
  return {file, file.parent_path() / "libIREECompiler.so",
          file.parent_path().parent_path() / "lib/libIREECompiler.so"};
}

Result<std::string> runIreeOpt(const std::string &program, std::string_view module,
                               const OptJob &job) {
  ChildCommand command{program,
                       {FileArgument{module}, "--mlir-disable-threading",
                        "--mlir-print-local-scope", "--mlir-print-op-on-diagnostic=false"},
                       job.script};
  if (job.pipeline.empty())
    command.arguments.emplace_back("--mlir-print-op-generic");
  else
    command.arguments.insert(
        command.arguments.end(),
        {"--dump-pass-pipeline", fmt::format("--pass-pipeline=builtin.module({})", job.pipeline)});
  command.keepsAllErrors = true;
  // The limit on irscope-compile covers its children.
  ChildResult child = TRY(runChild(command, {.timeoutSeconds = HUGE_VAL}));
  if (!child.succeeded())
    return fail(ErrorKind::Unsupported, "{:.240}", complaintOf(child));
  if (!job.pipeline.empty())
    notePasses(child.err);
  return std::move(child.out);
}

} // namespace irscope::iree
