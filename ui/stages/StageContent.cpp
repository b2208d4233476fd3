#include "ui/stages/StageContent.h"

#include "actions/stages/DiffAction.h"
#include "core/query/diff/FoldedLocations.h"
#include "core/query/diff/FollowLine.h"
#include "core/query/source/StageLocations.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"

namespace irscope::ui {
namespace {

QString joined(const QString &first, const QString &second) {
  return (first + ' ' + second).trimmed();
}

/// For a stage whose diff is empty.
Notice noDifference(const Stage &stage, DiffMode mode) {
  const QString reason = sentence(stage.reason);
  if (stage.verdict == Verdict::Unknown)
    return {toneOf(Status::Qualified), "The log cannot tell what this pass did", reason};
  if (stage.verdict == Verdict::Changed) {
    return {Tone::Info, "This view shows no difference",
            mode != DiffMode::Text
                ? "Locations (L) compares source locations, and Plain Text (T) names too."
                : "Try the other of Whole Module (M) and the unit."};
  }
  if (stage.wrapper) {
    return {Tone::Neutral, "No change since the previous dump",
            joined("This pass runs other passes; its own edits may show under theirs.", reason)};
  }
  return {Tone::Neutral, "No change", reason};
}

Result<StageContent> loadText(const StageRequest &request, Notice notice) {
  const Trace &trace = *request.trace;
  Side side = Side::After;
  auto text = comparableText(trace, request.stage, side, request.extent);
  if (!text && text.error().kind == ErrorKind::Unsupported) {
    text = comparableText(trace, request.stage, side = Side::Before, request.extent);
    if (text)
      notice.detail = joined(notice.detail, "Below is the IR before the pass.");
  }
  if (!text && text.error().kind == ErrorKind::Unsupported)
    return StageContent{nullptr, notice};
  const std::string shown = TRY(std::move(text));
  const Language language = TRY(languageOfSide(trace, request.stage, side));
  // Text that is too deep to outline can still be read.
  const TextLocations locations =
      request.mode == DiffMode::Text
          ? TextLocations()
          : locationsIn(trace, request.stage, side, shown).value_or(TextLocations());
  return StageContent{
      textDocument(foldedText(shown, language, locations, request.mode == DiffMode::Locations),
                   language),
      notice, side};
}

Result<StageContent> loadDiffOrText(const StageRequest &request, const Stage &stage) {
  const DiffMode mode = request.mode;
  if (isInput(stage))
    return loadText(request, {});
  // The verdict has already made this comparison.
  if (stage.verdict == Verdict::NoOp && mode == DiffMode::Structural)
    return loadText(request, noDifference(stage, mode));
  Result<Answer<DiffReport>> answer =
      diffOneStage(*request.trace, {stage.index, request.extent, mode});
  if (!answer)
    return loadText(request, failureNotice("No diff for this stage", answer.error()));
  std::optional<Diff> &diff = answer->value.diff;
  const Tone tone = toneOf(answer->status);
  if (!diff && (stage.verdict != Verdict::Unknown || stage.reason.empty()))
    return loadText(request, {tone, "No diff for this stage", sentence(answer->value.whyNoDiff)});
  if (!answer->value.differs())
    return loadText(request, noDifference(stage, mode));

  Notice notice;
  if (stage.verdict == Verdict::Unknown)
    notice = {tone, "The log cannot tell whether this pass did this", sentence(stage.reason)};
  else if (stage.verdict == Verdict::NoOp)
    notice = {Tone::Neutral, "No change: only the printing differs", sentence(stage.reason)};
  else if (diff->coarse)
    notice = {tone, "This diff is coarse", sentence(coarseDiffWarning)};
  else if (!stage.reason.empty())
    notice = {Tone::Neutral, "About this diff", sentence(stage.reason)};
  return StageContent{diffDocument(std::move(*diff), stage.language), notice};
}

Result<StageContent> loadAgainst(const StageRequest &request, const Stage &stage) {
  const Baseline &baseline = *request.baseline;
  const QString name = QString("stage %1").arg(baseline.stage) +
                       (baseline.name.isEmpty() ? "" : " of " + baseline.name);
  Result<Answer<DiffReport>> answer =
      diffStagePair(*baseline.trace, *request.trace,
                    {baseline.stage, stage.index, request.extent, request.mode, baseline.symbol});
  if (!answer)
    return loadText(request, failureNotice("No diff against " + name, answer.error()));
  if (!answer->value.differs())
    return loadText(request, {Tone::Neutral, "The same as " + name});
  Notice notice;
  if (answer->value.diff->coarse)
    notice = {toneOf(answer->status), "This diff is coarse", sentence(coarseDiffWarning)};
  return StageContent{diffDocument(std::move(*answer->value.diff), stage.language), notice};
}

std::optional<size_t> rowOf(const Offence &offence, const StageRequest &request,
                            const StageContent &content) {
  const Document &document = *content.document;
  if (request.extent == Extent::Whole || request.baseline)
    return document.rowWith(offence.text);
  if (document.twoSided)
    return document.rowOf(offence.line, offence.side);
  return content.side == offence.side ? document.rowOf(offence.line, Side::After)
                                      : document.rowWith(offence.text);
}

void markLink(StageContent &content, const Trace &trace, const LineLink &link) {
  const auto [stage, line, ofStage] = link.target;
  const Result<std::vector<int>> lines = documentLinesOf(trace, content, ofStage, {line});
  if (!lines || lines->front() == 0)
    return;
  const Side side = *content.showing(ofStage);
  const size_t row = *content.document->rowOf(lines->front(), side);
  if (link.tone == Tone::Neutral && link.note.empty())
    content.anchor = {content.document, row, 2 * contextRows, Anchor::Hold::Picked, side};
  else
    content.note = {row, displayText(link.note, 2000).replace('\n', ' ').toStdString(), link.tone,
                    side};
}

} // namespace

std::optional<Side> StageContent::showing(Side ofStage) const {
  if (!document || (ofStage == Side::Before && hasBaseline))
    return std::nullopt;
  if (document->twoSided)
    return ofStage;
  return ofStage == side ? std::optional(Side::After) : std::nullopt;
}

Result<StageContent> loadStage(const StageRequest &request) {
  const Stage stage = TRY(request.trace->stage(request.stage));
  StageContent content =
      TRY(request.baseline ? loadAgainst(request, stage) : loadDiffOrText(request, stage));
  content.stage = stage.index;
  content.extent = request.extent;
  content.hasBaseline = request.baseline.has_value();
  if (stage.failed) {
    const Notice &rest = content.notice;
    content.notice = {toneOf(Status::CompileFailed), "This pass failed",
                      rest.title.isEmpty() ? QString() : joined(rest.title + '.', rest.detail)};
  }
  return content;
}

StageContent withPlaces(StageContent content, const StageRequest &request) {
  if (!content.document)
    return content;
  if (request.link)
    markLink(content, *request.trace, *request.link);
  if (!request.soughtLine.empty())
    if (const auto row = content.document->rowWith(request.soughtLine))
      content.anchor = {content.document, *row, contextRows + 1, Anchor::Hold::Picked};
  if (request.offence && !content.note)
    if (const auto row = rowOf(*request.offence, request, content))
      content.note = {*row, request.offence->message};
  if (request.anchor && !content.anchor && !content.note)
    content.anchor =
        follow(*request.anchor, content.document, request.anchorStage <= request.stage);
  return content;
}

Result<std::optional<ShownLine>> shownLineAt(const Trace &trace, const StageContent &content,
                                             const Place &place) {
  for (const Side side : {Side::Before, Side::After})
    if (content.showing(side) == place.side) {
      const Document &document = *content.document;
      const int line =
          TRY(sameLinesIn(document.text(place.side), {document.line(place.row, place.side).number},
                          TRY(dumpedText(trace, content.stage, side)),
                          TRY(languageOfSide(trace, content.stage, side))))
              .front();
      if (line != 0)
        return ShownLine{content.stage, line, side};
    }
  return std::nullopt;
}

Result<std::vector<int>> documentLinesOf(const Trace &trace, const StageContent &content, Side side,
                                         const std::vector<int> &lines) {
  const std::optional<Side> shown = content.showing(side);
  if (!shown || lines.empty())
    return std::vector<int>(lines.size());
  return sameLinesIn(TRY(dumpedText(trace, content.stage, side)), lines,
                     content.document->text(*shown),
                     TRY(languageOfSide(trace, content.stage, side)));
}

} // namespace irscope::ui
