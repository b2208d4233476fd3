// The part of ClusterRunner that serves `bar` and `barrier`.

#include "replay/run/emulator/device/ClusterRunner.h"

#include <algorithm>

namespace irscope::emulator {

void ClusterRunner::arrive() {
  Warp &warp = *warpSlots_[current_].warp;
  const unsigned first = std::countr_zero(warp.liveLanes());
  const Instruction &instruction = warp.waitingAt(first);
  const auto number = static_cast<uint32_t>(warp.lanes(instruction.in[0])[first]);
  const auto count = static_cast<uint32_t>(warp.lanes(instruction.in[1])[first]);
  if (number >= Barriers().size())
    Warp::fault(first, fmt::format("there is no barrier {}, only 0 to 15", number));
  if (count % warpSize != 0)
    Warp::fault(first,
                fmt::format("a barrier's thread count must be a multiple of 32, not {}", count));

  barriersUsed_ = true;
  Barrier &barrier = barriers_[rank()][number];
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
    barrier.waiting |= laneBit(current_ - firstWarp());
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

void ClusterRunner::releaseIfComplete(Barrier &barrier) {
  const unsigned first = firstWarp();
  const unsigned unfinished = unfinishedWarps[rank()];
  if (barrier.arrivedWarps == 0 ||
      barrier.arrivedWarps < (barrier.expectedWarps != 0 ? barrier.expectedWarps : unfinished))
    return;
  const uint64_t result = barrier.kind == BarrierKind::And  ? barrier.ayes == barrier.threads
                          : barrier.kind == BarrierKind::Or ? barrier.ayes != 0
                                                            : barrier.ayes;
  if (barrier.instruction != nullptr)
    checkNoneWentAround(barrier);
  if (std::cmp_equal(std::popcount(barrier.waiting), unfinished)) {
    for (unsigned warp = first; warp < first + warpsPerBlock_; ++warp)
      if (hasExited(warp))
        shared.order().release(warp, barrier.clock);
    shared.order().syncBlock();
  }
  forLanes(barrier.waiting, [&](unsigned index) {
    shared.order().acquire(first + index, barrier.clock);
    warpSlots_[first + index].state = State::Runnable;
    warpSlots_[first + index].warp->leaveBarrier(result);
  });
  barrier.clock.clear();
  barrier = {.clock = std::move(barrier.clock)};
}

void ClusterRunner::checkSameInstruction(Barrier &barrier) {
  Warp &warp = *warpSlots_[current_].warp;
  for (LaneMask left = warp.liveLanes(); left != 0;) {
    const unsigned lane = std::countr_zero(left);
    left &= ~warp.waitingWith(lane, left);
    const Instruction &instruction = warp.waitingAt(lane);
    if (!instruction.modes.aligned || &instruction == barrier.instruction)
      continue;
    if (barrier.instruction != nullptr)
      warp.faultWhereWaiting(
          lane, fmt::format("not all threads can reach the barrier {}: {} waits "
                            "there, and this thread at another",
                            describe(launch_.program.origins[barrier.instruction->origin]),
                            shape.describeThread(barrier.firstThread)));
    barrier.instruction = &instruction;
    barrier.firstThread = current_ * warpSize + lane;
  }
}

void ClusterRunner::checkNoneWentAround(const Barrier &barrier) {
  std::array<LaneMask, warpSize> live{};
  forLanes(barrier.waiting, [&](unsigned index) {
    live[index] = warpSlots_[firstWarp() + index].warp->liveLanes();
  });
  const std::optional<BarrierCheck::Bypass> bypass =
      barrierChecks[rank()].pass(*barrier.instruction, live);
  if (!bypass)
    return;
  current_ = barrier.firstThread / warpSize;
  warpSlots_[current_].warp->faultWhereWaiting(
      barrier.firstThread % warpSize,
      fmt::format("not all threads can reach this barrier: {} went around it to {}",
                  shape.describeThread(firstWarp() * warpSize + bypass->thread),
                  describe(launch_.program.origins[bypass->write->origin])));
}

void ClusterRunner::reportDeadlock() {
  current_ = std::ranges::find(warpSlots_, State::Waiting, &WarpSlot::state) - warpSlots_.begin();
  const Barriers &barriers = barriers_[rank()];
  const auto *stuck =
      std::ranges::find_if(barriers, [](const Barrier &barrier) { return barrier.waiting != 0; });
  current_ = firstWarp() + std::countr_zero(stuck->waiting);
  Warp::fault(
      std::countr_zero(warpSlots_[current_].warp->liveLanes()),
      fmt::format("deadlock: barrier {} can never complete, since only {} of {} warps arrive",
                  stuck - barriers.data(), stuck->arrivedWarps,
                  stuck->expectedWarps != 0 ? stuck->expectedWarps : unfinishedWarps[rank()]));
}

} // namespace irscope::emulator
