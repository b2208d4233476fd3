#pragma once

#include "core/support/Result.h"
#include "replay/compile/LaunchConvention.h"

#include <llvm/Support/JSON.h>

namespace irscope::triton {

/// What Triton's launcher knows of a compiled kernel.
struct TritonLaunch {
  uint32_t sharedBytes = 0;
  LaunchConvention convention;

  /// From Triton's `metadata`, in any release. Fails with Unsupported.
  static Result<TritonLaunch> read(const llvm::json::Value &metadata);
};

} // namespace irscope::triton
