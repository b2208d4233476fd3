#include "actions/history/FindAction.h"

namespace irscope {

Result<Answer<std::vector<FoundStage>>> findLines(const LoadedLog &log, const Pattern &pattern,
                                                  const std::stop_token &stop) {
  std::vector<FoundStage> found;
  for (Sighting &sighting : TRY(findText(log.trace(), *TRY(log.history(stop)), pattern, stop)))
    found.push_back({TRY(log.trace().stage(sighting.stage)), std::move(sighting)});
  return answerOf(std::move(found));
}

} // namespace irscope
