#pragma once

#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"

/// What `tcgen05.mma` and `tcgen05.cp` share.
namespace irscope::emulator {

/// Tensor memory has four quarters of this many lanes, each with a tensor core of its own.
inline constexpr unsigned quarterLanes = 32;
inline constexpr unsigned quarters = 4;

template <typename T> T valueOr(Result<T> result, unsigned lane) {
  if (!result)
    throw LaneFailure{std::move(result.error()), lane};
  return std::move(*result);
}

/// The rank of the first of the blocks that an instruction works on.
inline unsigned firstBlock(Warp &warp, unsigned lane, unsigned blocks) {
  const unsigned first = warp.rank() / blocks * blocks;
  if (first + blocks > warp.context().shape.blocks())
    Warp::fault(
        lane, "`.cta_group::2` needs a pair of blocks, and this block has no peer in its cluster");
  return first;
}

/// What one thread starts in its warp's queue of products.
struct TensorOperation {
  TensorOperation(Warp &warp, const Instruction &instruction, unsigned lane)
      : state(warp.asynchronous()), queue(WarpQueues::agentOf(warp.number(), Queue::Products)),
        port(warp, instruction, lane, queue),
        user{warp, lane, warp.shared().order().touch(queue, instruction)} {}

  AsynchronousState &state;
  unsigned queue;
  AsynchronousPort port;
  TensorMemory::User user;
};

/// How many blocks a statement works on. It may then reach the memory of them all.
inline unsigned blocksOf(StatementDecoder &decoder) {
  decoder.modes().acrossCluster = true;
  return decoder.has("cta_group::2") ? 2 : 1;
}

} // namespace irscope::emulator
