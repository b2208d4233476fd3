#include "replay/driver/Replay.h"

#include "replay/driver/Arguments.h"
#include "replay/driver/Doctor.h"
#include "replay/driver/Ptxas.h"
#include "replay/driver/StageCompiler.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr double leastToolSeconds = 10;

void append(std::vector<std::string> &to, const std::vector<std::string> &more) {
  for (const std::string &text : more)
    if (std::find(to.begin(), to.end(), text) == to.end())
      to.push_back(text);
}

/// Fills in a Replay step by step, so that a failure keeps what was known by then.
class Replayer {
public:
  Replayer(const ReplayRequest &request, Replay &replay)
      : request_(request), replay_(replay), toolRequest_(withToolTime(request.compile)),
        tools_(workersFor(toolRequest_)) {}

  Result<void> replay(const Trace &trace) {
    StageCompiler compiler(trace, toolRequest_);
    const Signature signature = TRY(compiler.chooseEntry());
    // Compiling comes first: no one should be asked for arguments to a stage that cannot run.
    const Bundle &bundle = replay_.bundle.emplace(TRY(compiler.compile(signature)));
    replay_.approximations = bundle.approximations;
    replay_.warnings = bundle.warnings;

    Inputs inputs = TRY(makeInputs(signature, request_.arguments, request_.seed));
    append(replay_.warnings, inputs.warnings);
    if (request_.measureResources)
      TRY(measure(bundle));

    Job job{bundle, std::move(inputs.values)};
    Result<Outcome> outcome = workersFor(request_.compile).run(job, request_.device);
    replay_.inputs = std::move(job.arguments);
    if (!outcome && outcome.error().kind == ErrorKind::Timeout)
      nameDevice();
    return record(TRY(std::move(outcome)));
  }

private:
  static CompileRequest withToolTime(CompileRequest request) {
    request.timeoutSeconds = std::max(request.timeoutSeconds, leastToolSeconds);
    return request;
  }

  static Workers workersFor(const CompileRequest &request) {
    return {request.programFolder,
            {request.timeoutSeconds, request.memoryLimitBytes, request.stop}};
  }

  /// The figures are an extra, so that ptxas's failures are only warnings.
  Result<void> measure(const Bundle &bundle) {
    if (bundle.modules.empty())
      return {};
    const std::string ptxas = TRY(tools_.toolchain()).ptxas;
    if (ptxas.empty())
      return {};
    for (const KernelModule &module : bundle.modules) {
      const auto kernels = measureResources(ptxas, module, tools_.limits());
      if (kernels)
        replay_.resources.insert(replay_.resources.end(), kernels->begin(), kernels->end());
      else if (kernels.error().kind == ErrorKind::Cancelled)
        return tl::unexpected(kernels.error());
      else
        replay_.warnings.push_back(kernels.error().message);
    }
    return {};
  }

  /// A runner that was killed never said which device it took.
  void nameDevice() {
    const auto devices = tools_.devices().value_or(std::vector<DeviceReport>());
    if (const DeviceReport *device = chooseDevice(devices, request_.device)) {
      replay_.device = device->name;
      replay_.deviceDescription = device->description;
    }
  }

  Result<void> record(Outcome outcome) {
    replay_.device = std::move(outcome.device);
    replay_.deviceDescription = std::move(outcome.deviceDescription);
    replay_.launches = std::move(outcome.launches);
    replay_.launchCount = std::max<uint64_t>(outcome.launchCount, replay_.launches.size());
    replay_.printed = std::move(outcome.printed);
    append(replay_.approximations, outcome.approximations);
    if (outcome.error)
      return tl::unexpected(std::move(*outcome.error));

    for (size_t i = 0; i < outcome.arguments.size(); ++i)
      if (outcome.arguments[i])
        replay_.outputs.push_back({argumentName(i), std::move(*outcome.arguments[i])});
    for (size_t i = 0; i < outcome.results.size(); ++i)
      replay_.outputs.push_back({fmt::format("result{}", i), std::move(outcome.results[i])});
    if (replay_.launches.empty())
      replay_.warnings.emplace_back("nothing ran on the device: the stage launched no kernel, and "
                                    "all of its work was done by the interpreted host code");
    if (replay_.outputs.empty() && replay_.printed.empty())
      replay_.warnings.emplace_back("the entry has no results or buffer arguments and printed "
                                    "nothing, so the replay shows only that it ran");
    return {};
  }

  const ReplayRequest &request_;
  Replay &replay_;
  const CompileRequest toolRequest_;
  const Workers tools_;
};

} // namespace

Result<std::vector<Signature>> findEntries(const Trace &trace, const CompileRequest &request) {
  return StageCompiler(trace, request).entries();
}

Result<Bundle> compileStage(const Trace &trace, const CompileRequest &request) {
  StageCompiler compiler(trace, request);
  return compiler.compile(TRY(compiler.chooseEntry()));
}

Replay replayStage(const Trace &trace, const ReplayRequest &request) {
  Replay replay;
  if (Result<void> done = Replayer(request, replay).replay(trace); !done)
    replay.error = std::move(done.error());
  return replay;
}

std::string argumentName(size_t number) {
  return fmt::format("arg{}", number);
}

std::string_view statusOf(const Replay &replay) {
  if (!replay.error)
    return "ok";
  switch (replay.error->kind) {
  case ErrorKind::Unsupported:
    return "unsupported";
  case ErrorKind::Fault:
    return "fault";
  case ErrorKind::Timeout:
    return "timeout";
  default:
    return "error";
  }
}

} // namespace irscope
