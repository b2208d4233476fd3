#include "replay/bisect/CachedExecutor.h"

#include "core/support/Files.h"
#include "replay/bundle/LineMentions.h"
#include "replay/driver/Doctor.h"
#include "replay/driver/LaunchChoice.h"
#include "replay/driver/Ptxas.h"
#include "replay/driver/ResultCache.h"
#include "replay/driver/StageCompiler.h"
#include "replay/driver/constants/Weights.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace irscope::bisection {
namespace {

ContentHash hashOfPtx(const Bundle &bundle) {
  ContentHash hash = ContentHash::of(bundle.hostPtx);
  for (const KernelModule &module : bundle.modules)
    hash.low = mixHash(hash.low, hashText(module.ptx));
  return hash;
}

} // namespace

Result<std::unique_ptr<CachedExecutor>> CachedExecutor::open(const Trace &trace,
                                                             const BisectRequest &request) {
  auto executor = std::make_unique<CachedExecutor>(trace, request);
  TRY(executor->examine());
  return executor;
}

CachedExecutor::CachedExecutor(const Trace &trace, const BisectRequest &request)
    : trace_(trace), request_(request), tools_(withToolTime(request.replay.compile)),
      compilerSlots_(std::thread::hardware_concurrency() + 1),
      runners_(request.replay.runner.empty()
                   ? std::vector<std::string>{programPath(tools_.programFolder, "irscope-run")}
                   : request.replay.runner,
               request.replay.runner.empty() ? 1 : request.jobs),
      forecast_(request.onTimeLeft) {
  tools_.edit.reset();
  tools_.instrumentation = Instrumentation::None;
}

Result<void> CachedExecutor::examine() {
  for (const Stage &stage : trace_.stages())
    for (const Producer &producer : producers())
      if (producer.recognizes != nullptr && !producers_.contains(stage.compilation) &&
          producer.recognizes(stage.argument, stage.operation))
        producers_[stage.compilation] = &producer;
  tools_.compiler = workersFor(tools_).startCompiler(std::ranges::any_of(
      producers_, [](const auto &each) { return each.second->lowersInPython; }));
  tools_.weights = TRY(Weights::open(trace_, tools_.parameterFiles));
  const Workers workers = workersFor(tools_);
  if (request_.byTime)
    ptxas_ = TRY(workers.toolchain()).ptxas;
  if (!request_.cacheFolder.empty())
    tools_.cache = std::make_shared<ResultCache>(request_.cacheFolder, TRY(workers.dependencies()),
                                                 ResultCache::Limits());
  return {};
}

/// `auto` is settled once: a card that falls busy must not hand the later stages to the emulator.
Result<CachedExecutor::Target> CachedExecutor::targetOf(const Job &job) {
  const ReplayRequest &replay = request_.replay;
  // What code and device another machine has is unknown.
  if (!replay.runner.empty())
    return Target{.device = replay.device, .isRemote = true};
  if (job.bundle.modules.empty() || replay.device == "cpu")
    return Target{"cpu", "", "cpu"};
  const std::lock_guard lock(mutex_);
  if (kernelTarget_)
    return *kernelTarget_;
  const std::vector<DeviceReport> devices = TRY(workersFor(tools_).devices());
  const DeviceReport *device = chooseDevice(devices, replay.device);
  if (device == nullptr) {
    const auto wanted = std::ranges::find(devices, replay.device, &DeviceReport::name);
    return fail(ErrorKind::Environment, "the device {} is not available{}", replay.device,
                wanted == devices.end() ? "" : ": " + wanted->reason);
  }
  if (device->name == "cpu")
    return kernelTarget_.emplace(Target{"cpu", "", "cpu"});
  // The driver compiles the PTX, and times are measured anew.
  const std::string driver = readFile("/proc/driver/nvidia/version").value_or("");
  return kernelTarget_.emplace(Target{device->name, device->description,
                                      request_.byTime ? "" : device->description + driver});
}

