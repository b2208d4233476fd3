#include "actions/stages/ShowAction.h"

#include "core/query/diff/FoldedLocations.h"
#include "core/query/source/StageLocations.h"

namespace irscope {
namespace {

Result<std::string> withResolvedLocations(const Trace &trace, const ShowRequest &request,
                                          std::string text) {
  const Result<TextLocations> locations = locationsIn(trace, request.stage, request.side, text);
  if (!locations || locations->spellings.empty())
    return text;
  Diff lines =
      foldedText(text, TRY(languageOfSide(trace, request.stage, request.side)), *locations, false);
  appendSourceComments(lines);
  while (!lines.rows.empty() && lines.rows.back().isLocationTable())
    lines.rows.pop_back();
  text.clear();
  for (const DiffRow &row : lines.rows)
    text.append(row.after.text) += '\n';
  return text;
}

} // namespace

Result<Answer<ShownStage>> showStage(const Trace &trace, const ShowRequest &request) {
  ShownStage shown{TRY(trace.stage(request.stage))};
  shown.text = TRY(request.messages ? trace.outputOf(request.stage)
                   : request.extent == Extent::Whole
                       ? stageText(trace, request.stage, request.side, Extent::Whole)
                       : dumpedText(trace, request.stage, request.side));
  if (request.resolvesLocations && !request.messages)
    shown.text = TRY(withResolvedLocations(trace, request, std::move(shown.text)));
  return answerOf(std::move(shown));
}

Result<Answer<std::vector<SymbolEntry>>> outlineStage(const Trace &trace, int stage) {
  const ShownStage shown = TRY(showStage(trace, {.stage = stage, .extent = Extent::Whole})).value;
  return answerOf(TRY(irLanguage(shown.stage.language).listSymbols(shown.text)));
}

} // namespace irscope
