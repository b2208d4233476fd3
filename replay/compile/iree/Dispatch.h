#pragma once

#include "replay/bundle/Job.h"
#include "replay/compile/iree/StageTokens.h"

namespace irscope::iree {

/// Where a dispatch stands in a stage. It points into the stage's outline.
struct Dispatch {
  const Operation *function = nullptr;
  /// The function and its neighbours: callees and constants.
  std::span<const Operation> module;
  /// Null for a function dumped without its executable.
  const Operation *variant = nullptr;
  const Operation *exportOp = nullptr;
};

/// What a dispatch declares outside its code.
struct Declarations {
  /// From the pipeline layout; zero where none is shown.
  int64_t bindingCount = 0;
  int64_t constantCount = 0;
  std::optional<Dim3> workgroupSize;
  std::optional<int64_t> subgroupSize;
};

/// The most bindings, and the most push constants, that a dispatch may have.
inline constexpr int64_t maxInterfaceSize = 1024;

/// The functions that are exported or that use `hal.interface`, in order. Where there is none, it
/// fails and names the first of IREE's operations.
Result<std::vector<Dispatch>> findDispatches(const StageTokens &stage);

/// Fails for a dispatch that is not a `func.func` for CUDA.
Result<Declarations> readDeclarations(const StageTokens &stage, const Dispatch &dispatch);

} // namespace irscope::iree
