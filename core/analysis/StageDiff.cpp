#include "core/analysis/StageDiff.h"

namespace irscope {

Result<Diff> diffStage(const Trace &trace, int stage, Extent extent, DiffMode mode) {
  const Stage run = TRY(trace.stage(stage));
  const std::string after = TRY(comparableText(trace, stage, Side::After, extent));
  const std::string before = TRY(comparableText(trace, stage, Side::Before, extent));
  Diff diff = TRY(diffTexts(before, after, mode, run.language));
  // A pass that changed only what a `#3` or `!3` stands for shows in those numbers alone.
  if (run.language == Language::Llvm && run.verdict == Verdict::Changed &&
      diff.linesAdded + diff.linesRemoved == 0)
    return diffTexts(before, after, DiffMode::Text, run.language);
  return diff;
}

Result<Diff> diffStages(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                        DiffMode mode) {
  const std::string before = TRY(comparableText(fromTrace, from, Side::After, Extent::Whole));
  const std::string after = TRY(comparableText(toTrace, to, Side::After, Extent::Whole));
  const Language language = TRY(toTrace.stage(to)).language;
  return diffTexts(before, after,
                   TRY(fromTrace.stage(from)).language == language ? mode : DiffMode::Text,
                   language);
}

} // namespace irscope
