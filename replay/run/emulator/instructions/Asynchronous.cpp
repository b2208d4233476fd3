// `cp.async`, and the barriers in shared memory that can wait for it.

#include "replay/run/emulator/instructions/Atomic.h"
#include "replay/run/emulator/instructions/LoadStore.h"
#include "replay/run/emulator/instructions/MemoryPort.h"

namespace irscope::emulator {
namespace {

/// `in` holds the destination, the source and the bytes to read. Modes::variant is the size.
void startCopy(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const uint64_t bytes = instruction.modes.variant;
  MemoryPort destination(warp, instruction, Access::Write, bytes, bytes);
  SharedMemory &shared = warp.shared();
  forLanes(mask, [&](unsigned lane) {
    const uint64_t source = warp.lanes(instruction.in[1])[lane];
    const auto sourceBytes = static_cast<uint32_t>(warp.lanes(instruction.in[2])[lane]);
    if (sourceBytes > bytes)
      Warp::fault(
          lane, fmt::format("the source size {} exceeds the copy's {} bytes", sourceBytes, bytes));
    // A copy that only fills in zeros may have any source address.
    std::array<std::byte, 16> values{};
    if (sourceBytes != 0) {
      const MemoryWindow window =
          warp.locate(lane, Space::Global, source, sourceBytes, bytes, Access::Read).window;
      std::copy_n(&window.bytes[source - window.address], sourceBytes, values.data());
      if (WarpShadow *shadow = warp.shadow())
        shadow->noteAccess(lane, Space::Global, source, sourceBytes, Access::Read);
    }
    shared.startCopy(shared.touch(warp.threadOf(lane), instruction),
                     destination.find(lane, destination.address(lane)) - shared.data(),
                     {values.data(), bytes});
  });
}

uint64_t sizeUnlessIgnored(uint64_t size, uint64_t ignored) {
  return (ignored & 1) != 0 ? 0 : size;
}

/// `cp.async [to], [from], size {, source size | ignore source} {, cache policy}`.
void decodeCopy(StatementDecoder &decoder) {
  const bool limited = decoder.operandCount() > (decoder.has("L2::cache_hint") ? 4 : 3);
  expectOperandsAndHint(decoder, limited ? 4 : 3);
  const uint64_t bytes = decoder.operand(2).value;
  if (bytes != 16 && (decoder.has("cg") || (bytes != 4 && bytes != 8)))
    StatementDecoder::refuse("the size of a copy must be 16, or with `.ca` 4 or 8");

  decoder.modes().variant = bytes;
  decoder.modes().space = Space::Global;
  const MemoryOperand from = decoder.memory(1);
  const Slot source =
      decoder.compute(eachLane<addBits>, {from.base, decoder.constant(from.offset)});
  Slot sourceBytes = limited ? decoder.source(3) : decoder.constant(bytes);
  if (limited && decoder.isPredicate(3))
    sourceBytes =
        decoder.compute(eachLane<sizeUnlessIgnored>, {decoder.constant(bytes), sourceBytes});
  decoder.modes().space = Space::Shared;
  const MemoryOperand to = decoder.memory(0);
  emitAccess(decoder, startCopy, to, bytes).in = {to.base, source, sourceBytes};
}

void commitGroup(Warp &warp, const Instruction & /*instruction*/, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) { warp.shared().commitCopies(warp.threadOf(lane)); });
}

void waitForGroups(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) {
    warp.shared().finishCopies(warp.threadOf(lane), instruction.offset);
  });
}

void waitForAll(Warp &warp, const Instruction & /*instruction*/, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) { warp.shared().finishAllCopies(warp.threadOf(lane)); });
}

/// Its one operand, if it has any, is a number.
void decodeGroupOperation(StatementDecoder &decoder) {
  const Semantics &semantics = decoder.row().semantics;
  decoder.expectOperands(semantics.sources);
  const uint64_t number = semantics.sources == 0 ? 0 : decoder.operand(0).value;
  decoder.emit(semantics.handler, decoder.sink()).offset = number;
}

/// The 64 bits of an mbarrier, whose layout PTX leaves open. The state that an arrival gives is the
/// same.
struct MemoryBarrier {
  uint64_t pending : 31;
  uint64_t expected : 31;
  uint64_t phase : 2;
};

MemoryBarrier barrierIn(uint64_t bits) {
  return std::bit_cast<MemoryBarrier>(bits);
}

uint64_t freshBarrier(uint32_t count) {
  return std::bit_cast<uint64_t>(MemoryBarrier{count, count, 0});
}

