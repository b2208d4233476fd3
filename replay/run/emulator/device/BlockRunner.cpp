#include "replay/run/emulator/device/BlockRunner.h"

#include "replay/run/emulator/device/DeviceLibrary.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

constexpr size_t printedByteLimit = size_t{64} << 20;
constexpr uint64_t stepsToStartWarp = 4;

} // namespace

BlockRunner::BlockRunner(LaunchState &launch)
    : ExecutionContext(launch.program, launch.request.block, launch.request.dynamicSharedBytes,
                       launch.monitor),
      launch_(launch),
      threadCount_(launch.request.block[0] * launch.request.block[1] * launch.request.block[2]),
      warpSlots_((threadCount_ + warpSize - 1) / warpSize) {
  const Program &program = launch.program;
  constants = launch.constants;
  parameters = launch.parameters;
  stackByteLimit = 512 << 10;
  callDepthLimit = 1024;
  // The checks keep state for each thread and each byte of shared memory.
  unreportedSteps =
      stepsFor::allocating((threadCount_ * sizeof(ThreadOrder::VectorClock)) +
                           program.staticSharedBytes + launch.request.dynamicSharedBytes);

  for (const SpecialRegister &special : program.specials) {
    std::vector<uint64_t> &values = threadValues_.emplace_back();
    for (unsigned thread = 0; special.perThread && thread < warpSlots_.size() * warpSize; ++thread)
      values.push_back(special.read(placeOf(thread), special.axis));
  }
}

ThreadPlace BlockRunner::placeOf(unsigned thread) const {
  const LaunchRequest &request = launch_.request;
  return {request.grid, request.block,
          blockIndex_,  coordinates(thread, request.block),
          thread,       request.dynamicSharedBytes};
}

std::string BlockRunner::describeThread(unsigned thread) const {
  return describe(coordinates(thread, launch_.request.block));
}

void BlockRunner::start(uint64_t block) {
  block_ = block;
  const Dim3 &grid = launch_.request.grid;
  blockIndex_ = coordinates(runsBackward() ? volume(grid) - 1 - block : block, grid);
  unreportedSteps +=
      (stepsToStartWarp * warpSlots_.size()) +
      stepsFor::copying(launch_.program.staticSharedBytes + launch_.request.dynamicSharedBytes);
  shared.startBlock();
  // Correct kernels read unwritten shared memory and drop it, so that is left to the Taint.
  if (monitor.shadow.isOn())
    sharedShadow.assign(
        launch_.program.sharedVariables.back().offset + launch_.request.dynamicSharedBytes, 0);
  barrierCheck.startBlock();
  if (std::exchange(barriersUsed_, false))
    barriers_ = {};
  for (WarpSlot &warpSlot : warpSlots_)
    warpSlot.state = State::Unstarted;
  unfinished_ = warpSlots_.size();
}

Result<BlockRunner::Progress> BlockRunner::resume() {
  try {
    return schedule();
  } catch (const LaneFailure &failure) {
    Error error = explain(failure);
    if (failure.cause == LaneFailure::Cause::UnwrittenMemory)
      error = findLateWriter().value_or(error);
    return tl::unexpected(std::move(error));
  }
}

Error BlockRunner::explain(const LaneFailure &failure) const {
  if (failure.error.message.starts_with(undefinedBehaviour))
    return {failure.error.kind,
            fmt::format("{}, in block {}, thread {} of kernel `{}`", failure.error.message,
                        describe(blockIndex_), describeThread(current_ * warpSize + failure.lane),
                        launch_.request.kernel)};
  return {failure.error.kind,
          fmt::format("kernel `{}`, block {}, thread {}: {}, by {}", launch_.request.kernel,
                      describe(blockIndex_), describeThread(current_ * warpSize + failure.lane),
                      failure.error.message, warpSlots_[current_].warp->describeCurrent())};
}

