#include "replay/run/emulator/device/ClusterRunner.h"

#include "replay/bundle/LineMentions.h"
#include "replay/run/emulator/asynchronous/AsynchronousState.h"
#include "replay/run/emulator/device/DeviceLibrary.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

constexpr size_t printedByteLimit = size_t{64} << 20;
constexpr uint64_t stepsToStartWarp = 4;
/// A wait may give up after some tries. One that goes on for this many, while nothing else happens
/// in the cluster, is a deadlock.
constexpr unsigned stalledRoundLimit = 4096;
constexpr size_t otherWaitLimit = 5;
/// Enough tiles for a persistent kernel to use each of four accumulators twice. Fixed teams make
/// a run the same on any number of cores.
constexpr uint64_t teamClusters = 8;

} // namespace

ClusterRunner::ClusterRunner(LaunchState &launch)
    : ExecutionContext(launch.program, launch.shape, launch.request.dynamicSharedBytes,
                       launch.monitor),
      launch_(launch), threadCount_(volume(shape.block)), warpsPerBlock_(shape.warpsPerBlock()),
      cancelsLaunches_(std::ranges::any_of(launch.program.code,
                                           [](const Instruction &instruction) {
                                             return instruction.is(Opcode::Clusterlaunchcontrol);
                                           })),
      warpSlots_(shape.warps()), barriers_(shape.blocks()) {
  const Program &program = launch.program;
  constants = launch.constants;
  parameters = launch.parameters;
  stackByteLimit = 512 << 10;
  callDepthLimit = 1024;
  // The checks keep state for each thread and each byte of shared memory.
  unreportedSteps = stepsFor::allocating(
      shape.blocks() * (threadCount_ * warpSize * sizeof(ThreadOrder::Time) +
                        program.staticSharedBytes + launch.request.dynamicSharedBytes));

  for (const SpecialRegister &special : program.specials) {
    std::vector<uint64_t> &values = threadValues_.emplace_back();
    for (unsigned thread = 0; special.perThread && thread < warpsPerBlock_ * warpSize; ++thread)
      values.push_back(special.read(placeOf(0, thread), special.axis));
  }
}

ThreadPlace ClusterRunner::placeOf(unsigned rank, unsigned thread) const {
  const LaunchRequest &request = launch_.request;
  Dim3 blockIndex = coordinates(rank, shape.cluster);
  for (size_t axis = 0; axis < blockIndex.size(); ++axis)
    blockIndex[axis] += firstBlock_[axis];
  return {request.grid,
          shape.block,
          shape.cluster,
          blockIndex,
          coordinates(thread, shape.block),
          thread,
          request.dynamicSharedBytes,
          request.cluster.has_value()};
}

Dim3 ClusterRunner::firstBlockOf(uint64_t cluster) const {
  const Dim3 &grid = launch_.grid;
  Dim3 block = coordinates(runsBackward() ? volume(grid) - 1 - cluster : cluster, grid);
  std::ranges::transform(block, shape.cluster, block.begin(), std::multiplies());
  return block;
}

void ClusterRunner::start(uint64_t cluster) {
  cluster_ = cluster;
  if (!cancelsLaunches_)
    return begin(firstBlockOf(cluster));
  if (cluster % teamClusters != 0) {
    asynchronous.reset();
    unfinished_ = 0;
    return;
  }
  std::deque<Dim3> team;
  for (; cluster < std::min(cluster_ + teamClusters, volume(launch_.grid)); ++cluster)
    team.push_back(firstBlockOf(cluster));
  beginTeam(std::move(team));
}

void ClusterRunner::beginTeam(std::deque<Dim3> firstBlocks) {
  begin(firstBlocks.front());
  firstBlocks.pop_front();
  ExecutionContext &context = *this;
  asynchronous = std::make_unique<AsynchronousState>(context);
  asynchronous->cancellable = std::move(firstBlocks);
}

void ClusterRunner::begin(const Dim3 &firstBlock) {
  firstBlock_ = firstBlock;
  unreportedSteps += (stepsToStartWarp * warpSlots_.size()) +
                     stepsFor::copying(shape.blocks() * (launch_.program.staticSharedBytes +
                                                         launch_.request.dynamicSharedBytes));
  shared.startCluster();
  probes.start(firstBlock);
  if (monitor.schedule == Schedule::Lockstep)
    shared.stopChecking();
  // Correct kernels read unwritten shared memory and drop it, so that is left to the Taint.
  if (monitor.shadow.isOn())
    sharedShadow.assign(shared.size(), 0);
  for (BarrierCheck &check : barrierChecks)
    check.startBlock();
  if (std::exchange(barriersUsed_, false))
    std::ranges::fill(barriers_, Barriers{});
  asynchronous.reset();
  std::ranges::fill(unfinishedWarps, warpsPerBlock_);
  for (WarpSlot &warpSlot : warpSlots_)
    warpSlot.state = State::Unstarted;
  unfinished_ = warpSlots_.size();
}

