#pragma once

#include "app/irscope/TraceArgument.h"
#include "replay/driver/Replay.h"

namespace irscope {

/// The options with which `ptx` and `replay` say what to compile.
struct StageOptions {
  TraceArgument trace;
  bool before = false;
  bool json = false;
  uint64_t memoryMiB = 0;
  CompileRequest request;

  /// They point into this object.
  std::vector<Option> options();
  /// The request as the options complete it. Fails with BadInput on a senseless limit.
  Result<CompileRequest> checkedRequest() const;
};

} // namespace irscope
