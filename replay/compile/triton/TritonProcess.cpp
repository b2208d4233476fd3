#include "replay/compile/triton/TritonProcess.h"

#include "core/support/ChildProcess.h"
#include "core/support/ForkServer.h"
#include "core/support/Hash.h"
#include "core/support/RecordedPrograms.h"
#include "core/support/Text.h"
#include "replay/bundle/PtxLines.h"
#include "replay/compile/TextLines.h"
#include "replay/compile/nvptx/PtxFeatures.h"
#include "replay/run/ptx/PythonPackages.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Program.h>

#include <climits>
#include <cstdlib>
#include <filesystem>

#include <sys/mman.h>
#include <unistd.h>

namespace irscope::triton {
namespace {

constexpr std::string_view script =
#include "compile_stage.py.inc"
    ;
/// Each follows those that it imports.
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> modules[] = {
    {
        "add_checks",
#include "add_checks.py.inc"
    },
    {
        "stage_text",
#include "stage_text.py.inc"
    },
    {
        "add_probes",
#include "add_probes.py.inc"
    },
    {
        "add_barriers",
#include "add_barriers.py.inc"
    },
};

constexpr int tritonIsMissing = 77;
constexpr int stageIsUnreadable = 78;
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

/// An editable install leaves only `triton-3.9.0.dist-info` there, and no package.
bool ownPythonHasTriton() {
  std::error_code unreadable;
  for (const std::filesystem::path &packages : ownPythonPackages())
    for (const auto &entry : std::filesystem::directory_iterator(packages, unreadable))
      if (const std::string name = entry.path().filename();
          name == "triton" || name.starts_with("triton-"))
        return true;
  return false;
}

std::string choosePython() {
  if (std::string named = namedPython(); !named.empty())
    return named;
  if (std::string recorded = recordedProgram("python"); !recorded.empty())
    return recorded;
  return !ownPython().empty() && ownPythonHasTriton() ? ownPython() : "python3";
}

std::optional<ForkServer> readyPython;

Result<ChildResult> runPython(decltype(ChildCommand::arguments) arguments,
                              const ForkServer *server = nullptr) {
  const std::string python = choosePython();
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(python);
  return runChild({.program = found ? *found : python,
                   .arguments = std::move(arguments),
                   .server = server,
                   .servedFrom = 1},
                  {.timeoutSeconds = noTimeoutSeconds});
}

/// The answer is the last line, since Python's own start-up code may print too.
Result<CompiledStage> readAnswer(std::string_view out) {
  const auto nonsense =
      fail(ErrorKind::Environment, "{} printed something other than PTX", choosePython());
  out = trim(out);
  llvm::Expected<llvm::json::Value> answer = llvm::json::parse(out.substr(out.rfind('\n') + 1));
  if (!answer) {
    llvm::consumeError(answer.takeError());
    return nonsense;
  }
  CompiledStage compiled;
  std::map<std::string, std::vector<std::string>> redone;
  std::string sites;
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper fields(*answer, root);
  if (!fields || !fields.map("code", compiled.code) || !answer->getAsObject()->get("metadata") ||
      !fields.map("passes", compiled.passes) || !fields.map("redone", redone) ||
      !fields.mapOptional("sites", sites))
    return nonsense;
  if (!sites.empty())
    compiled.sites = TRY(decodeProbeSites(sites));
  compiled.launch = TRY(TritonLaunch::read(*answer->getAsObject()->get("metadata")));
  for (const auto &[what, subjects] : redone)
    compiled.caveats.push_back(
        {CaveatKind::Redone,
         fmt::format("the replay works out {} that this stage lacks, which hides a fault in the "
                     "real compile's",
                     what),
         subjects});
  return compiled;
}

/// Each `NAME=VALUE` of the environment that may change what Triton compiles, sorted.
std::vector<std::string> findSettings() {
  // Wider than Triton's own list, which omits the settings that its Python code reads.
  constexpr std::string_view prefixes[] = {"ALLOW_", "DISABLE_", "LLVM_",  "MLIR_",     "NVPTX_",
                                           "PTXAS_", "PYTHON",   "TRITON", "USE_IR_LOC"};
  constexpr std::string_view ofTheShell[] = {"_=", "OLDPWD=", "SHLVL="};
  // Code on that path may patch Triton, and read any variable.
  const bool mayBePatched = !llvm::StringRef(std::getenv("PYTHONPATH")).empty();
  std::vector<std::string> settings;
  for (char **each = environ; *each != nullptr; ++each) {
    const std::string_view setting = *each;
    const auto starts = [&](std::string_view prefix) { return setting.starts_with(prefix); };
    if (mayBePatched ? llvm::none_of(ofTheShell, starts) : llvm::any_of(prefixes, starts))
      settings.emplace_back(setting);
  }
  llvm::sort(settings);
  return settings;
}

/// As `Request` in compile_stage.py.
std::string spell(const TritonRequest &request) {
  const bool isKnown = firstPtxVersionOf(fmt::format("sm_{}", request.capability)) != 0;
  return fmt::format(
      R"({{"level": "{}", "capability": {}, "warps": {}, "blocks": {}, "newest_ptx": {}, "goal": "{}", "checks": {}, "file_name": "{}", "probes": {}}})",
      request.level, request.capability, request.warps, request.blocksPerProgram,
      isKnown ? newestPtxVersion : INT_MAX,
      request.instrumentation == Instrumentation::None   ? "ptx"
      : request.instrumentation == Instrumentation::Taps ? "unfolded-llir"
                                                         : "llir",
      request.instrumentation == Instrumentation::Source, stageFileName,
      encodeProbeRequests(request.probes));
}

std::string spellModules() {
  llvm::json::Array list;
  for (const auto &[name, source] : modules)
    list.push_back(llvm::json::Array{name, source});
  return llvm::formatv("{0}", llvm::json::Value(std::move(list)));
}

/// What a verifier rejects, or a pass fails on, is the stage's own fault or the replay's.
tl::unexpected<Error> explainFailure(const ChildResult &result) {
  const std::string cause = causeIn(result);
  if (result.end != ChildResult::End::Exited || result.code != stageIsUnreadable)
    return fail(ErrorKind::Unsupported, "Triton cannot compile the stage: {}", cause);
  if (cause.starts_with("error: '") && cause.find("' op ") != std::string::npos)
    return fail(ErrorKind::Unsupported, "Triton's verifier rejects the stage: {}", cause);
  return fail(ErrorKind::Unsupported,
              "the Triton of {} cannot parse the stage: {}; if another release made the log, set "
              "TRITON_PYTHON to its Python",
              choosePython(), cause);
}

std::string findPackage() {
  const Result<ChildResult> result = runPython({FileArgument{
      "import importlib.util as u; print(u.find_spec('triton').submodule_search_locations[0])"}});
  return result && result->succeeded() ? std::string(trim(result->out)) : "";
}

} // namespace

void keepPythonReady() {
  // Unlike `-c`, a path keeps the current folder out of Python's imports.
  const int file = memfd_create("irscope", 0);
  if (write(file, script.data(), script.size()) == std::ssize(script))
    readyPython.emplace(std::vector{choosePython(), fmt::format("/dev/fd/{}", file)});
  close(file);
}

std::vector<std::string> findDependencies() {
  const std::string package = findPackage();
  if (package.empty())
    return {};
  std::vector<std::string> dependencies{package};
  std::string settings;
  for (const std::string &setting : findSettings()) {
    settings += setting + '\0';
    // A setting may name a library or a plug-in, whose contents then count too.
    std::error_code unreadable;
    if (const std::string value = setting.substr(setting.find('=') + 1);
        setting.substr(0, setting.find('=')).find("PATH") != std::string::npos &&
        std::filesystem::is_regular_file(value, unreadable))
      dependencies.push_back(value);
  }
  // Only a digest leaves this process, since the environment may hold secrets.
  const ContentHash digest = ContentHash::of(settings);
  dependencies.push_back(fmt::format("Triton settings {:016x}{:016x}", digest.high, digest.low));
  return dependencies;
}

Result<CompiledStage> compileWithTriton(const TritonRequest &request) {
  const bool isNamed = !namedPython().empty();
  const std::string python = choosePython();

  const std::string stage = withoutLocations(request.stage);
  const std::string sources = spellModules();
  const Result<ChildResult> result =
      runPython({FileArgument{script}, FileArgument{stage}, spell(request),
                 FileArgument{request.descriptors}, FileArgument{sources}},
                readyPython ? &*readyPython : nullptr);
  if (!result || (result->end == ChildResult::End::Exited && result->code == tritonIsMissing)) {
    if (isNamed)
      return fail(ErrorKind::Environment, "TRITON_PYTHON is {}, {}", python,
                  result ? "which cannot import Triton" : "but " + result.error().message);
    return fail(ErrorKind::Unsupported,
                "only Triton can compile this stage, and {} cannot import it: set "
                "TRITON_PYTHON to the Python that made the log",
                python);
  }
  if (!result->succeeded())
    return explainFailure(*result);
  return readAnswer(result->out);
}

} // namespace irscope::triton