Result<ClusterRunner::Progress> ClusterRunner::resume() {
  try {
    return schedule();
  } catch (const LaneFailure &failure) {
    Error error = explain(failure);
    if (failure.cause == LaneFailure::Cause::UnwrittenMemory)
      error = findLateWriter().value_or(error);
    return tl::unexpected(std::move(error));
  }
}

Error ClusterRunner::explain(const LaneFailure &failure) {
  const Warp &warp = *warpSlots_[current_].warp;
  faultPlace_ = warp.placeOf(failure);
  return explain(failure, warp.describeCurrent(failure));
}

Error ClusterRunner::explain(const LaneFailure &failure, const std::string &statement) const {
  const ThreadPlace place = placeOf(rank(), (current_ - firstWarp()) * warpSize + failure.lane);
  const std::string who =
      fmt::format("block {}, thread {}", describe(place.blockIndex), describe(place.threadIndex));
  if (failure.error.message.starts_with(undefinedBehaviour))
    return {failure.error.kind,
            fmt::format("{}, in {} of kernel `{}`{}", failure.error.message, who,
                        launch_.request.kernel, spell({faultPlace_.line}))};
  return {failure.error.kind, fmt::format("kernel `{}`, {}: {}, by {}", launch_.request.kernel, who,
                                          failure.error.message, statement)};
}

Error ClusterRunner::explainStalls() {
  std::optional<Stall::Reason> worst;
  for (unsigned warp = 0; warp < warpSlots_.size(); ++warp) {
    if (warpSlots_[warp].state != State::Stalled)
      continue;
    Stall::Reason reason = warpSlots_[warp].warp->lastStall().explain();
    if (!worst || reason.weight > worst->weight) {
      worst = std::move(reason);
      current_ = warp;
    }
  }
  const Stall &stall = warpSlots_[current_].warp->lastStall();
  faultPlace_ = {launch_.program.origins[stall.instruction->origin].stageLine};
  return explain(
      {{ErrorKind::Fault, "deadlock: " + worst.value_or(Stall::Reason{}).text}, stall.lane},
      describe(launch_.program.origins[stall.instruction->origin]) +
          describeWaits(*stall.instruction));
}

// Warps that have different jobs wait in a ring, and any link of it may be the wrong one.
std::string ClusterRunner::describeWaits(const Instruction &known) const {
  std::vector<uint32_t> origins{known.origin};
  std::string text;
  for (unsigned number = 0; number < warpSlots_.size() && origins.size() <= otherWaitLimit;
       ++number) {
    const auto &[state, warp] = warpSlots_[number];
    if (state != State::Stalled && state != State::Waiting)
      continue;
    const unsigned lane =
        state == State::Stalled ? warp->lastStall().lane : std::countr_zero(warp->liveLanes());
    const uint32_t origin = state == State::Stalled ? warp->lastStall().instruction->origin
                                                    : warp->waitingAt(lane).origin;
    if (std::ranges::count(origins, origin) != 0)
      continue;
    origins.push_back(origin);
    text += fmt::format("; {} waits at {}", shape.describeThread(number * warpSize + lane),
                        describe(launch_.program.origins[origin]));
  }
  return text;
}

std::optional<Error> ClusterRunner::findLateWriter() {
  const unsigned reader = current_;
  for (current_ = 0; current_ < warpSlots_.size(); ++current_) {
    try {
      if (warpSlots_[current_].state == State::Unstarted)
        startWarp();
      if (const State state = warpSlots_[current_].state;
          current_ != reader && (state == State::Runnable || state == State::Stalled))
        warpSlots_[current_].warp->run();
    } catch (const LaneFailure &failure) {
      if (failure.cause == LaneFailure::Cause::Race)
        return explain(failure);
    }
  }
  return std::nullopt;
}

