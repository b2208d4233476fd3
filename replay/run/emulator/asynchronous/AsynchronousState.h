#pragma once

#include "replay/run/emulator/asynchronous/ClusterBarrier.h"
#include "replay/run/emulator/asynchronous/MemoryBarriers.h"
#include "replay/run/emulator/asynchronous/TensorMemory.h"
#include "replay/run/emulator/asynchronous/WarpQueues.h"

#include <deque>

namespace irscope::emulator {

/// What one cluster keeps for its asynchronous operations and their waits.
struct AsynchronousState {
  explicit AsynchronousState(ExecutionContext &context)
      : queues(context.shared.order(), context.shape.warps()), barriers(queues.agentEnd()),
        clusterBarrier(context.shape.warps()), tensorMemories(context.shape.blocks()) {}

  /// One whose tensor memory has not been freed, or null.
  const Instruction *findLeak() const {
    for (const TensorMemory &memory : tensorMemories)
      if (const Instruction *allocation = memory.anyAllocation())
        return allocation;
    return nullptr;
  }

  WarpQueues queues;
  MemoryBarriers barriers;
  ClusterBarrier clusterBarrier;
  /// For each block.
  std::vector<TensorMemory> tensorMemories;
  /// By address, the tensor maps that the cluster has written and not acquired since.
  std::unordered_map<uint64_t, Touch> unfencedMaps;
  /// The first blocks of the clusters whose launch this one may cancel, to do their work itself.
  std::deque<Dim3> cancellable;
};

} // namespace irscope::emulator
