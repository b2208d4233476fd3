#include "actions/stages/ShowAction.h"

namespace irscope {

Result<Answer<ShownStage>> showStage(const Trace &trace, const ShowRequest &request) {
  ShownStage shown{TRY(trace.stage(request.stage))};
  shown.text = TRY(request.messages ? trace.outputOf(request.stage)
                   : request.extent == Extent::Whole
                       ? stageText(trace, request.stage, request.side, Extent::Whole)
                       : dumpedText(trace, request.stage, request.side));
  return answerOf(std::move(shown));
}

Result<Answer<std::vector<SymbolEntry>>> outlineStage(const Trace &trace, int stage) {
  const ShownStage shown = TRY(showStage(trace, {.stage = stage, .extent = Extent::Whole})).value;
  return answerOf(TRY(irLanguage(shown.stage.language).listSymbols(shown.text)));
}

} // namespace irscope
