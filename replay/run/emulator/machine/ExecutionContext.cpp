#include "replay/run/emulator/machine/ExecutionContext.h"

#include "replay/run/emulator/asynchronous/AsynchronousState.h"

namespace irscope::emulator {

ExecutionContext::ExecutionContext(const Program &program, const ClusterShape &shape,
                                   uint32_t dynamicSharedBytes, Monitor &monitor)
    : shape(shape), monitor(monitor), shared(program, shape, dynamicSharedBytes),
      barrierChecks(shape.blocks(), BarrierCheck(program, volume(shape.block))),
      unfinishedWarps(shape.blocks(), shape.warpsPerBlock()) {}

ExecutionContext::~ExecutionContext() = default;

} // namespace irscope::emulator
