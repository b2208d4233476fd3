#include "replay/run/emulator/machine/Warp.h"

#include "replay/bundle/LineMentions.h"
#include "replay/run/emulator/asynchronous/AsynchronousState.h"
#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/slice/WarpRecorder.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace irscope::emulator {
namespace {

/// Backward branches in one turn of a warp.
constexpr unsigned loopsPerTurn = 512;
/// In a cache line.
constexpr size_t lineWords = 8;

} // namespace

Warp::Warp(const Program &program, ExecutionContext &context)
    : program_(program), context_(context),
      registers_(program.registerFileSize + lineWords, ~uint64_t{0}),
      firstRegister_(registers_.data() + (-reinterpret_cast<uintptr_t>(registers_.data()) /
                                          sizeof(uint64_t) % lineWords)),
      runsBackward_(context.monitor.schedule == Schedule::Backward),
      inLockstep_(context.monitor.schedule == Schedule::Lockstep && !program.isHost()),
      stacks_(program.lanes) {
  context.unreportedSteps += stepsFor::copying(program.registerFileSize * sizeof(uint64_t));
  for (const ConstantRegister &constant : program.constants)
    std::fill_n(lanes(constant.slot), program.lanes, constant.value);
  if (program.isHost())
    prepareLoneSteps();
  if (context.monitor.shadow.isOn())
    shadow_ = std::make_unique<WarpShadow>(*this, context.monitor.shadow, context.sharedShadow);
  if (context.monitor.recorder != nullptr)
    recorder_ = std::make_unique<WarpRecorder>(*this, *context.monitor.recorder);
}

Warp::~Warp() = default;

void Warp::start(unsigned firstThread, LaneMask threads, const ThreadPlace &first) {
  if (recorder_)
    recorder_->start(first);
  firstThread_ = firstThread;
  rank_ = number() / context_.shape.warpsPerBlock();
  firstInBlock_ = number() % context_.shape.warpsPerBlock() * warpSize;
  for (const ConstantRegister &address : program_.sharedAddresses)
    std::fill_n(lanes(address.slot), program_.lanes, address.value + (rank_ << rankShift));
  taint_.reset();
  productRegisters_.reset();
  watched_ = false;
  live_ = threads;
  inWarpSync_ = inBarrier_ = 0;
  polled_ = false;
  spinDetector_ = {};
  clock_ = 0;
  deferred_.clear();
  ready_.assign(1, {program_.entry, threads});
  current_ = &program_.code[program_.entry];

  if (std::exchange(stacksUsed_, false)) {
    for (Stack &stack : stacks_) {
      stack.top = 0;
      stack.calls.clear();
      stack.savedRegisters.clear();
    }
  }
  if (program_.entryFrameBytes != 0)
    forLanes(threads, [&](unsigned lane) { pushLocal(lane, program_.entryFrameBytes, 1); });
}

[[gnu::always_inline]] inline void Warp::endStretch(const Instruction *end,
                                                    const Instruction *next) {
  context_.unreportedSteps += end - stretch_;
  if (!program_.reachedFlags.empty()) [[unlikely]]
    markReached(end);
  stretch_ = next;
}

void Warp::markReached(const Instruction *end) const {
  for (std::atomic<bool> *flag :
       std::span(program_.reachedFlags).subspan(stretch_ - program_.code.data(), end - stretch_))
    if (flag != nullptr && !flag->load(std::memory_order_relaxed))
      flag->store(true, std::memory_order_relaxed);
}

void Warp::reportSteps() {
  if (Result<void> spent = monitor().steps.spend(std::exchange(context_.unreportedSteps, 0));
      !spent)
    throw LaneFailure{std::move(spent.error()), 0, LaneFailure::Cause::External};
}

void Warp::resumeRecording() {
  if (recorder_)
    watched_ = recorder_->resume() || taint_ || productRegisters_;
}

Warp::Stop Warp::run() {
  resumeRecording();
  recentWindows_ = {};
  try {
    const Stop stop = runGroups();
    if (recorder_)
      recorder_->finish();
    return stop;
  } catch (const LaneFailure &failure) {
    if (recorder_)
      recorder_->fail(failure.lane);
    if (stretch_ != nullptr)
      endStretch(current_ + 1);
    throw;
  }
}

