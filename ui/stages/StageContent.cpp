#include "ui/stages/StageContent.h"

#include "core/analysis/StageDiff.h"
#include "ui/common/PlainText.h"

namespace irscope::ui {
namespace {

/// A verdict's reason is a clause.
QString sentence(std::string_view message) {
  QString text = displayText(message);
  if (text.isEmpty())
    return text;
  text[0] = text[0].toUpper();
  return text.endsWith('.') || text.endsWith(u'…') ? text : text + '.';
}

QString joined(const QString &first, const QString &second) {
  return (first + ' ' + second).trimmed();
}

/// For a stage whose diff is empty.
Notice noDifference(const Stage &stage, DiffMode mode) {
  const QString reason = sentence(stage.reason);
  if (stage.verdict == Verdict::Unknown)
    return {Tone::Warning, "The log cannot tell what this pass did", reason};
  if (stage.verdict == Verdict::Changed) {
    return {Tone::Info, "This view shows no difference",
            mode == DiffMode::Structural ? "Plain Text (T) compares names and locations too."
                                         : "Try the other of Whole Module (M) and the unit."};
  }
  if (stage.wrapper) {
    return {Tone::Neutral, "No change since the previous dump",
            joined("This pass runs other passes; its own edits may show under theirs.", reason)};
  }
  return {Tone::Neutral, "No change: this is the IR both before and after the pass", reason};
}

Result<StageContent> loadText(const Trace &trace, const Stage &stage, Extent extent,
                              Notice notice) {
  auto text = stageText(trace, stage.index, Side::After, extent);
  if (!text && text.error().kind == ErrorKind::Unsupported) {
    text = stageText(trace, stage.index, Side::Before, extent);
    if (text)
      notice.detail = joined(notice.detail, "Below is the IR before the pass.");
  }
  if (!text && text.error().kind == ErrorKind::Unsupported)
    return StageContent{nullptr, notice};
  return StageContent{textDocument(TRY(std::move(text)), stage.language), notice};
}

Result<StageContent> loadDiffOrText(const Trace &trace, const Stage &stage, Extent extent,
                                    DiffMode mode) {
  // The verdict has already made this comparison.
  if (stage.verdict == Verdict::NoOp && mode == DiffMode::Structural)
    return loadText(trace, stage, extent, noDifference(stage, mode));
  auto diff = diffStage(trace, stage.index, extent, mode);
  if (!diff) {
    const bool unknown = stage.verdict == Verdict::Unknown && !stage.reason.empty();
    return loadText(trace, stage, extent,
                    unknown ? noDifference(stage, mode)
                            : Notice{Tone::Warning, "No diff for this stage",
                                     displayText(diff.error().message) + "."});
  }
  if (diff->linesAdded + diff->linesRemoved == 0)
    return loadText(trace, stage, extent, noDifference(stage, mode));

  Notice notice;
  if (stage.verdict == Verdict::Unknown)
    notice = {Tone::Warning, "The log cannot tell whether this pass did this",
              sentence(stage.reason)};
  else if (stage.verdict == Verdict::NoOp)
    notice = {Tone::Neutral, "No change: only the printing differs", sentence(stage.reason)};
  else if (diff->coarse)
    notice = {Tone::Warning, "This diff is coarse", "It is right, but may be longer than needed."};
  else if (!stage.reason.empty())
    notice = {Tone::Neutral, "About this diff", sentence(stage.reason)};
  return StageContent{diffDocument(std::move(*diff), stage.language), notice};
}

} // namespace

Result<StageContent> loadStage(const Trace &trace, const Stage &stage, Extent extent,
                               DiffMode mode) {
  StageContent content = TRY(loadDiffOrText(trace, stage, extent, mode));
  if (stage.failed) {
    const Notice &rest = content.notice;
    content.notice = {Tone::Error, "This pass failed",
                      rest.title.isEmpty() ? QString() : joined(rest.title + '.', rest.detail)};
  }
  return content;
}

} // namespace irscope::ui
