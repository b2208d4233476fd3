#pragma once

#include "replay/run/emulator/asynchronous/AsynchronousState.h"
#include "replay/run/emulator/asynchronous/Swizzle.h"
#include "replay/run/emulator/instructions/MemoryPort.h"
#include "replay/run/emulator/instructions/WarpWide.h"

namespace irscope::emulator {

/// The way to memory for an operation that one lane starts in a queue, with every check on it.
/// Throws LaneFailure.
class AsynchronousPort {
public:
  AsynchronousPort(Warp &warp, const Instruction &instruction, unsigned lane, unsigned queue)
      : warp_(warp), lane_(lane), touch_(warp.shared().order().touch(queue, instruction)) {}

  /// These take one aligned piece of up to a chunk.
  Payload readShared(uint32_t address, uint64_t bytes = chunkBytes);
  void writeShared(uint32_t address, std::span<const std::byte> values,
                   const std::byte *undefined = nullptr);
  /// Folds `values` into shared memory, element by element.
  void reduceShared(uint32_t address, std::span<const std::byte> values, Scalar update,
                    const Modes &modes);

  const std::byte *readGlobal(uint64_t address, uint64_t bytes, uint64_t alignment);
  /// Stores, or with `update` folds each element of `modes.type` in atomically.
  void writeGlobal(uint64_t address, uint64_t bytes, const Payload &payload, Scalar update,
                   const Modes &modes);

private:
  uint64_t findShared(uint32_t address, uint64_t bytes, Access access);
  std::byte *findGlobal(uint64_t address, uint64_t bytes, uint64_t alignment, Access access);

  Warp &warp_;
  unsigned lane_;
  Touch touch_;
  /// What held the last access to shared memory.
  MemoryWindow window_;
};

/// The same place in another block of the cluster.
constexpr uint32_t inBlock(uint64_t address, unsigned rank) {
  return rank << rankShift | address % (1 << rankShift);
}

/// Calls `visit(rank)` for each block in a multicast's mask.
template <typename Visit> void forBlocks(Warp &warp, unsigned lane, uint16_t mask, Visit visit) {
  if (mask >> warp.context().shape.blocks() != 0)
    Warp::fault(lane, fmt::format("the mask {:#x} names a block that the cluster lacks", mask));
  forLanes(mask, visit);
}

/// The register that holds the address of an operand in brackets, which lies in `space`.
Slot addressIn(StatementDecoder &decoder, size_t operand, Space space);

/// Emits an operation that may write `sharedBytes` of shared memory at a time. Program::inputsOf
/// gives its operands, however many they are.
Instruction &emitAsynchronous(StatementDecoder &decoder, Handler handler,
                              std::vector<Slot> operands, unsigned sharedBytes = 0);
/// One lane's operand of such an operation.
inline uint64_t operandOf(Warp &warp, const Instruction &instruction, size_t index, unsigned lane) {
  return warp.lanes(warp.program().inputsOf(instruction)[index])[lane];
}

/// For a statement whose one operand, if it has any, is a number. That goes to Instruction::offset.
void decodeWithNumber(StatementDecoder &decoder);
/// For one that has no operand, and whose handler the warp runs together.
inline void decodeForWarp(StatementDecoder &decoder) {
  decoder.expectOperands(0);
  emitForWarp(decoder, decoder.row().semantics.handler);
}

/// How the statement's `.add`, `.min` or the like folds a value in, or null.
Scalar reductionNamed(const StatementDecoder &decoder);

std::span<const InstructionRow> threadCopyInstructions();
std::span<const InstructionRow> memoryBarrierInstructions();
std::span<const InstructionRow> clusterInstructions();
std::span<const InstructionRow> bulkCopyInstructions();
std::span<const InstructionRow> tensorCopyInstructions();
std::span<const InstructionRow> tensorMapInstructions();
std::span<const InstructionRow> warpgroupInstructions();
std::span<const InstructionRow> tensorMemoryInstructions();
std::span<const InstructionRow> tensorProductInstructions();
std::span<const InstructionRow> tensorQueueInstructions();

} // namespace irscope::emulator