Warp::Stop Warp::runGroups() {
  loopsLeft_ = inLockstep_ ? 1 : loopsPerTurn;
  stalled_ = false;
  while (true) {
    if (ready_.empty()) {
      for (const Group &group : deferred_)
        makeReady(group.pc, group.lanes);
      deferred_.clear();
    }
    if (ready_.empty())
      return live_ == 0 ? Stop::Finished : whyBlocked();
    const Group group = ready_.back();
    ready_.pop_back();
    const bool goesOn = runGroup(group);
    spend(0);
    if (!goesOn || (inLockstep_ && current_->effect != Effect::None && !stalled_))
      return stalled_ ? Stop::Stalled : Stop::Yielded;
  }
}

[[gnu::always_inline]] inline LaneMask Warp::passGuard(const Instruction &instruction,
                                                       LaneMask active) {
  const uint64_t *predicate = lanes(instruction.guard);
  const LaneMask flip = instruction.guardNegated ? allLanes : 0;
  if (active == allLanes) {
    // Most branches are uniform, and these two vectorize.
    uint64_t all = 1;
    uint64_t any = 0;
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      all &= predicate[lane];
      any |= predicate[lane];
    }
    if (all == (any & 1))
      return (all != 0 ? allLanes : 0) ^ flip;
  }
  LaneMask set = 0;
  forLanes(active,
           [&](unsigned lane) { set |= static_cast<LaneMask>(predicate[lane] & 1) << lane; });
  return (set ^ flip) & active;
}

[[gnu::always_inline]] inline void Warp::countAccesses(const Instruction &instruction,
                                                       LaneMask mask) {
  // The lanes of a generic access all count where the first one goes.
  const Space space =
      instruction.modes.space != Space::Generic
          ? instruction.modes.space
          : spaceOf(lanes(instruction.in[0])[std::countr_zero(mask)] + instruction.offset);
  if (space == Space::Global)
    context_.work.globalAccesses += std::popcount(mask);
  else if (space == Space::Shared)
    context_.work.sharedAccesses += std::popcount(mask);
}

bool Warp::runGroup(Group group) {
  const Instruction *const code = program_.code.data();
  const Instruction *const nextGroup = code + (inLockstep_      ? group.pc + 1
                                               : ready_.empty() ? program_.code.size()
                                                                : ready_.back().pc);
  const LaneMask active = group.lanes;
  const bool isKernel = !program_.isHost();

  const Instruction *at = stretch_ = code + group.pc;
  while (at < nextGroup) {
    if (!isKernel && !watched_)
      at = runAlone(at);
    current_ = at;
    const LaneMask mask = at->guard == zeroSlot ? active : passGuard(*at, active);
    if (isKernel) {
      context_.work.instructions += at == code || at[-1].origin != at->origin;
      if (at->effect != Effect::None && mask != 0)
        countAccesses(*at, mask);
    }
    if (watched_) [[unlikely]]
      watch(*at, active, mask);
    if (mask == 0) {
      ++at;
    } else if (at->control == Control::None) [[likely]] {
      if (taint_) [[unlikely]]
        taint_->execute(*at, mask);
      else
        at->handler(*this, *at, mask);
      ++at;
    } else if (at->control != Control::Branch || mask != active) {
      endStretch(at + 1);
      makeReady(at - code + 1, active & ~mask);
      transfer(at - code, mask);
      return !stalled_ || at->control != Control::Wait;
    } else if (code + at->target > at || --loopsLeft_ != 0) {
      endStretch(at + 1, code + at->target);
      at = stretch_;
    } else {
      endStretch(at + 1);
      // A lane that spins on a lock must not starve the lane that holds it.
      if (std::exchange(polled_, false))
        deferred_.push_back({at->target, active});
      else
        makeReady(at->target, active);
      return false;
    }
  }
  endStretch(at);
  makeReady(at - code, active);
  return true;
}

