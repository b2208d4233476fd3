#pragma once

#include "core/support/Result.h"

#include <llvm/ADT/DenseSet.h>
#include <mlir/IR/Operation.h>

#include <string>
#include <vector>

namespace irscope::iree {

/// One launch made from the outermost operations of a dispatch.
struct PlannedLaunch {
  /// In program order. A workgroup forall, if there is one, is the last.
  std::vector<mlir::Operation *> operations;
};

/// Where the outermost operations of a dispatch run. One without effects may run in several places.
struct LaunchPlan {
  std::vector<PlannedLaunch> launches;
  /// What the host runs: the grids' sizes, the reads that launches capture, and `linalg`
  /// operations that the upstream front end will spread over the device.
  llvm::DenseSet<mlir::Operation *> onHost;
};

/// Gives each workgroup forall in `body` a launch, and the code between them another, so that every
/// write to global memory is done once and in program order. Fails where two launches would have
/// to share something that only lives within one.
Result<LaunchPlan> planLaunches(mlir::Block &body);

/// One for each outermost operation that writes global memory beside a workgroup forall.
std::vector<std::string> warnOfWritesOutsideForall(mlir::Block &body);

} // namespace irscope::iree
