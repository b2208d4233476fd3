#include "replay/run/emulator/instructions/asynchronous/BulkCopy.h"

namespace irscope::emulator {
namespace {

enum : uint8_t { OtherAddress = FirstOwnOperand, Size };

uint32_t sizeOf(Warp &warp, const Instruction &instruction, unsigned lane) {
  const uint32_t bytes = operandOf(warp, instruction, Size, lane);
  if (bytes % chunkBytes != 0)
    Warp::fault(lane,
                fmt::format("the size of a bulk copy must be a multiple of 16, not {}", bytes));
  return bytes;
}

void copyFromGlobal(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.inTurn(mask, [&](unsigned lane) {
    const uint32_t bytes = sizeOf(warp, instruction, lane);
    const uint64_t source = operandOf(warp, instruction, OtherAddress, lane);
    copyToBlocks(warp, instruction, lane, [&](AsynchronousPort &port, uint32_t address) {
      const std::byte *values = bytes == 0 ? nullptr : port.readGlobal(source, bytes, chunkBytes);
      for (uint32_t at = 0; at < bytes; at += chunkBytes)
        port.writeShared(address + at, {values + at, chunkBytes});
      return bytes;
    });
  });
}

void copyBetweenBlocks(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.inTurn(mask, [&](unsigned lane) {
    const uint32_t bytes = sizeOf(warp, instruction, lane);
    const uint32_t source = inBlock(operandOf(warp, instruction, OtherAddress, lane), warp.rank());
    copyToBlocks(warp, instruction, lane, [&](AsynchronousPort &port, uint32_t address) {
      AsynchronousPort from = port;
      for (uint32_t at = 0; at < bytes; at += chunkBytes) {
        const Payload chunk = from.readShared(source + at);
        if (instruction.scalar != nullptr)
          port.reduceShared(address + at, {chunk.data, chunkBytes}, instruction.scalar,
                            instruction.modes);
        else
          port.writeShared(address + at, {chunk.data, chunkBytes}, chunk.undefined);
      }
      return bytes;
    });
  });
}

void copyToGlobal(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.inTurn(mask, [&](unsigned lane) {
    const uint32_t bytes = sizeOf(warp, instruction, lane);
    const uint32_t source = operandOf(warp, instruction, SharedAddress, lane);
    const uint64_t target = operandOf(warp, instruction, OtherAddress, lane);
    if (target % chunkBytes != 0)
      Warp::fault(lane, fmt::format("misaligned bulk copy: {:#x} is no multiple of 16", target));
    AsynchronousPort port = portOfBulkGroup(warp, instruction, lane);
    for (uint32_t at = 0; at < bytes; at += chunkBytes)
      port.writeGlobal(target + at, chunkBytes, port.readShared(source + at), instruction.scalar,
                       instruction.modes);
  });
}

/// `op [to], [from], size, [mbarrier] {, mask} {, cache policy}`.
void decodeToShared(StatementDecoder &decoder) {
  const bool fromGlobal = decoder.has("global");
  std::vector<Slot> operands = decodeDestinations(decoder, 3);
  operands.push_back(addressIn(decoder, 1, fromGlobal ? Space::Global : Space::Shared));
  operands.push_back(decoder.source(decoder.operand(2), Type::U32));
  const Scalar update = reductionNamed(decoder);
  emitAsynchronous(decoder, fromGlobal ? copyFromGlobal : copyBetweenBlocks, std::move(operands),
                   update != nullptr ? ptx::bytesOf(decoder.modes().type) : chunkBytes)
      .scalar = update;
}

/// `op [to], [from], size {, cache policy}`.
void decodeToGlobal(StatementDecoder &decoder) {
  expectOperandsAndHint(decoder, 3);
  std::vector<Slot> operands{addressIn(decoder, 1, Space::Shared), zeroSlot, zeroSlot,
                             addressIn(decoder, 0, Space::Global),
                             decoder.source(decoder.operand(2), Type::U32)};
  decoder.modes().flushSubnormals = decoder.modes().type == Type::F32;
  emitAsynchronous(decoder, copyToGlobal, std::move(operands)).scalar = reductionNamed(decoder);
}

void commitGroup(Warp &warp, const Instruction & /*instruction*/, LaneMask /*mask*/) {
  warp.asynchronous().queues.commit(warp.number(), Queue::BulkCopies);
}

void waitForGroups(Warp &warp, const Instruction &instruction, LaneMask /*mask*/) {
  WarpQueues &queues = warp.asynchronous().queues;
  const unsigned own = warp.number();
  queues.finishGroups(own, Queue::BulkCopies,
                      queues.allBut(own, Queue::BulkCopies, instruction.offset), own);
}

void fenceProxy(Warp &warp, const Instruction & /*instruction*/, LaneMask /*mask*/) {
  warp.shared().order().fenceProxy(warp.number());
}

} // namespace

std::vector<Slot> decodeDestinations(StatementDecoder &decoder, size_t barrierOperand) {
  const bool multicasts = decoder.has("multicast::cluster");
  expectOperandsAndHint(decoder, barrierOperand + 1 + multicasts);
  decoder.modes().variant |=
      (multicasts ? Multicast : 0) | (decoder.has("cta_group::2") ? PairedBarrier : 0);
  decoder.modes().acrossCluster |= decoder.has("cta_group::2");
  return {addressIn(decoder, 0, Space::Shared), addressIn(decoder, barrierOperand, Space::Shared),
          multicasts ? decoder.source(decoder.operand(barrierOperand + 1), Type::U16) : zeroSlot};
}

void copyToBlocks(Warp &warp, const Instruction &instruction, unsigned lane,
                  const std::function<uint32_t(AsynchronousPort &, uint32_t)> &copy) {
  const MemoryBarrier::User user{warp, instruction, lane};
  const uint32_t target = operandOf(warp, instruction, SharedAddress, lane);
  const uint32_t reportsTo = operandOf(warp, instruction, BarrierAddress, lane);
  const auto copyOne = [&](uint32_t address, uint32_t barrierAddress) {
    MemoryBarrier &barrier = warp.asynchronous().barriers.at(user, Space::Shared, barrierAddress);
    AsynchronousPort port(warp, instruction, lane, barrier.queue());
    barrier.deliverBytes(user, copy(port, address));
  };
  const uint8_t options = instruction.modes.variant;
  if ((options & Multicast) == 0)
    return copyOne(target, reportsTo);
  forBlocks(warp, lane, operandOf(warp, instruction, BlockMask, lane), [&](unsigned rank) {
    // In each pair of blocks, the one hears of it that is even or odd as the named mbarrier's is.
    const unsigned hearer =
        (options & PairedBarrier) != 0 ? (rank & ~1U) | (reportsTo >> rankShift & 1) : rank;
    copyOne(inBlock(target, rank), inBlock(reportsTo, hearer));
  });
}

AsynchronousPort portOfBulkGroup(Warp &warp, const Instruction &instruction, unsigned lane) {
  // The queues must exist before their first access.
  warp.asynchronous();
  warp.noteWrite(laneBit(lane), instruction);
  return {warp, instruction, lane, WarpQueues::agentOf(warp.number(), Queue::BulkCopies)};
}

std::span<const InstructionRow> bulkCopyInstructions() {
  using namespace types;
  constexpr TypeSet integerWords = b32 | b64 | u32 | s32 | u64 | s64;
  static const InstructionRow rows[] = {
      {"cp.async.bulk.mbarrier::complete_tx::bytes",
       "shared::cta shared::cluster global multicast::cluster L2::cache_hint",
       none,
       {decodeToShared}},
      {"cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes",
       "add min max inc dec and or xor",
       integerWords,
       {decodeToShared}},
      {"cp.async.bulk.global.shared::cta.bulk_group", "L2::cache_hint", none, {decodeToGlobal}},
      {"cp.reduce.async.bulk.global.shared::cta.bulk_group",
       "L2::cache_hint noftz add min max inc dec and or xor",
       integerWords | floats,
       {decodeToGlobal}},
      {"cp.async.bulk.prefetch.L2.global",
       "tensor 1d 2d 3d 4d 5d tile* im2col* L2::cache_hint",
       none,
       {decodeNothing}},
      {"cp.async.bulk.commit_group", "", none, {decodeWithNumber, 0, commitGroup}},
      {"cp.async.bulk.wait_group", "read", none, {decodeWithNumber, 1, waitForGroups}},
      // Races are looked for only in shared memory.
      {"fence|membar.proxy.async.global", "", none, {decodeNothing}},
      {"fence|membar.proxy.async",
       "shared::cta shared::cluster",
       none,
       {decodeWithNumber, 0, fenceProxy}},
      {"fence.proxy.async::generic",
       "Order Scope sync_restrict::*",
       none,
       {decodeWithNumber, 0, fenceProxy}},
  };
  return rows;
}

} // namespace irscope::emulator