std::optional<Error> BlockRunner::findLateWriter() {
  const unsigned reader = current_;
  for (current_ = 0; current_ < warpSlots_.size(); ++current_) {
    try {
      if (warpSlots_[current_].state == State::Unstarted)
        startWarp();
      if (current_ != reader && warpSlots_[current_].state == State::Runnable)
        warpSlots_[current_].warp->run();
    } catch (const LaneFailure &failure) {
      if (failure.cause == LaneFailure::Cause::Race)
        return explain(failure);
    }
  }
  return std::nullopt;
}

BlockRunner::Progress BlockRunner::schedule() {
  bool anyWaits = false;
  while (unfinished_ > 0 && block_ < launch_.blockEnd) {
    if (anyWaits)
      return std::exchange(signalled, false) ? Progress::Moved : Progress::Waiting;
    bool anyRan = false;
    for (unsigned turn = 0; turn < warpSlots_.size(); ++turn) {
      current_ = runsBackward() ? warpSlots_.size() - 1 - turn : turn;
      if (warpSlots_[current_].state == State::Unstarted)
        startWarp();
      if (warpSlots_[current_].state == State::Runnable) {
        giveTurn();
        anyRan = true;
        const std::unique_ptr<Warp> &warp = warpSlots_[current_].warp;
        anyWaits |= warp && warp->spinDetector().seemsToWait();
      }
    }
    if (!anyRan)
      reportDeadlock();
  }
  return Progress::Finished;
}

void BlockRunner::startWarp() {
  WarpSlot &warpSlot = warpSlots_[current_];
  if (idleWarps_.empty()) {
    ExecutionContext &context = *this;
    idleWarps_.push_back(std::make_unique<Warp>(launch_.program, context));
  }
  warpSlot = {State::Runnable, std::move(idleWarps_.back())};
  idleWarps_.pop_back();

  const unsigned firstThread = current_ * warpSize;
  const ThreadPlace block = placeOf(0);
  const std::vector<SpecialRegister> &specials = launch_.program.specials;
  for (size_t index = 0; index < specials.size(); ++index) {
    const SpecialRegister &special = specials[index];
    uint64_t *lanes = warpSlot.warp->lanes(special.slot);
    if (special.perThread)
      std::copy_n(&threadValues_[index][firstThread], warpSize, lanes);
    else
      std::fill_n(lanes, warpSize, special.read(block, special.axis));
  }
  warpSlot.warp->start(firstThread,
                       allLanes >> (warpSize - std::min(threadCount_ - firstThread, warpSize)));
}

void BlockRunner::giveTurn() {
  WarpSlot &warpSlot = warpSlots_[current_];
  switch (warpSlot.warp->run()) {
  case Warp::Stop::Yielded:
    break;
  case Warp::Stop::AtBarrier:
    arrive();
    break;
  case Warp::Stop::Finished:
    warpSlot.state = State::Finished;
    idleWarps_.push_back(std::move(warpSlot.warp));
    --unfinished_;
    // A barrier for the whole block does not wait for threads that have exited.
    if (barriersUsed_)
      for (Barrier &barrier : barriers_)
        releaseIfComplete(barrier);
    break;
  }
}

void BlockRunner::arrive() {
  Warp &warp = *warpSlots_[current_].warp;
  const unsigned first = std::countr_zero(warp.liveLanes());
  const Instruction &instruction = warp.waitingAt(first);
  const auto number = static_cast<uint32_t>(warp.lanes(instruction.in[0])[first]);
  const auto count = static_cast<uint32_t>(warp.lanes(instruction.in[1])[first]);
  if (number >= barriers_.size())
    Warp::fault(first, fmt::format("there is no barrier {}, only 0 to 15", number));
  if (count % warpSize != 0)
    Warp::fault(first,
                fmt::format("a barrier's thread count must be a multiple of 32, not {}", count));

  barriersUsed_ = true;
  Barrier &barrier = barriers_[number];
  barrier.expectedWarps = count / warpSize;
  ++barrier.arrivedWarps;
  if (count == 0)
    checkSameInstruction(barrier);
  shared.order().release(current_, barrier.clock);
  const auto kind = static_cast<BarrierKind>(instruction.modes.variant);
  if (kind == BarrierKind::Arrive) {
    warp.leaveBarrier(0);
  } else {
    barrier.kind = kind;
    barrier.waiting |= laneBit(current_);
    warpSlots_[current_].state = State::Waiting;
  }
  if (kind != BarrierKind::Arrive && kind != BarrierKind::Sync) {
    forLanes(warp.liveLanes(), [&](unsigned lane) {
      ++barrier.threads;
      barrier.ayes += warp.lanes(warp.waitingAt(lane).in[2])[lane] & 1;
    });
  }
  releaseIfComplete(barrier);
}

