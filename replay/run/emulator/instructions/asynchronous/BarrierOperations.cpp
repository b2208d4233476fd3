// `mbarrier`.

#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"

namespace irscope::emulator {
namespace {

using User = MemoryBarrier::User;

/// `in` holds the address and one operand, whose value `act` gets.
template <auto act> void onEachBarrier(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const MemoryPort port(warp, instruction, Access::Write, 8, 8);
  warp.inTurn(mask, [&](unsigned lane) {
    const uint64_t result = act(User{warp, instruction, lane}, port.address(lane),
                                static_cast<uint32_t>(warp.lanes(instruction.in[1])[lane]));
    warp.lanes(instruction.out[0])[lane] = result;
    if (Taint *taint = warp.taint())
      taint->mark(instruction.out[0], lane, {});
  });
}

MemoryBarrier &barrierAt(const User &user, uint64_t address) {
  return user.warp.asynchronous().barriers.at(user, user.instruction.modes.space, address);
}

uint64_t initialize(const User &user, uint64_t address, uint32_t count) {
  user.warp.asynchronous().barriers.initialize(user, user.instruction.modes.space, address, count);
  return 0;
}

uint64_t invalidate(const User &user, uint64_t address, uint32_t /*unused*/) {
  user.warp.asynchronous().barriers.invalidate(user, user.instruction.modes.space, address);
  return 0;
}

template <bool drops> uint64_t arrive(const User &user, uint64_t address, uint32_t count) {
  return barrierAt(user, address).arrive(user, count, drops);
}

template <bool drops>
uint64_t announceAndArrive(const User &user, uint64_t address, uint32_t bytes) {
  MemoryBarrier &barrier = barrierAt(user, address);
  barrier.expectBytes(user, bytes);
  return barrier.arrive(user, 1, drops);
}

template <void (MemoryBarrier::*count)(const User &, uint32_t)>
uint64_t countBytes(const User &user, uint64_t address, uint32_t bytes) {
  (barrierAt(user, address).*count)(user, bytes);
  return 0;
}

// The copies finish at once, which is the earliest that a GPU could finish them. CUTLASS hands
// a tile to the tensor cores this way with no proxy fence, so this counts as one.
template <uint32_t count>
uint64_t arriveAfterCopies(const User &user, uint64_t address, uint32_t /*unused*/) {
  user.warp.shared().finishAllCopies(user.warp.threadOf(user.lane));
  user.warp.shared().order().fenceProxy(user.warp.number());
  return barrierAt(user, address).arrive(user, count);
}

template <bool (MemoryBarrier::*isPast)(uint64_t) const>
void test(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const MemoryPort port(warp, instruction, Access::Read, 8, 8);
  if (const unsigned first = std::countr_zero(mask);
      warp.inLockstep() &&
      !warp.asynchronous().barriers.exists({warp, instruction, first}, instruction.modes.space,
                                           port.address(first))) {
    forLanes(mask, [&](unsigned lane) { warp.lanes(instruction.out[0])[lane] = 0; });
    return warp.stall(first, [] { return Stall::Reason{"the mbarrier is never initialized"}; });
  }
  const MemoryBarrier *barrier = nullptr;
  uint64_t address = 0;
  std::optional<bool> lastResult;
  forLanes(mask, [&](unsigned lane) {
    // Mostly all lanes ask the same.
    if (barrier == nullptr || port.address(lane) != address) {
      address = port.address(lane);
      barrier = &barrierAt({warp, instruction, lane}, address);
      lastResult.reset();
    }
    const bool passes = (barrier->*isPast)(warp.lanes(instruction.in[1])[lane]);
    if (std::exchange(lastResult, passes) != passes) {
      if (passes)
        barrier->acquire(warp);
      else
        warp.stall(lane, [barrier, &warp] { return barrier->explain(warp); });
    }
    warp.lanes(instruction.out[0])[lane] = passes;
    if (Taint *taint = warp.taint())
      taint->mark(instruction.out[0], lane, {});
  });
}

/// `op {result,} [address] {, operand}`. Without its operand an arrival counts one. `try_wait` may
/// also be given a time to wait for, and may always give up sooner.
template <bool hasResult> void decodeOperation(StatementDecoder &decoder) {
  const size_t first = hasResult ? 1 : 0;
  const size_t most = first + 1 + decoder.row().semantics.sources;
  decoder.expectOperands(std::clamp(decoder.operandCount(), first + 1, most));
  const Slot operand =
      decoder.operandCount() > first + 1 ? decoder.source(first + 1) : decoder.constant(1);
  const Slot result = hasResult ? decoder.destination(0) : decoder.sink();
  Instruction &instruction =
      emitAccess(decoder, decoder.row().semantics.handler, decoder.memory(first), 8);
  instruction.in[1] = operand;
  instruction.out[0] = result;
}

template <auto act> constexpr Semantics changing{decodeOperation<false>, 1, onEachBarrier<act>};
template <auto act> constexpr Semantics arriving{decodeOperation<true>, 1, onEachBarrier<act>};
template <auto isPast> constexpr Semantics testing{decodeOperation<true>, 2, test<isPast>};

} // namespace

std::span<const InstructionRow> memoryBarrierInstructions() {
  using namespace types;
  constexpr std::string_view options = "shared shared::cta shared::cluster Order Scope noComplete";
  static const InstructionRow rows[] = {
      {"mbarrier.init", options, b64, changing<initialize>},
      {"mbarrier.inval", options, b64, changing<invalidate>},
      {"mbarrier.expect_tx", options, b64, changing<countBytes<&MemoryBarrier::expectBytes>>},
      {"mbarrier.complete_tx", options, b64, changing<countBytes<&MemoryBarrier::deliverBytes>>},
      {"mbarrier.arrive", options, b64, arriving<arrive<false>>},
      {"mbarrier.arrive_drop", options, b64, arriving<arrive<true>>},
      {"mbarrier.arrive.expect_tx", options, b64, arriving<announceAndArrive<false>>},
      {"mbarrier.arrive_drop.expect_tx", options, b64, arriving<announceAndArrive<true>>},
      {"mbarrier.test_wait", options, b64, testing<&MemoryBarrier::isPastState>},
      {"mbarrier.test_wait.parity", options, b64, testing<&MemoryBarrier::isPastParity>},
      {"mbarrier.try_wait", options, b64, testing<&MemoryBarrier::isPastState>},
      {"mbarrier.try_wait.parity", options, b64, testing<&MemoryBarrier::isPastParity>},
      {"mbarrier.pending_count", "", b64, fast<MemoryBarrier::pendingCountOf>},
      {"cp.async.mbarrier.arrive", options, b64, changing<arriveAfterCopies<0>>},
      {"cp.async.mbarrier.arrive.noinc", options, b64, changing<arriveAfterCopies<1>>},
  };
  return rows;
}

} // namespace irscope::emulator
