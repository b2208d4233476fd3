#include "replay/driver/Workers.h"

#include "core/support/ForkServer.h"
#include "core/support/Text.h"
#include "replay/driver/ResultCache.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace irscope {
namespace {

using Json = nlohmann::json;

/// The failures that are the input's doing.
constexpr ErrorKind refusals[] = {ErrorKind::BadInput, ErrorKind::Unsupported};

tl::unexpected<Error> nonsense(const std::filesystem::path &program, std::string_view why) {
  return fail(ErrorKind::Environment, "cannot read the answer of {}: {}", program.string(), why);
}

/// What the worker's own release wrote is never the user's bad input.
template <typename T> Result<T> blame(const std::filesystem::path &program, Result<T> decoded) {
  if (!decoded)
    return nonsense(program, decoded.error().message);
  return decoded;
}

std::string textOf(const Json &object, const char *key) {
  return object.contains(key) && !object[key].is_null() ? object[key].get<std::string>() : "";
}

} // namespace

std::filesystem::path programPath(const std::filesystem::path &folder, std::string_view name) {
  std::error_code leftToTheStart;
  if (folder.empty())
    return std::filesystem::read_symlink("/proc/self/exe", leftToTheStart).parent_path() / name;
  return folder / name;
}

Workers::Workers(const std::filesystem::path &folder, ChildLimits limits,
                 std::shared_ptr<ResultCache> cache, std::shared_ptr<const ForkServer> server)
    : compiler_(programPath(folder, "irscope-compile")),
      runner_(programPath(folder, "irscope-run")), limits_(std::move(limits)),
      cache_(std::move(cache)), server_(std::move(server)) {}

std::shared_ptr<const ForkServer> Workers::startCompiler(bool withTriton) const {
  std::vector<std::string> command{compiler_, "serve"};
  if (withTriton)
    command.emplace_back("--triton");
  return std::make_shared<ForkServer>(command);
}

Result<std::string> Workers::ask(ChildCommand command) const {
  if (command.program == compiler_)
    command.server = server_.get();
  if (std::error_code unreadable; command.program == compiler_ && !exists(compiler_, unreadable))
    return fail(ErrorKind::Environment,
                "this installation reads logs but cannot compile them: there is no {}, which a "
                "build with -DIRSCOPE_BUILD_COMPILER=OFF leaves out",
                compiler_.string());
  ChildResult child = TRY(runChild(command, limits_));
  if (child.succeeded())
    return std::move(child.out);
  for (const ErrorKind kind : refusals)
    if (child.end == ChildResult::End::Exited && child.code == exitStatus(kind))
      return fail(kind, "{}", trim(child.err));
  return fail(ErrorKind::Environment, "{}", child.report);
}

/// A kept answer ends in its exit status.
Result<std::string> Workers::askOnce(const ChildCommand &command) const {
  if (!cache_)
    return ask(command);
  std::vector<std::string_view> question;
  for (const auto &argument : command.arguments) {
    const auto *file = std::get_if<FileArgument>(&argument);
    question.push_back(file != nullptr ? file->bytes : std::get<std::string>(argument));
  }
  if (std::optional<std::string> kept = cache_->find(question)) {
    const char status = kept->back();
    kept->pop_back();
    for (const ErrorKind kind : refusals)
      if (status == exitStatus(kind))
        return fail(kind, "{}", *kept);
    return std::move(*kept);
  }
  Result<std::string> answer = ask(command);
  if (answer)
    cache_->keep(question, *answer + '\0');
  else if (const ErrorKind kind = answer.error().kind; std::ranges::count(refusals, kind) > 0)
    cache_->keep(question, answer.error().message + static_cast<char>(exitStatus(kind)));
  return answer;
}

Result<std::vector<Signature>> Workers::entries(std::string_view module, bool all) const {
  ChildCommand command{compiler_, {"entries", FileArgument{module}}};
  if (all)
    command.arguments.emplace_back("--all");
  return blame(compiler_, decodeSignatures(TRY(askOnce(command))));
}

