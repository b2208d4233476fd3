#pragma once

#include "actions/replay/ReplayOptions.h"
#include "app/irscope/TraceArgument.h"

namespace irscope {

/// The options with which `ptx`, `replay`, `bundle` and `bisect` say what to compile.
struct StageOptions {
  TraceArgument trace;
  bool before = false;
  bool json = false;
  uint64_t memoryMiB = 0;
  std::string frontEnd;
  CompileRequest request;

  /// They point into this object.
  std::vector<Option> options();
  /// Without the two that pick a stage.
  std::vector<Option> optionsForAllStages();
  /// The request as the options complete it. Fails with BadInput on a senseless limit.
  Result<CompileRequest> checkedRequest() const;
};

} // namespace irscope