void Warp::watch(const Instruction &instruction, LaneMask active, LaneMask passing) {
  // Lanes that must meet are recorded once they have.
  if (const LaneMask waiting = instruction.control == Control::WarpSync ? passing : 0; recorder_)
    recorder_->enter(instruction, active & ~waiting, passing & ~waiting);
  if (taint_)
    taint_->enter(instruction, active, passing);
  if (productRegisters_ && passing != 0)
    productRegisters_->check(instruction, std::countr_zero(passing));
}

void Warp::stall(unsigned lane, std::function<Stall::Reason()> explain) {
  stall_ = {current_, lane, std::move(explain)};
  stalled_ = polled_ = true;
  loopsLeft_ = 1;
}

void Warp::transfer(uint32_t pc, LaneMask mask) {
  const Instruction &instruction = program_.code[pc];
  switch (instruction.control) {
  case Control::None:
    break;
  case Control::Branch:
    makeReady(instruction.target, mask);
    break;
  case Control::Call:
    forLanes(mask, [&](unsigned lane) { makeReady(call(lane, pc), laneBit(lane)); });
    break;
  case Control::Return:
    forLanes(mask, [&](unsigned lane) { makeReady(returnFromCall(lane), laneBit(lane)); });
    break;
  case Control::Exit:
    live_ &= ~mask;
    completeWarpSyncs();
    break;
  case Control::WarpSync:
    arriveAtWarpSync(pc, mask);
    break;
  case Control::Barrier:
    forLanes(mask, [&](unsigned lane) { waitingAt_[lane] = pc; });
    inBarrier_ |= mask;
    break;
  case Control::Wait:
    stalled_ = false;
    instruction.handler(*this, instruction, mask);
    if (stalled_)
      deferred_.push_back({pc, mask});
    else
      makeReady(pc + 1, mask);
    break;
  }
}

void Warp::makeReady(uint32_t pc, LaneMask mask) {
  if (mask == 0)
    return;
  auto place = ready_.end();
  while (place != ready_.begin() && place[-1].pc < pc)
    --place;
  if (place != ready_.begin() && place[-1].pc == pc)
    place[-1].lanes |= mask;
  else if (place == ready_.end())
    ready_.push_back({pc, mask});
  else
    ready_.insert(place, {pc, mask});
}

LaneMask Warp::waitingWith(unsigned lane, LaneMask among) const {
  LaneMask same = 0;
  for (unsigned other = 0; other < warpSize; ++other)
    same |= waitingAt_[other] == waitingAt_[lane] ? laneBit(other) : 0;
  return same & among;
}

void Warp::resume(LaneMask mask) {
  while (mask != 0) {
    const unsigned first = std::countr_zero(mask);
    const LaneMask together = waitingWith(first, mask);
    makeReady(waitingAt_[first] + 1, together);
    mask &= ~together;
  }
}

LaneMask Warp::memberMask(unsigned lane) {
  return lanes(waitingAt(lane).in[memberMaskInput])[lane];
}

void Warp::arriveAtWarpSync(uint32_t pc, LaneMask mask) {
  const Instruction &instruction = program_.code[pc];
  const uint64_t *const memberMasks = lanes(instruction.in[memberMaskInput]);
  if (mask == allLanes && std::reduce(memberMasks, memberMasks + warpSize, uint64_t{allLanes},
                                      std::bit_and()) == allLanes) {
    waitingAt_.fill(pc);
    runTogether(instruction, mask);
    return makeReady(pc + 1, mask);
  }
  LaneMask everywhere = allLanes;
  forLanes(mask, [&](unsigned lane) {
    waitingAt_[lane] = pc;
    const LaneMask members = inLockstep_ && mask == live_ ? allLanes : memberMasks[lane];
    if ((members & laneBit(lane)) == 0)
      fault(lane, fmt::format("lane {} is not in its own member mask {:#010x}", lane, members));
    everywhere &= members;
  });
  if (mask == live_ && everywhere == allLanes) {
    runTogether(instruction, mask);
    return makeReady(pc + 1, mask);
  }
  inWarpSync_ |= mask;
  completeWarpSyncs();
}