Result<ClusterRunner::Progress> ClusterRunner::schedule() {
  bool anyWaits = false;
  unsigned stalledRounds = 0;
  while (unfinished_ > 0 && cluster_ < launch_.clusterEnd) {
    if (anyWaits)
      return std::exchange(signalled, false) ? Progress::Moved : Progress::Waiting;
    bool anyRan = false;
    for (unsigned turn = 0; turn < warpSlots_.size(); ++turn) {
      current_ = runsBackward() ? warpSlots_.size() - 1 - turn : turn;
      WarpSlot &warpSlot = warpSlots_[current_];
      if (warpSlot.state == State::Unstarted)
        startWarp();
      if (warpSlot.state == State::Runnable || warpSlot.state == State::Stalled) {
        giveTurn();
        anyRan = true;
        stirred |= warpSlot.state != State::Stalled;
        anyWaits |= warpSlot.warp && warpSlot.warp->spinDetector().seemsToWait();
      }
    }
    if (!anyRan)
      reportDeadlock();
    stalledRounds = std::exchange(stirred, false) ? 0 : stalledRounds + 1;
    if (stalledRounds == stalledRoundLimit)
      return tl::unexpected(explainStalls());
  }
  if (unfinished_ != 0 || !asynchronous)
    return Progress::Finished;
  if (const Instruction *allocation = asynchronous->findLeak()) {
    faultPlace_ = {launch_.program.origins[allocation->origin].stageLine};
    return fail(ErrorKind::Fault,
                "kernel `{}`, block {}: it ends without freeing the tensor memory of {}",
                launch_.request.kernel, describe(placeOf(0, 0).blockIndex),
                describe(launch_.program.origins[allocation->origin]));
  }
  if (asynchronous->cancellable.empty())
    return Progress::Finished;
  beginTeam(std::move(asynchronous->cancellable));
  return schedule();
}

void ClusterRunner::startWarp() {
  WarpSlot &warpSlot = warpSlots_[current_];
  if (idleWarps_.empty()) {
    ExecutionContext &context = *this;
    idleWarps_.push_back(std::make_unique<Warp>(launch_.program, context));
  }
  warpSlot = {State::Runnable, std::move(idleWarps_.back())};
  idleWarps_.pop_back();

  const unsigned firstThread = (current_ - firstWarp()) * warpSize;
  const ThreadPlace block = placeOf(rank(), 0);
  const std::vector<SpecialRegister> &specials = launch_.program.specials;
  for (size_t index = 0; index < specials.size(); ++index) {
    const SpecialRegister &special = specials[index];
    uint64_t *lanes = warpSlot.warp->lanes(special.slot);
    if (special.perThread)
      std::copy_n(&threadValues_[index][firstThread], warpSize, lanes);
    else
      std::fill_n(lanes, warpSize, special.read(block, special.axis));
  }
  warpSlot.warp->start(current_ * warpSize,
                       allLanes >> (warpSize - std::min(threadCount_ - firstThread, warpSize)),
                       placeOf(rank(), firstThread));
}

void ClusterRunner::giveTurn() {
  WarpSlot &warpSlot = warpSlots_[current_];
  warpSlot.state = State::Runnable;
  switch (warpSlot.warp->run()) {
  case Warp::Stop::Yielded:
    break;
  case Warp::Stop::Stalled:
    warpSlot.state = State::Stalled;
    break;
  case Warp::Stop::AtBarrier:
    arrive();
    break;
  case Warp::Stop::Finished:
    if (shape.blocks() > 1 && unfinishedWarps[rank()] == 1)
      checkExit();
    warpSlot.state = State::Finished;
    idleWarps_.push_back(std::move(warpSlot.warp));
    --unfinished_;
    --unfinishedWarps[rank()];
    // A barrier for the whole block does not wait for threads that have exited.
    if (barriersUsed_)
      for (Barrier &barrier : barriers_[rank()])
        releaseIfComplete(barrier);
    break;
  }
}

void ClusterRunner::checkExit() {
  if (const auto visit = shared.findUnawaitedVisit(rank(), warpsPerBlock_))
    Warp::fault(0, fmt::format("the block may exit too soon: nothing orders {}, at {}, before this "
                               "end of its last warp",
                               shared.order().describe(visit->first, "access"),
                               shared.describeOffset(visit->second)));
}

Result<MemoryWindow> ClusterRunner::window(uint64_t address, Access /*access*/) {
  return launch_.memory.window(address);
}

Result<uint64_t> ClusterRunner::call(const DecodedFunction &function,
                                     std::span<const uint64_t> arguments, ThreadMemory &memory) {
  const size_t before = printed_.size();
  const uint64_t result =
      TRY(callDeviceFunction(*function.external, {arguments, memory, launch_.memory, printed_}));
  const size_t added = printed_.size() - before;
  unreportedSteps += stepsFor::printing(added);
  if (added != 0 && launch_.printedBytes.fetch_add(added) + added > printedByteLimit)
    return fail(ErrorKind::Unsupported, "a launch may print {} bytes", printedByteLimit);
  return result;
}

} // namespace irscope::emulator
