#include "actions/history/BlameAction.h"

namespace irscope {

Result<Answer<BlameReport>> blameLines(const LoadedLog &log, const BlameRequest &request,
                                       const std::stop_token &stop) {
  Blame blame =
      TRY(blameStage(log.trace(), *TRY(log.history(stop)), request.stage, request.extent, stop));
  return answerOf(BlameReport{TRY(log.trace().stage(request.stage)), std::move(blame)});
}

} // namespace irscope