Result<Bundle> Workers::compile(std::string_view module, const Signature &signature,
                                const std::string &architecture, const LaunchOptions &launch,
                                Instrumentation instrumentation, const Extras &extras) const {
  const std::string encoded = encodeSignatures({signature});
  ChildCommand command{compiler_,
                       {"bundle", FileArgument{module}, "--signature", FileArgument{encoded}}};
  if (!extras.context.empty())
    command.arguments.insert(command.arguments.end(), {"--context", FileArgument{extras.context}});
  if (!extras.constants.empty())
    command.arguments.insert(command.arguments.end(),
                             {"--constants", FileArgument{extras.constants}});
  if (!extras.probes.empty())
    command.arguments.insert(command.arguments.end(), {"--probes", FileArgument{extras.probes}});
  if (extras.keepsCalls)
    command.arguments.emplace_back("--keep-calls");
  if (!architecture.empty())
    command.arguments.insert(command.arguments.end(), {"--arch", architecture});
  if (launch.grid)
    command.arguments.emplace_back("--grid=" + formatDim3(*launch.grid));
  if (launch.block)
    command.arguments.emplace_back("--block=" + formatDim3(*launch.block));
  if (launch.sharedBytes)
    command.arguments.emplace_back(fmt::format("--shared-bytes={}", *launch.sharedBytes));
  if (!launch.required)
    command.arguments.emplace_back("--any-launch");
  if (!launch.mapsLoops)
    command.arguments.emplace_back("--no-mapping");
  if (instrumentation != Instrumentation::None)
    command.arguments.emplace_back(
        fmt::format("--instrument={}", instrumentationNames[static_cast<size_t>(instrumentation)]));
  return blame(compiler_, decodeBundle(TRY(askOnce(command))));
}

Result<CallLayout> Workers::layOut(std::string_view module, const KeptCall &call) const {
  const std::string encoded = encodeKeptCalls({.calls = {{call.callee, {}, call.scalars}}});
  return blame(
      compiler_,
      decodeCallLayout(TRY(askOnce(
          {compiler_, {"lay-out", FileArgument{module}, "--call", FileArgument{encoded}}}))));
}

Result<Bundle> Workers::ship(const Bundle &bundle, const std::vector<KernelModule> &shipped,
                             size_t count) const {
  const std::string encoded = encodeBundle(bundle);
  ChildCommand command{compiler_,
                       {"ship", FileArgument{encoded}, fmt::format("--count={}", count)}};
  for (const KernelModule &module : shipped) {
    command.arguments.insert(command.arguments.end(), {"--ptx", FileArgument{module.ptx}});
    if (!module.name.empty())
      command.arguments.emplace_back("--name=" + module.name);
  }
  return blame(compiler_, decodeBundle(TRY(askOnce(command))));
}

Result<std::string> Workers::reprint(std::string_view text, const std::string &form) const {
  return ask({compiler_, {"print", FileArgument{text}, "--form", form}});
}

Result<std::vector<std::string>> Workers::passNames(const std::vector<std::string> &classes) const {
  std::string lines;
  for (const std::string &name : classes)
    lines += name + '\n';
  const std::string answer = TRY(ask({compiler_, {"pass-names", FileArgument{lines}}}));
  const std::vector<std::string_view> names = splitLines(answer);
  return std::vector<std::string>(names.begin(), names.end());
}

Result<Toolchain> Workers::toolchain() const {
  const std::string answer = TRY(ask({compiler_, {"about"}}));
  try {
    const Json about = Json::parse(answer);
    return Toolchain{about.at("llvm"), textOf(about, "libdevice"), textOf(about, "ptxas"),
                     about.at("olderMlir"), textOf(about, "ireeOpt")};
  } catch (const Json::exception &error) {
    return nonsense(compiler_, error.what());
  }
}

Result<std::vector<std::string>> Workers::dependencies() const {
  const std::string answer = TRY(ask({compiler_, {"dependencies"}}));
  std::vector<std::string> paths{runner_};
  for (const std::string_view path : splitLines(answer))
    paths.emplace_back(path);
  return paths;
}

Result<Outcome> Workers::run(const Job &job, const std::string &device,
                             const std::vector<std::string> &runner) const {
  const std::string encoded = encodeJob(job);
  ChildCommand command = runner.empty() ? ChildCommand{runner_} : commandOf(runner);
  command.arguments.insert(command.arguments.end(), {"--device", device, "--timeout",
                                                     fmt::format("{}", limits_.timeoutSeconds)});
  command.input = encoded;
  ChildLimits limits = limits_;
  limits.timeoutSeconds += transferSeconds;
  const ChildResult child = TRY(runChild(command, limits));
  if (!child.succeeded())
    return fail(ErrorKind::Environment, "{}{}",
                runner.empty() ? "" : "the runner gave no result: ", child.report);
  return blame(command.program, decodeOutcome(child.out));
}

Result<std::vector<DeviceReport>> Workers::devices() const {
  const std::string answer = TRY(ask({runner_, {"devices"}}));
  try {
    const Json listing = Json::parse(answer);
    std::vector<DeviceReport> reports;
    for (const Json &device : listing.at("devices"))
      reports.push_back({device.at("name"), device.at("available"), textOf(device, "description"),
                         textOf(device, "reason")});
    return reports;
  } catch (const Json::exception &error) {
    return nonsense(runner_, error.what());
  }
}

} // namespace irscope