Result<Outcome> CachedExecutor::runOn(const Target &target, const Job &job, double timeoutSeconds,
                                      std::chrono::duration<double> &taken) {
  const ReplayRequest &replay = request_.replay;
  CompileRequest limits = replay.compile;
  limits.timeoutSeconds = timeoutSeconds;
  const auto timedRun = [&](const std::string &device) {
    ++runCount_;
    const auto start = std::chrono::steady_clock::now();
    const Workers workers = workersFor(limits);
    Result<Outcome> outcome =
        (target.isRemote ? request_.jobs != 0 : target.device != "cpu")
            ? runners_.run(job, device, workers.limits())
            : workers.run(job, device,
                          target.isRemote ? replay.runner : std::vector<std::string>());
    taken = std::chrono::steady_clock::now() - start;
    return outcome;
  };
  if (job.control.schedule != Schedule::Parallel)
    return timedRun(target.device);
  if (!target.isRemote && target.device == "cpu") {
    emulatorSlots_.acquire();
    Result<Outcome> outcome = timedRun(target.device);
    emulatorSlots_.release();
    return outcome;
  }
  std::unique_lock alone(gpu_);
  const std::string device = runnerDevice_.value_or(target.device);
  // Runners may share a card, so runs that are timed take turns.
  if (target.isRemote && request_.jobs != 0 && !request_.byTime &&
      (device != "auto" || job.bundle.modules.empty()))
    alone.unlock();
  Result<Outcome> outcome = timedRun(device);
  if (alone && target.isRemote && outcome && !outcome->device.empty() &&
      !job.bundle.modules.empty())
    runnerDevice_ = outcome->device;
  return outcome;
}

CompileRequest CachedExecutor::compileRequest(int stage, Side side) const {
  CompileRequest request = tools_;
  request.stage = stage;
  request.side = side;
  return asLaunched(trace_, std::move(request));
}

const Producer &CachedExecutor::producerOf(int stage) const {
  static const Producer plain;
  const auto found = producers_.find(trace_.stages()[stage - 1].compilation);
  return found != producers_.end() ? *found->second : plain;
}

void CachedExecutor::tell(const std::string &entry, const StageCheck &stage) {
  const std::lock_guard lock(telling_);
  if (request_.onStage)
    request_.onStage(entry, stage);
}

size_t CachedExecutor::width() const {
  return request_.jobs != 0 ? request_.jobs
                            : std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
}

Result<CachedExecutor::Ran> CachedExecutor::findOrRun(const Target &target, const Job &job,
                                                      int attempt, double timeoutSeconds) {
  const ReplayRequest &replay = request_.replay;
  const bool isKept = tools_.cache && !target.stamp.empty();
  const std::string encoded = isKept ? encodeJob(job) : "";
  const std::string setting = fmt::format("{} {}", attempt, replay.compile.timeoutSeconds);
  const std::vector<std::string_view> question{target.stamp, setting, encoded};

  Result<Outcome> outcome;
  std::chrono::duration<double> taken{};
  if (const auto kept = isKept ? tools_.cache->find(question) : std::nullopt) {
    outcome = TRY(decodeOutcome(*kept));
    for (const Launch &launch : outcome->launches)
      taken += std::chrono::duration<double, std::milli>(launch.milliseconds);
  } else {
    outcome = runOn(target, job, timeoutSeconds, taken);
    // A time-out by the clock, like a crash, says as much about the machine as about the code.
    const bool lasts =
        outcome && (!outcome->error || outcome->error->kind == ErrorKind::Fault ||
                    outcome->error->kind == ErrorKind::Unsupported ||
                    (job.control.stepLimit != 0 && outcome->steps >= job.control.stepLimit));
    if (isKept && lasts && outcome->device == target.device &&
        (target.description.empty() || outcome->deviceDescription == target.description))
      tools_.cache->keep(question, encodeOutcome(*outcome));
  }
  if (!outcome && outcome.error().kind != ErrorKind::Cancelled && !target.isRemote)
    return Ran{{.error = outcome.error()}};
  if (!outcome)
    return tl::unexpected(outcome.error());
  if (outcome->device.empty() && outcome->error && outcome->error->kind == ErrorKind::Environment)
    return tl::unexpected(*outcome->error);
  return Ran{std::move(*outcome), taken.count()};
}

