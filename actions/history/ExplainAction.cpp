#include "actions/history/ExplainAction.h"

namespace irscope {

Result<Answer<Explanation>> explainCompile(const LoadedLog &log, std::optional<int> stage,
                                           const std::stop_token &stop) {
  Explanation explanation = TRY(explainFailure(log.trace(), *TRY(log.history(stop)), stage, stop));
  const Status status = explanation.hasFailure() ? Status::CompileFailed : Status::Done;
  return Answer<Explanation>{std::move(explanation), status};
}

} // namespace irscope
