#pragma once

#include "replay/run/emulator/slice/ControlFlow.h"

#include <functional>

namespace irscope::emulator {

/// Looks down a way that `lanes` did not take, as far as the branch's join. Calls `visit` at each
/// store there, with the registers as the arithmetic before it would have left them. It enters
/// every inner branch, runs each inner loop once, and leaves the warp as it found it.
void forSkippedStores(Warp &warp, const ControlFlow &flow, ControlFlow::Edge way, LaneMask lanes,
                      const std::function<void(const Instruction &)> &visit);

} // namespace irscope::emulator
