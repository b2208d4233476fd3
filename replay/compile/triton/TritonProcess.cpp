#include "replay/compile/triton/TritonProcess.h"

#include "core/Text.h"
#include "replay/process/ChildProcess.h"

#include <llvm/Support/Program.h>

#include <charconv>
#include <cstdlib>

namespace irscope::triton {
namespace {

constexpr std::string_view script =
#include "compile_stage.py.inc"
    ;

constexpr int tritonIsMissing = 77;
/// Whoever started irscope-compile applies the user's limit, and the child ends with its parent.
constexpr double noTimeoutSeconds = 24 * 3600;
constexpr size_t maxQuotedBytes = 240;

/// MLIR's first diagnostic or failed assertion, or else the last line of Python's traceback.
std::string causeIn(const ChildResult &result) {
  const std::vector<std::string_view> lines = splitLines(trim(result.err));
  for (const std::string_view line : lines) {
    for (const std::string_view marker : {"error: ", "Assertion ", "LLVM ERROR: "}) {
      if (const size_t start = line.find(marker); start != std::string_view::npos)
        return std::string(line.substr(start, maxQuotedBytes));
    }
  }
  if (result.end == ChildResult::End::Exited && !lines.empty())
    return std::string(lines.back().substr(0, maxQuotedBytes));
  return result.report.substr(0, result.report.find('\n'));
}

/// Empty where the user names none.
std::string namedPython() {
  const char *named = std::getenv("TRITON_PYTHON");
  return named != nullptr ? named : "";
}

Result<ChildResult> runPython(decltype(ChildCommand::arguments) arguments) {
  const std::string python = namedPython().empty() ? "python3" : namedPython();
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(python);
  return runChild({.program = found ? *found : python, .arguments = std::move(arguments)},
                  {.timeoutSeconds = noTimeoutSeconds});
}

} // namespace

std::string findPackage() {
  const Result<ChildResult> result = runPython({FileArgument{
      "import importlib.util as u; print(u.find_spec('triton').submodule_search_locations[0])"}});
  return result && result->succeeded() ? std::string(trim(result->out)) : "";
}

Result<CompiledStage> compileWithTriton(std::string_view stage, std::string_view level,
                                        int64_t capability, int64_t warps) {
  const bool isNamed = !namedPython().empty();
  const std::string python = isNamed ? namedPython() : "python3";
  const Result<ChildResult> result =
      runPython({FileArgument{script}, FileArgument{stage}, std::string(level),
                 std::to_string(capability), std::to_string(warps)});
  if (!result || (result->end == ChildResult::End::Exited && result->code == tritonIsMissing)) {
    if (isNamed)
      return fail(ErrorKind::Environment, "TRITON_PYTHON is {}, {}", python,
                  result ? "which cannot import Triton" : "but " + result.error().message);
    return fail(ErrorKind::Unsupported,
                "only Triton can compile this stage, and python3 cannot import it: set "
                "TRITON_PYTHON to the Python that made the log");
  }
  if (!result->succeeded())
    return fail(ErrorKind::Unsupported,
                "the Triton of {} cannot compile the stage: {}; TRITON_PYTHON should name the "
                "Python that made the log",
                python, causeIn(*result));
  CompiledStage compiled;
  const std::string &out = result->out;
  const auto [end, error] =
      std::from_chars(out.data(), out.data() + out.size(), compiled.sharedBytes);
  if (error != std::errc())
    return fail(ErrorKind::Environment, "{} printed something other than PTX", python);
  compiled.ptx = trim({end, out.data() + out.size()});
  compiled.ptx += '\n';
  return compiled;
}

} // namespace irscope::triton
