#include "replay/driver/bisect/Bench.h"

#include "core/Files.h"
#include "replay/driver/AnswerCache.h"
#include "replay/driver/Doctor.h"
#include "replay/driver/Ptxas.h"
#include "replay/driver/StageCompiler.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace irscope::bisection {

Result<std::unique_ptr<Bench>> Bench::open(const Trace &trace, const BisectRequest &request) {
  auto bench = std::make_unique<Bench>(trace, request);
  TRY(bench->examine());
  return bench;
}

Bench::Bench(const Trace &trace, const BisectRequest &request)
    : trace_(trace), request_(request), tools_(withToolTime(request.replay.compile)) {
  tools_.edit.reset();
}

Result<void> Bench::examine() {
  const Workers workers = workersFor(tools_);
  if (request_.byTime)
    ptxas_ = TRY(workers.toolchain()).ptxas;
  if (!request_.cacheFolder.empty())
    tools_.cache = std::make_shared<AnswerCache>(request_.cacheFolder, TRY(workers.dependencies()),
                                                 AnswerCache::Limits());
  // What code and device another machine has is unknown.
  if (!request_.replay.runner.empty())
    return {};

  const std::vector<DeviceReport> devices = TRY(workers.devices());
  const DeviceReport *device = chooseDevice(devices, request_.replay.device);
  if (device == nullptr) {
    const auto wanted = std::ranges::find(devices, request_.replay.device, &DeviceReport::name);
    return fail(ErrorKind::Environment, "the device {} is not available{}", request_.replay.device,
                wanted == devices.end() ? "" : ": " + wanted->reason);
  }
  const bool isGpu = device->name == "cuda";
  if (!isGpu)
    runSlots_.release();
  // The driver compiles the PTX, and times are measured anew.
  if (tools_.cache && !(isGpu && request_.byTime))
    deviceStamp_ =
        device->description + (isGpu ? readFile("/proc/driver/nvidia/version").value_or("") : "");
  return {};
}

CompileRequest Bench::compileRequest(int stage, Side side) const {
  CompileRequest request = tools_;
  request.stage = stage;
  request.side = side;
  return request;
}

size_t Bench::width() const {
  return std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
}

Result<Bench::Ran> Bench::run(const Job &job, int attempt, double timeoutSeconds) {
  const ReplayRequest &replay = request_.replay;
  const std::string encoded = deviceStamp_.empty() ? "" : encodeJob(job);
  const std::string setting = fmt::format("{} {}", attempt, replay.compile.timeoutSeconds);
  const std::vector<std::string_view> question{deviceStamp_, setting, encoded};

  Result<Outcome> outcome;
  std::chrono::duration<double> taken{};
  if (const auto kept = deviceStamp_.empty() ? std::nullopt : tools_.cache->find(question)) {
    outcome = TRY(decodeOutcome(*kept));
    for (const Launch &launch : outcome->launches)
      taken += std::chrono::duration<double, std::milli>(launch.milliseconds);
  } else {
    CompileRequest limits = replay.compile;
    limits.timeoutSeconds = timeoutSeconds;
    runSlots_.acquire();
    const auto start = std::chrono::steady_clock::now();
    outcome = workersFor(limits).run(job, replay.device, replay.runner);
    taken = std::chrono::steady_clock::now() - start;
    runSlots_.release();
    ++runCount_;
    // A time-out, like a crash, says as much about the machine as about the code.
    const bool lasts = outcome && (!outcome->error || outcome->error->kind == ErrorKind::Fault ||
                                   outcome->error->kind == ErrorKind::Unsupported);
    if (lasts && !deviceStamp_.empty())
      tools_.cache->keep(question, encodeOutcome(*outcome));
  }
  if (!outcome && outcome.error().kind != ErrorKind::Cancelled && replay.runner.empty())
    return Ran{{.error = outcome.error()}};
  if (!outcome)
    return tl::unexpected(outcome.error());
  if (outcome->device.empty() && outcome->error && outcome->error->kind == ErrorKind::Environment)
    return tl::unexpected(*outcome->error);
  const std::lock_guard lock(mutex_);
  if (device_.empty()) {
    device_ = outcome->device;
    deviceDescription_ = outcome->deviceDescription;
  }
  return Ran{std::move(*outcome), taken.count()};
}

Result<std::vector<KernelResources>> Bench::resourcesOf(const Bundle &bundle) const {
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

void Bench::report(Bisection &bisection) {
  const std::lock_guard lock(mutex_);
  bisection.device = device_;
  bisection.deviceDescription = deviceDescription_;
  bisection.runCount = runCount_;
  bisection.cachedCount = tools_.cache ? tools_.cache->foundCount() : 0;
}

} // namespace irscope::bisection
