#include "replay/driver/Replay.h"

#include "core/query/source/SourceFile.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"
#include "replay/bundle/ExportedGlobals.h"
#include "replay/bundle/LineMentions.h"
#include "replay/driver/LaunchChoice.h"
#include "replay/driver/LaunchViews.h"
#include "replay/driver/Ptxas.h"
#include "replay/driver/StageCompiler.h"
#include "replay/driver/StageWording.h"
#include "replay/driver/UndefinedBits.h"

#include <algorithm>
#include <chrono>

namespace irscope {
namespace {

void append(std::vector<std::string> &to, const std::vector<std::string> &more) {
  for (const std::string &text : more)
    if (std::find(to.begin(), to.end(), text) == to.end())
      to.push_back(text);
}

Result<Job> prepareLaunch(const Trace &trace, const ReplayRequest &request,
                          const RecordedLaunch &launch, std::optional<Bundle> &compiled) {
  CompileRequest toolRequest = asLaunched(trace, withToolTime(request.compile));
  // The inputs bring the grid.
  toolRequest.launch.required = false;
  StageCompiler compiler(trace, toolRequest);
  const Signature signature = TRY(compiler.chooseEntry());
  auto [inputs, madeUp] = TRY(readInputs(trace, launch, signature, request.arguments, request));
  compiled = TRY(compiler.compile(signature));
  if (!madeUp.empty())
    compiled->caveats.push_back({CaveatKind::WeakInputs, describeMadeUp(launch)});
  // A stage without locations has no names for the arguments.
  std::vector<Parameter> &arguments = compiled->signature.arguments;
  for (const PassedValue &passed : passedValuesOf(launch).value_or(std::vector<PassedValue>()))
    if (passed.view && passed.view->argument < arguments.size() &&
        arguments[passed.view->argument].name.empty())
      arguments[passed.view->argument].name = passed.source->name;
  return jobOf(*compiled, std::move(inputs), openSizesOf(*compiled, launch));
}

/// Leaves the bundle in `compiled` as soon as there is one.
Result<Job> prepare(const Trace &trace, const ReplayRequest &request,
                    std::optional<Bundle> &compiled) {
  if (const RecordedLaunch *launch = TRY(launchFor(trace, request.compile.stage, request.launch)))
    return prepareLaunch(trace, request, *launch, compiled);
  const CompileRequest toolRequest = withToolTime(request.compile);
  StageCompiler compiler(trace, toolRequest);
  const Signature signature = TRY(compiler.chooseEntry());
  Result<Bundle> bundle = compiler.compile(signature);
  // No one should be asked for arguments to a stage that cannot run.
  if (!bundle && bundle.error().kind != ErrorKind::BadInput)
    return tl::unexpected(bundle.error());
  Result<Inputs> inputs =
      makeInputs(signature, TRY(numberArguments(signature, request.arguments)), request.seed);
  // A bare kernel often lacks both its launch and its arguments.
  if (!bundle)
    return fail(ErrorKind::BadInput, "{}{}", bundle.error().message,
                inputs ? "" : "; and " + inputs.error().message);
  compiled = std::move(*bundle);
  if (!inputs)
    return tl::unexpected(inputs.error());
  append(compiled->warnings, inputs->warnings);
  Job job = jobOf(*compiled, std::move(*inputs));
  compiled->signature = job.bundle.signature;
  return job;
}

bool mayPrint(const Bundle &bundle) {
  const auto prints = [](const std::string &ptx) {
    return ptx.find("print") != std::string::npos || ptx.find("puts") != std::string::npos;
  };
  return prints(bundle.hostPtx) || std::ranges::any_of(bundle.modules, prints, &KernelModule::ptx);
}

/// Fills in a Replay step by step, so that a failure keeps what was known by then.
class Replayer {
public:
  Replayer(const ReplayRequest &request, Replay &replay)
      : request_(request), replay_(replay), tools_(workersFor(withToolTime(request.compile))) {}

  Result<void> replay(const Trace &trace) {
    if (const RecordedLaunch *launch =
            TRY(launchFor(trace, request_.compile.stage, request_.launch)))
      replay_.recorded = *launch;
    Result<Job> job = prepare(trace, request_, replay_.bundle);
    if (replay_.bundle) {
      replay_.caveats = replay_.bundle->caveats;
      replay_.warnings = replay_.bundle->warnings;
    }
    if (!job)
      return tl::unexpected(job.error());
    if (request_.measureResources)
      TRY(measure(job->bundle));

    Result<Outcome> outcome =
        workersFor(request_.compile).run(*job, request_.device, request_.runner);
    if (outcome && outcome->error && outcome->error->kind == ErrorKind::Fault)
      printPastFault(*job, *outcome);
    if (outcome && outcome->fault && !outcome->fault->argument &&
        job->bundle.instrumentation != Instrumentation::None)
      findArgument(trace, *outcome);
    replay_.inputs = std::move(job->arguments);
    replay_.storages = std::move(job->storages);
    return record(TRY(std::move(outcome)));
  }

