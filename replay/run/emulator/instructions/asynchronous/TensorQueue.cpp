// `tcgen05.cp`, which joins the queue of products, and `tcgen05.commit`, which reports on that
// queue.

#include "replay/run/emulator/instructions/asynchronous/ProductDescriptor.h"
#include "replay/run/emulator/instructions/asynchronous/TensorOperation.h"

namespace irscope::emulator {
namespace {

using Address = TensorMemory::Address;

/// What `tcgen05.cp` copies. It lies in Instruction::target.
struct CopyShape {
  uint8_t blocks;
  uint8_t chunks;
  /// So many neighbouring quarters get the same rows, and the rows repeat after so many.
  uint8_t repeats;
  uint8_t rows;
};

void copy(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const auto shape = std::bit_cast<CopyShape>(instruction.target);
  warp.inTurn(mask, [&](unsigned thread) {
    TensorOperation operation(warp, instruction, thread);
    const Address base = Address::from(operandOf(warp, instruction, 0, thread));
    const SharedMatrix matrix =
        valueOr(readMatrixDescriptor(operandOf(warp, instruction, 1, thread), false), thread);
    const unsigned first = firstBlock(warp, thread, shape.blocks);
    for (unsigned rank = first; rank < first + shape.blocks; ++rank) {
      for (unsigned lane = 0; lane < TensorMemory::laneCount; ++lane) {
        const unsigned row =
            (lane / quarterLanes / shape.repeats * quarterLanes + lane % quarterLanes) % shape.rows;
        for (unsigned column = 0; column < 4U * shape.chunks; ++column) {
          const Payload word =
              operation.port.readShared(inBlock(matrix.chunkAddress(row, column / 4), rank));
          const auto wordOf = [&](const std::byte *chunk) -> uint32_t {
            return chunk != nullptr ? valueAt<uint32_t>(chunk + column % 4 * sizeof(uint32_t)) : 0;
          };
          operation.state.tensorMemories[rank].write(operation.user, base.plus(lane, column),
                                                     {wordOf(word.data), wordOf(word.undefined)});
        }
      }
    }
  });
}

/// `op [to], descriptor`.
void decodeCopy(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const CopyShape shape{static_cast<uint8_t>(blocksOf(decoder)),
                        static_cast<uint8_t>(decoder.has("128x256b") ? 2 : 1),
                        static_cast<uint8_t>(decoder.has("warpx2::01_23") ? 2 : 1),
                        static_cast<uint8_t>(decoder.has("32x128b")   ? 32
                                             : decoder.has("64x128b") ? 64
                                                                      : 128)};
  emitAsynchronous(
      decoder, copy,
      {addressIn(decoder, 0, Space::Generic), decoder.source(decoder.operand(1), Type::B64)})
      .target = std::bit_cast<uint32_t>(shape);
}

/// `in` holds the mbarrier and, in a multicast, the mask of blocks. It takes the low half of a
/// generic address for the shared one.
template <bool multicasts> void commit(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const MemoryPort port(warp, instruction, Access::Write, 8, 8);
  warp.inTurn(mask, [&](unsigned lane) {
    const auto report = [&](uint32_t address) {
      const MemoryBarrier::User user{warp, instruction, lane};
      MemoryBarrier &barrier = warp.asynchronous().barriers.at(user, Space::Shared, address);
      barrier.track(user, WarpQueues::agentOf(warp.number(), Queue::Products));
      barrier.arrive(user, 1);
    };
    if (multicasts)
      forBlocks(warp, lane, warp.lanes(instruction.in[1])[lane],
                [&](unsigned rank) { report(inBlock(port.address(lane), rank)); });
    else
      report(port.address(lane));
  });
}

void decodeCommit(StatementDecoder &decoder) {
  const bool multicasts = decoder.has("multicast::cluster");
  decoder.expectOperands(multicasts ? 2 : 1);
  decoder.modes().acrossCluster = true;
  const Slot blocks = multicasts ? decoder.source(1) : zeroSlot;
  emitAccess(decoder, multicasts ? commit<true> : commit<false>, decoder.memory(0), 0).in[1] =
      blocks;
}

} // namespace

std::span<const InstructionRow> tensorQueueInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"tcgen05.cp",
       "cta_group::* 128x256b 128x128b 64x128b 32x128b warpx2::* warpx4",
       none,
       {decodeCopy}},
      {"tcgen05.commit.mbarrier::arrive::one",
       "cta_group::* shared::cluster multicast::cluster",
       b64,
       {decodeCommit}},
  };
  return rows;
}

} // namespace irscope::emulator