template <bool drops> uint64_t arrive(const Inputs &in, const Modes & /*modes*/) {
  MemoryBarrier barrier = barrierIn(in.a);
  const auto count = static_cast<uint32_t>(in.b);
  barrier.expected -= drops ? count : 0;
  barrier.pending -= count;
  if (count != 0 && barrier.pending == 0) {
    barrier.pending = barrier.expected;
    ++barrier.phase;
  }
  return std::bit_cast<uint64_t>(barrier);
}

uint64_t isPastState(uint64_t barrier, uint64_t state) {
  return barrierIn(barrier).phase != barrierIn(state).phase;
}

uint64_t isPastParity(uint64_t barrier, uint64_t parity) {
  return (barrierIn(barrier).phase ^ parity) & 1;
}

uint64_t pendingCount(uint64_t state) {
  return barrierIn(state).pending;
}

void decodeInitialize(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const Slot fresh = decoder.compute(eachLane<freshBarrier>, {decoder.source(1)});
  emitVolatileStore64(decoder, decoder.memory(0), fresh);
}

void decodeInvalidate(StatementDecoder &decoder) {
  decoder.expectOperands(1);
  emitVolatileStore64(decoder, decoder.memory(0), decoder.constant(~uint64_t{0}));
}

template <bool drops> void decodeArrive(StatementDecoder &decoder) {
  const bool counted = decoder.operandCount() > 2;
  decoder.expectOperands(counted ? 3 : 2);
  const Slot count = counted ? decoder.source(2) : decoder.constant(1);
  emitAtomic(decoder, decoder.memory(1), arrive<drops>, decoder.destination(0), count);
}

void decodeTest(StatementDecoder &decoder) {
  // `try_wait` may be given a time to wait for, and may always give up sooner.
  decoder.expectOperands(decoder.has("try_wait") && decoder.operandCount() > 3 ? 4 : 3);
  const Slot barrier = decoder.temporary();
  emitVolatileLoad64(decoder, decoder.memory(1), barrier);
  decoder.emit(decoder.has("parity") ? eachLane<isPastParity> : eachLane<isPastState>,
               decoder.destination(0), {barrier, decoder.source(2)});
}

// The copies finish at once, which is the earliest that a GPU could finish them.
void decodeArriveAfterCopies(StatementDecoder &decoder) {
  decoder.expectOperands(1);
  decoder.emit(waitForAll, decoder.sink());
  emitAtomic(decoder, decoder.memory(0), arrive<false>, decoder.sink(),
             decoder.constant(decoder.has("noinc") ? 1 : 0));
}

std::span<const InstructionRow> asynchronousInstructions() {
  using namespace types;
  constexpr std::string_view barrier = "shared shared::cta release acquire cta";
  static const InstructionRow rows[] = {
      {"cp.async.global", "shared shared::cta Cache", none, {decodeCopy}},
      {"cp.async.commit_group", "", none, {decodeGroupOperation, 0, commitGroup}},
      {"cp.async.wait_group", "", none, {decodeGroupOperation, 1, waitForGroups}},
      {"cp.async.wait_all", "", none, {decodeGroupOperation, 0, waitForAll}},
      {"cp.async.mbarrier.arrive", "noinc shared shared::cta", b64, {decodeArriveAfterCopies}},

      {"mbarrier.init", barrier, b64, {decodeInitialize}},
      {"mbarrier.inval", barrier, b64, {decodeInvalidate}},
      {"mbarrier.arrive", barrier, b64, {decodeArrive<false>}},
      {"mbarrier.arrive.noComplete", barrier, b64, {decodeArrive<false>}},
      {"mbarrier.arrive_drop", barrier, b64, {decodeArrive<true>}},
      {"mbarrier.arrive_drop.noComplete", barrier, b64, {decodeArrive<true>}},
      {"mbarrier.test_wait", barrier, b64, {decodeTest}},
      {"mbarrier.test_wait.parity", barrier, b64, {decodeTest}},
      {"mbarrier.try_wait", barrier, b64, {decodeTest}},
      {"mbarrier.try_wait.parity", barrier, b64, {decodeTest}},
      {"mbarrier.pending_count", "", b64, fast<pendingCount>},
  };
  return rows;
}

} // namespace

std::span<const InstructionTable> asynchronousTables() {
  static constexpr InstructionTable tables[] = {asynchronousInstructions};
  return tables;
}

} // namespace irscope::emulator