  /// Puts the stage's operations in the place of the lines that the run has mentioned.
  void reword(const Trace &trace) {
    std::vector<std::string *> messages;
    if (replay_.error)
      messages.push_back(&replay_.error->message);
    for (std::string &warning : replay_.warnings)
      messages.push_back(&warning);
    std::erase_if(messages, [](auto *message) { return firstLineMentionedIn(*message) == 0; });
    if (!replay_.bundle || (messages.empty() && !site_))
      return;
    const Result<StageWording> wording =
        StageWording::of(trace, withToolTime(request_.compile), replay_.bundle->signature.entry);
    for (std::string *message : messages)
      *message = wording ? wording->reword(*message) : withoutMentions(*message);
    if (!site_ || !wording)
      return;
    const auto operationAt = [&](uint32_t line) {
      constexpr size_t longestSourceBytes = 200;
      std::optional<StageOperation> operation = wording->operationAt(line);
      if (operation && operation->source)
        operation->sourceText = shortened(
            trim(sourceLineAt(trace, *operation->source).value_or("")), longestSourceBytes);
      return operation;
    };
    Fault fault{operationAt(site_->line), operationAt(site_->otherLine),
                site_->argument ? nameOfArgument(*site_->argument) : ""};
    if (fault.operation || !fault.argument.empty())
      replay_.fault = std::move(fault);
  }

private:
  std::string nameOfArgument(uint32_t number) const {
    const std::vector<Parameter> &arguments = replay_.bundle->signature.arguments;
    return number < arguments.size() && !arguments[number].name.empty() ? arguments[number].name
                                                                        : argumentName(number);
  }

  /// A check stops an access before it has an address, so a run without checks shows whose it is.
  void findArgument(const Trace &trace, Outcome &checked) const {
    ReplayRequest plain = request_;
    plain.compile.instrumentation = Instrumentation::None;
    Result<Job> job = prepareJob(trace, plain);
    if (!job)
      return;
    // Past undefined behaviour, it may never end.
    job->control.stepLimit = 2 * checked.steps + 1'000'000;
    const Result<Outcome> outcome = workersFor(plain.compile).run(*job, "cpu", {});
    if (outcome && outcome->fault && outcome->fault->line == checked.fault->line)
      checked.fault->argument = outcome->fault->argument;
  }

  /// The figures are an extra, so that ptxas's failures are only warnings.
  Result<void> measure(const Bundle &bundle) {
    if (bundle.modules.empty() || bundle.instrumentation != Instrumentation::None)
      return {};
    const std::string ptxas = TRY(tools_.toolchain()).ptxas;
    if (ptxas.empty())
      return {};
    // A model has many modules, and one that was unrolled for a CPU can take minutes.
    constexpr std::chrono::duration<double> budget = std::chrono::seconds(10);
    const auto deadline = std::chrono::steady_clock::now() + budget;
    ChildLimits limits = tools_.limits();
    for (const KernelModule &module : bundle.modules) {
      limits.timeoutSeconds =
          std::chrono::duration<double>(deadline - std::chrono::steady_clock::now()).count();
      const auto kernels = measureResources(ptxas, module, limits);
      if (std::chrono::steady_clock::now() >= deadline) {
        replay_.warnings.push_back(fmt::format(
            "counting registers took over {} s, so some kernels have no figures", budget.count()));
        break;
      }
      if (kernels)
        replay_.resources.insert(replay_.resources.end(), kernels->begin(), kernels->end());
      else if (kernels.error().kind == ErrorKind::Cancelled)
        return tl::unexpected(kernels.error());
      else
        replay_.warnings.push_back(kernels.error().message);
    }
    return {};
  }

  /// Many a program with a race works on a GPU, and what it prints there is what its author knows.
  void printPastFault(Job &job, Outcome &faulted) const {
    if (faulted.device != "cpu" || job.bundle.instrumentation != Instrumentation::None ||
        faulted.launches.empty() || !mayPrint(job.bundle))
      return;
    job.control.schedule = Schedule::Lockstep;
    Result<Outcome> unchecked =
        workersFor(request_.compile).run(job, faulted.device, request_.runner);
    if (!unchecked || unchecked->error || unchecked->printed == faulted.printed)
      return;
    faulted.printed = std::move(unchecked->printed);
    faulted.caveats.push_back(
        {CaveatKind::StandIn,
         "the printed text is from a second run, which did not stop at the fault: its warps "
         "went in lockstep and its shared memory began as zeros, which a GPU does not promise"});
  }

  Result<void> record(Outcome outcome) {
    replay_.device = std::move(outcome.device);
    replay_.deviceDescription = std::move(outcome.deviceDescription);
    replay_.launches = std::move(outcome.launches);
    replay_.launchCount = std::max<uint64_t>(outcome.launchCount, replay_.launches.size());
    replay_.printed = std::move(outcome.printed);
    addCaveats(replay_.caveats, outcome.caveats);
    site_ = outcome.fault;
    if (outcome.error)
      return tl::unexpected(std::move(*outcome.error));

    replay_.outputs = takeArrays(outcome, TRY(globalsOf(*replay_.bundle))).outputs;
    fillUndefined(replay_.outputs, outcome.undefined);
    for (const UndefinedOutput &output : outcome.undefined) {
      if (output.isPoison) {
        site_ = FaultSite{firstLineMentionedIn(output.cause)};
        return fail(ErrorKind::Fault, "{}", describe(output));
      }
      replay_.warnings.push_back(describe(output));
    }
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
  const Workers tools_;
  std::optional<FaultSite> site_;
};

} // namespace

Result<std::vector<Signature>> findEntries(const Trace &trace, const CompileRequest &request) {
  return StageCompiler(trace, request).entries().map(callable);
}

Result<Bundle> compileStage(const Trace &trace, const CompileRequest &request) {
  CompileRequest anyLaunch = asLaunched(trace, request);
  anyLaunch.launch.required = false;
  StageCompiler compiler(trace, anyLaunch);
  return compiler.compile(TRY(compiler.chooseEntry()));
}

Result<Job> prepareJob(const Trace &trace, const ReplayRequest &request) {
  std::optional<Bundle> bundle;
  return prepare(trace, request, bundle);
}

Replay replayStage(const Trace &trace, const ReplayRequest &request) {
  Replay replay;
  Replayer replayer(request, replay);
  if (Result<void> done = replayer.replay(trace); !done)
    replay.error = std::move(done.error());
  replayer.reword(trace);
  return replay;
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
