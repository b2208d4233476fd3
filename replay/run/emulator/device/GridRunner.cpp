#include "replay/run/emulator/device/GridRunner.h"

#include "replay/run/emulator/slice/Recorder.h"

#include <algorithm>
#include <thread>

namespace irscope::emulator {
namespace {

using Progress = ClusterRunner::Progress;

/// A worker gives its blocks this many turns, and each at least this many, before it calls them
/// stuck.
constexpr size_t idleTurnLimit = 4096;
constexpr size_t idleRoundLimit = 16;

/// No GPU holds more blocks of this launch at once.
uint64_t residentLimit(const Program &program, const LaunchRequest &request) {
  constexpr uint64_t multiprocessors = 192;
  constexpr uint64_t blocksEach = 32, warpsEach = 64, sharedBytesEach = 228 << 10;
  const uint64_t warps = (volume(request.block) + warpSize - 1) / warpSize;
  const uint64_t sharedBytes = program.staticSharedBytes + request.dynamicSharedBytes;
  return multiprocessors * std::min({blocksEach, warpsEach / warps,
                                     sharedBytesEach / std::max<uint64_t>(sharedBytes, 1)});
}

Dim3 clusterOf(const LaunchRequest &request) {
  return request.cluster.value_or(Dim3{1, 1, 1});
}

Dim3 gridInClusters(const LaunchRequest &request) {
  Dim3 grid;
  std::ranges::transform(request.grid, clusterOf(request), grid.begin(), std::divides());
  return grid;
}

uint64_t coreCount() {
  static const uint64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  return cores;
}

} // namespace

GridRunner::GridRunner(const Program &program, LaunchRequest request, GlobalMemory &memory,
                       std::span<std::byte> constants, Monitor &monitor)
    : request_(std::move(request)), parameters_(program.parameterBytes, poisonByte),
      launch_{program,
              request_,
              {request_.block, clusterOf(request_)},
              gridInClusters(request_),
              memory,
              monitor,
              constants,
              parameters_,
              volume(gridInClusters(request_))},
      workers_(monitor.schedule == Schedule::Parallel ? std::min(coreCount(), volume(launch_.grid))
                                                      : 1),
      batch_(std::clamp<uint64_t>(volume(launch_.grid) / workers_.size() / 16, 1, 256)),
      residentLimit_(residentLimit(program, request_) / launch_.shape.blocks()) {
  if (monitor.recorder != nullptr)
    monitor.recorder->beginLaunch(program, volume(launch_.grid));
  for (size_t index = 0; index < request_.parameters.size(); ++index)
    std::ranges::copy(request_.parameters[index],
                      parameters_.begin() + program.parameterOffsets[index]);
}

Result<bool> GridRunner::run() {
  do {
    std::vector<std::jthread> threads;
    for (Worker &worker : std::span(workers_).subspan(1))
      threads.emplace_back([&] { work(worker); });
    work(workers_[0]);
    threads.clear();
    for (Worker &worker : workers_) {
      work_.add(std::exchange(worker.work, {}));
      launch_.monitor.steps.add(std::exchange(worker.unreportedSteps, 0));
    }
  } while (waitingCount_ != 0 && std::ranges::any_of(workers_, &Worker::moved));
  // Blocks that are stuck after a failure wait for the block that failed.
  if (failure_)
    return tl::unexpected(*failure_);
  return waitingCount_ == 0;
}

void GridRunner::work(Worker &worker) {
  worker.moved = false;
  try {
    size_t idleRounds = 0;
    do {
      const size_t waiting = worker.waiting.size();
      bool moved = resumeWaiting(worker);
      // While blocks end, the others need no further company.
      if (worker.waiting.empty() || worker.waiting.size() == waiting)
        moved |= startMore(worker);
      idleRounds = moved ? 0 : idleRounds + 1;
    } while (!worker.waiting.empty() &&
             (idleRounds < idleRoundLimit || idleRounds * worker.waiting.size() < idleTurnLimit));
  } catch (const std::bad_alloc &) {
    noteFailure(0, {ErrorKind::Environment, "the emulator ran out of memory"});
  }
}

bool GridRunner::resumeWaiting(Worker &worker) {
  bool moved = false;
  for (std::unique_ptr<ClusterRunner> &runner : std::exchange(worker.waiting, {})) {
    moved |= advance(worker, std::move(runner)) != Progress::Waiting;
    --waitingCount_;
  }
  return moved;
}

// Doubling the resident blocks keeps the rounds few for a barrier across the whole grid.
bool GridRunner::startMore(Worker &worker) {
  bool started = false;
  for (const size_t wanted = std::max<size_t>(2 * worker.waiting.size(), 1);
       worker.waiting.empty() ||
       (worker.waiting.size() < wanted && waitingCount_ < residentLimit_);) {
    if (worker.next == worker.end) {
      worker.next = next_.fetch_add(batch_);
      worker.end = worker.next + batch_;
    }
    if (worker.next >= launch_.clusterEnd)
      break;
    if (const Recorder *recorder = launch_.monitor.recorder;
        recorder != nullptr && recorder->canSkip(worker.next)) {
      ++worker.next;
      continue;
    }
    if (!worker.spare)
      worker.spare = std::make_unique<ClusterRunner>(launch_);
    worker.spare->start(worker.next++);
    advance(worker, std::move(worker.spare));
    worker.moved = started = true;
  }
  return started;
}

Progress GridRunner::advance(Worker &worker, std::unique_ptr<ClusterRunner> runner) {
  if (launch_.monitor.recorder != nullptr)
    launch_.monitor.recorder->enterCluster(runner->cluster());
  Result<Progress> progress = runner->resume();
  if (std::string printed = runner->takePrinted(); !printed.empty()) {
    const std::lock_guard lock(reporting_);
    printed_[runner->cluster()] += printed;
  }
  worker.unreportedSteps += std::exchange(runner->unreportedSteps, 0);
  if (progress && worker.unreportedSteps >= stepBatch)
    if (Result<void> spent = launch_.monitor.steps.spend(std::exchange(worker.unreportedSteps, 0));
        !spent)
      progress = tl::unexpected(std::move(spent.error()));
  worker.moved |= !progress || *progress != Progress::Waiting;
  if (!progress) {
    noteFailure(runner->cluster(), std::move(progress.error()), runner->faultPlace());
    return Progress::Finished;
  }
  if (*progress == Progress::Finished) {
    worker.work.add(std::exchange(runner->work, {}));
    worker.spare = std::move(runner);
  } else {
    worker.waiting.push_back(std::move(runner));
    ++waitingCount_;
  }
  return *progress;
}

void GridRunner::noteFailure(uint64_t cluster, Error error, const FaultPlace &place) {
  const std::lock_guard lock(reporting_);
  // A block may use up the steps by waiting for one that has failed.
  if (cluster < launch_.clusterEnd && !(failure_ && error.kind == ErrorKind::Timeout)) {
    launch_.clusterEnd = cluster;
    failure_ = std::move(error);
    launch_.monitor.fault = place;
  }
}

std::string GridRunner::takePrinted() {
  std::vector<std::string> texts;
  for (auto &[cluster, printed] : std::exchange(printed_, {}))
    if (cluster <= launch_.clusterEnd)
      texts.push_back(std::move(printed));
  if (launch_.monitor.schedule == Schedule::Backward)
    std::ranges::reverse(texts);
  std::string all;
  for (const std::string &text : texts)
    all += text;
  return all;
}

} // namespace irscope::emulator
