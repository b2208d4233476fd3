#include "replay/run/emulator/asynchronous/ClusterBarrier.h"

namespace irscope::emulator {

void ClusterBarrier::arrive(Warp &warp, unsigned lane) {
  const unsigned own = warp.number();
  if (arrivals_[own] != waits_[own])
    Warp::fault(lane, "the warp arrives at the cluster's barrier again, without a wait between");
  // `.relaxed` orders only what a fence came after. To order all can only hide a race.
  warp.shared().order().release(own, channels_[arrivals_[own]++ % 2]);
  warp.context().stirred = true;
}

void ClusterBarrier::wait(Warp &warp, unsigned lane) {
  const ExecutionContext &context = warp.context();
  ThreadOrder &order = warp.shared().order();
  const uint32_t round = waits_[warp.number()];
  for (unsigned other = 0; other < arrivals_.size(); ++other)
    if (arrivals_[other] <= round && !context.hasExited(other))
      return warp.stall(lane, [&context, other]() -> Stall::Reason {
        return {fmt::format("the cluster's barrier can never complete, since {} does not arrive",
                            context.shape.describeThread(other * warpSize))};
      });

  ThreadOrder::VectorClock &channel = channels_[round % 2];
  for (unsigned other = 0; other < arrivals_.size(); ++other)
    if (arrivals_[other] <= round)
      order.release(other, channel);
  order.acquire(warp.number(), channel);
  ++waits_[warp.number()];
}

} // namespace irscope::emulator