// Since sm_70, lanes may meet from different instructions of the same kind and with the same mask.
void Warp::completeWarpSyncs() {
  for (LaneMask untried = inWarpSync_; untried != 0;) {
    const unsigned first = std::countr_zero(untried);
    const Instruction &instruction = waitingAt(first);
    const LaneMask wanted = memberMask(first);
    LaneMask arrived = 0;
    forLanes(wanted & inWarpSync_, [&](unsigned lane) {
      if (waitingAt(lane).hasFormOf(instruction) && memberMask(lane) == wanted)
        arrived |= laneBit(lane);
    });
    untried &= ~arrived;
    if (arrived != (wanted & live_))
      continue;
    runTogether(instruction, arrived);
    inWarpSync_ &= ~arrived;
    resume(arrived);
  }
}

// PTX promises an order of memory only for `bar.warp.sync`, but lanes that have met are in step.
void Warp::runTogether(const Instruction &instruction, LaneMask members) {
  current_ = &instruction;
  shared().order().syncLanes(number(), members, live_);
  if (recorder_)
    recorder_->enter(instruction, members, members);
  if (taint_)
    taint_->executeTogether(instruction, members);
  else
    instruction.handler(*this, instruction, members);
  if (instruction.effect != Effect::None)
    shared().order().syncLanes(number(), members, live_);
}

Warp::Stop Warp::whyBlocked() {
  const unsigned first = std::countr_zero(inWarpSync_ != 0 ? inWarpSync_ : inBarrier_);
  current_ = &waitingAt(first);
  if (inWarpSync_ != 0)
    fault(first, fmt::format("deadlock: the lanes of member mask {:#010x} can never all arrive, "
                             "since some wait elsewhere",
                             memberMask(first)));

  const auto barrierOf = [&](unsigned lane) {
    return static_cast<uint32_t>(lanes(waitingAt(lane).in[0])[lane]);
  };
  forLanes(inBarrier_, [&](unsigned lane) {
    if (barrierOf(lane) != barrierOf(first))
      fault(first, fmt::format("deadlock: barrier {} can never complete, since lane {} of the same "
                               "warp waits at barrier {}",
                               barrierOf(first), lane, barrierOf(lane)));
  });
  return Stop::AtBarrier;
}

void Warp::leaveBarrier(uint64_t result) {
  forLanes(inBarrier_, [&](unsigned lane) {
    lanes(waitingAt(lane).out[0])[lane] = result;
    if (taint_)
      taint_->mark(waitingAt(lane).out[0], lane, {});
  });
  resume(std::exchange(inBarrier_, 0));
}

Taint &Warp::startTaint() {
  if (!taint_)
    taint_ = std::make_unique<Taint>(*this);
  watched_ = true;
  return *taint_;
}

void Warp::startProducts() {
  if (!productRegisters_)
    productRegisters_ = std::make_unique<ProductRegisters>(program_);
  watched_ = true;
}

AsynchronousState &Warp::asynchronous() {
  if (!context_.asynchronous)
    context_.asynchronous = std::make_unique<AsynchronousState>(context_);
  return *context_.asynchronous;
}

std::string Warp::describeCurrent() const {
  return describe(program_.origins[current_->origin]);
}

std::string Warp::describeCurrent(const LaneFailure &failure) const {
  const bool hasLine = program_.origins[current_->origin].stageLine != 0;
  return describeCurrent() + (hasLine ? "" : spell({placeOf(failure).line}));
}

FaultPlace Warp::placeOf(const LaneFailure &failure) const {
  uint32_t line = current_ != nullptr ? program_.origins[current_->origin].stageLine : 0;
  const std::vector<CallRecord> &calls = stacks_[failure.lane].calls;
  for (auto call = calls.rbegin(); line == 0 && call != calls.rend(); ++call)
    line = program_.origins[program_.code[call->callPc].origin].stageLine;
  return {line, firstLineMentionedIn(failure.error.message), failure.address};
}

void Warp::faultWhereWaiting(unsigned lane, std::string message) {
  current_ = &waitingAt(lane);
  fault(lane, std::move(message));
}

void Warp::fault(unsigned lane, std::string message) {
  throw LaneFailure{{ErrorKind::Fault, std::move(message)}, lane};
}

} // namespace irscope::emulator