void BlockRunner::releaseIfComplete(Barrier &barrier) {
  if (barrier.arrivedWarps == 0 ||
      barrier.arrivedWarps < (barrier.expectedWarps != 0 ? barrier.expectedWarps : unfinished_))
    return;
  const uint64_t result = barrier.kind == BarrierKind::And  ? barrier.ayes == barrier.threads
                          : barrier.kind == BarrierKind::Or ? barrier.ayes != 0
                                                            : barrier.ayes;
  if (barrier.instruction != nullptr)
    checkNoneWentAround(barrier);
  if (std::cmp_equal(std::popcount(barrier.waiting), unfinished_))
    shared.order().syncBlock();
  forLanes(barrier.waiting, [&](unsigned index) {
    shared.order().acquire(index, barrier.clock);
    warpSlots_[index].state = State::Runnable;
    warpSlots_[index].warp->leaveBarrier(result);
  });
  barrier = {};
}

void BlockRunner::checkSameInstruction(Barrier &barrier) {
  Warp &warp = *warpSlots_[current_].warp;
  for (LaneMask left = warp.liveLanes(); left != 0;) {
    const unsigned lane = std::countr_zero(left);
    left &= ~warp.waitingWith(lane, left);
    const Instruction &instruction = warp.waitingAt(lane);
    if (!instruction.modes.aligned || &instruction == barrier.instruction)
      continue;
    if (barrier.instruction != nullptr)
      warp.faultWhereWaiting(
          lane, fmt::format("not all threads can reach the barrier {}: thread {} waits "
                            "there, and this thread at another",
                            describe(launch_.program.origins[barrier.instruction->origin]),
                            describeThread(barrier.firstThread)));
    barrier.instruction = &instruction;
    barrier.firstThread = current_ * warpSize + lane;
  }
}

void BlockRunner::checkNoneWentAround(const Barrier &barrier) {
  std::array<LaneMask, warpSize> live{};
  forLanes(barrier.waiting,
           [&](unsigned index) { live[index] = warpSlots_[index].warp->liveLanes(); });
  const std::optional<BarrierCheck::Bypass> bypass = barrierCheck.pass(*barrier.instruction, live);
  if (!bypass)
    return;
  current_ = barrier.firstThread / warpSize;
  warpSlots_[current_].warp->faultWhereWaiting(
      barrier.firstThread % warpSize,
      fmt::format("not all threads can reach this barrier: thread {} went around it to {}",
                  describeThread(bypass->thread),
                  describe(launch_.program.origins[bypass->write->origin])));
}

void BlockRunner::reportDeadlock() {
  const auto *stuck =
      std::ranges::find_if(barriers_, [](const Barrier &barrier) { return barrier.waiting != 0; });
  current_ = std::countr_zero(stuck->waiting);
  Warp::fault(
      std::countr_zero(warpSlots_[current_].warp->liveLanes()),
      fmt::format("deadlock: barrier {} can never complete, since only {} of {} warps arrive",
                  stuck - barriers_.data(), stuck->arrivedWarps,
                  stuck->expectedWarps != 0 ? stuck->expectedWarps : unfinished_));
}

Result<MemoryWindow> BlockRunner::window(uint64_t address, Access /*access*/) {
  return launch_.memory.window(address);
}

Result<uint64_t> BlockRunner::call(const DecodedFunction &function,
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
