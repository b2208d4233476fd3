#pragma once

#include "actions/export/PassRuns.h"

namespace irscope {

/// One compilation's pipeline, without the passes that did nothing in any run at their place.
struct PrunedPipeline {
  int compilation = 1;
  std::string pipeline;
  PassCommand command;
  int keptPasses = 0;
  int droppedPasses = 0;
};

/// Wrappers, failed passes and those of unknown effect stay. LLVM's pipeline ends before its code
/// generator. Fails with Unsupported where no compilation names its passes.
Result<std::vector<PrunedPipeline>> prunePipelines(const Trace &trace, const PassRuns &runs);

/// Their commands, each under a comment that counts what was dropped.
std::string scriptOf(const std::vector<PrunedPipeline> &pipelines);

} // namespace irscope
