#include "ui/stages/StageContent.h"

#include "actions/stages/DiffAction.h"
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
            mode == DiffMode::Structural ? "Plain Text (T) compares names and locations too."
                                         : "Try the other of Whole Module (M) and the unit."};
  }
  if (stage.wrapper) {
    return {Tone::Neutral, "No change since the previous dump",
            joined("This pass runs other passes; its own edits may show under theirs.", reason)};
  }
  return {Tone::Neutral, "No change", reason};
}

Result<StageContent> loadText(const Trace &trace, const Stage &stage, Extent extent,
                              Notice notice) {
  auto text = comparableText(trace, stage.index, Side::After, extent);
  if (!text && text.error().kind == ErrorKind::Unsupported) {
    text = comparableText(trace, stage.index, Side::Before, extent);
    if (text) {
      notice.detail = joined(notice.detail, "Below is the IR before the pass.");
      return StageContent{textDocument(*text, stage.language), notice, Side::Before};
    }
  }
  if (!text && text.error().kind == ErrorKind::Unsupported)
    return StageContent{nullptr, notice};
  return StageContent{textDocument(TRY(std::move(text)), stage.language), notice};
}

Result<StageContent> loadDiffOrText(const Trace &trace, const Stage &stage, Extent extent,
                                    DiffMode mode) {
  if (isInput(stage))
    return loadText(trace, stage, extent, {});
  // The verdict has already made this comparison.
  if (stage.verdict == Verdict::NoOp && mode == DiffMode::Structural)
    return loadText(trace, stage, extent, noDifference(stage, mode));
  Result<Answer<DiffReport>> answer = diffOneStage(trace, {stage.index, extent, mode});
  if (!answer)
    return loadText(trace, stage, extent, failureNotice("No diff for this stage", answer.error()));
  std::optional<Diff> &diff = answer->value.diff;
  const Tone tone = toneOf(answer->status);
  if (!diff && (stage.verdict != Verdict::Unknown || stage.reason.empty()))
    return loadText(trace, stage, extent,
                    {tone, "No diff for this stage", sentence(answer->value.whyNoDiff)});
  if (!answer->value.differs())
    return loadText(trace, stage, extent, noDifference(stage, mode));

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
    return loadText(*request.trace, stage, request.extent,
                    failureNotice("No diff against " + name, answer.error()));
  if (!answer->value.differs())
    return loadText(*request.trace, stage, request.extent, {Tone::Neutral, "The same as " + name});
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

} // namespace

Result<StageContent> loadStage(const StageRequest &request) {
  const Stage stage = TRY(request.trace->stage(request.stage));
  StageContent content =
      TRY(request.baseline ? loadAgainst(request, stage)
                           : loadDiffOrText(*request.trace, stage, request.extent, request.mode));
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
  if (!request.soughtLine.empty())
    if (const auto row = content.document->rowWith(request.soughtLine))
      content.anchor = {content.document, *row, contextRows + 1, Anchor::Hold::Picked};
  if (request.offence)
    if (const auto row = rowOf(*request.offence, request, content))
      content.note = {*row, request.offence->message};
  if (request.anchor && !content.anchor && !content.note)
    content.anchor =
        follow(*request.anchor, content.document, request.anchorStage <= request.stage);
  return content;
}

} // namespace irscope::ui
