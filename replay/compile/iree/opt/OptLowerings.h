#pragma once

#include "core/ir/Outline.h"
#include "replay/compile/iree/opt/IreeOpt.h"

namespace irscope::iree {

/// The least that `iree-opt` must do to a stage before irscope can run it.
struct OptLowering {
  /// The first operation or type that calls for it; empty where nothing does.
  std::string cause;
  OptJob job;
};

OptLowering chooseLowering(const Outline &stage);

} // namespace irscope::iree