void CachedExecutor::noteOrigin(const Bundle &bundle, int stage, Side side) {
  const ContentHash key = hashOfPtx(bundle);
  const std::lock_guard lock(mutex_);
  origins_[key].push_back({&bundle, stage, side});
}

void CachedExecutor::reword(const Bundle &bundle, const Bundle *origin, Outcome &outcome) {
  std::vector<std::string *> messages;
  if (outcome.error)
    messages.push_back(&outcome.error->message);
  for (UndefinedOutput &output : outcome.undefined) {
    output.line = firstLineMentionedIn(output.cause);
    messages.push_back(&output.cause);
  }
  std::erase_if(messages, [](auto *message) { return firstLineMentionedIn(*message) == 0; });
  if (messages.empty())
    return;
  const ContentHash key = hashOfPtx(bundle);
  std::optional<Origin> known;
  std::unique_lock lock(mutex_);
  for (const Origin &each : origins_[key])
    if (!known || each.bundle == origin)
      known = each;
  lock.unlock();
  const std::string &entry = bundle.signature.entry;
  const auto make = [&]() -> std::shared_ptr<const StageWording> {
    auto made = StageWording::of(trace_, compileRequest(known->stage, known->side), entry);
    return made ? std::make_shared<StageWording>(std::move(*made)) : nullptr;
  };
  const auto wording =
      known ? wordings_.get(ContentHash::of(fmt::format("{} {} {}", known->stage,
                                                        known->side == Side::After, entry)),
                            make)
            : nullptr;
  for (std::string *message : messages)
    *message = wording ? wording->reword(*message, StageWording::Numbers::LeftOut)
                       : withoutMentions(*message);
}

Result<CachedExecutor::Ran> CachedExecutor::run(const Job &job, int attempt, double timeoutSeconds,
                                                const Bundle *origin) {
  Ran ran = TRY(findOrRun(TRY(targetOf(job)), job, attempt, timeoutSeconds));
  reword(job.bundle, origin, ran.outcome);
  const std::lock_guard lock(mutex_);
  // Host code is interpreted whatever the device.
  if (device_.empty() || (!job.bundle.modules.empty() && !ran.outcome.device.empty())) {
    device_ = ran.outcome.device;
    deviceDescription_ = ran.outcome.deviceDescription;
  }
  return ran;
}

Result<Outcome> CachedExecutor::emulate(const Job &job, const Bundle *origin) {
  Ran ran = TRY(findOrRun({"cpu", "", "cpu"}, job, 0, request_.replay.compile.timeoutSeconds));
  reword(job.bundle, origin, ran.outcome);
  return std::move(ran.outcome);
}

Result<std::vector<KernelResources>> CachedExecutor::resourcesOf(const Bundle &bundle) const {
  std::vector<KernelResources> all;
  if (ptxas_.empty())
    return all;
  for (const KernelModule &module : bundle.modules) {
    auto kernels = measureResources(ptxas_, module, workersFor(tools_).limits());
    if (!kernels && kernels.error().kind == ErrorKind::Cancelled)
      return kernels;
    if (!kernels)
      return std::vector<KernelResources>();
    all.insert(all.end(), kernels->begin(), kernels->end());
  }
  return all;
}

void CachedExecutor::report(Bisection &bisection) {
  const std::lock_guard lock(mutex_);
  bisection.device = device_;
  bisection.deviceDescription = deviceDescription_;
  bisection.runCount = runCount_;
  bisection.cachedCount = tools_.cache ? tools_.cache->foundCount() : 0;
}

} // namespace irscope::bisection
