#pragma once

#include "core/support/Result.h"

#include <string>
#include <string_view>
#include <vector>

// These read one module in the generic form, of any release.
namespace irscope::older {

/// Today's MLIR with the same entries: each function keeps its name, its type and the names that it
/// uses. Kernels are kept where there is no host function, or on request.
Result<std::string> skeletonOf(std::string_view module, bool allKernels);

struct GpuModuleText {
  std::string name;
  /// Its operations, which make a module of their own.
  std::string contents;
};

struct SplitModule {
  std::vector<GpuModuleText> gpuModules;
  /// The module, in which the binary of each `gpu.module` is its name.
  std::string host;
};

Result<SplitModule> splitModule(std::string_view module, int version);

} // namespace irscope::older
