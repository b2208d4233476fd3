#include "core/query/diff/StageDiff.h"

#include "core/ir/IrLanguage.h"

namespace irscope {
namespace {

Result<Diff> diffDumps(std::string &before, std::string &after, DiffMode mode, Language language) {
  if (mode == DiffMode::Structural)
    irLanguage(language).alignLineBreaks(before, after);
  return diffTexts(before, after, mode, language);
}

} // namespace

Result<Diff> diffStage(const Trace &trace, int stage, Extent extent, DiffMode mode) {
  const Stage run = TRY(trace.stage(stage));
  std::string after = TRY(comparableText(trace, stage, Side::After, extent));
  std::string before = TRY(comparableText(trace, stage, Side::Before, extent));
  Result<Diff> diff =
      diffDumps(before, after, TRY(translates(trace, stage)) ? DiffMode::Text : mode, run.language);
  if (!diff)
    return fail(diff.error().kind, "{}: stage {}: {}", trace.sourceName(), stage,
                diff.error().message);
  // Some changes show only in numbers: what a `#3` stands for, or which `distinct[3]` are one.
  if (run.verdict == Verdict::Changed && diff->linesAdded + diff->linesRemoved == 0)
    return diffTexts(before, after, DiffMode::Text, run.language);
  return diff;
}

Result<Diff> diffStages(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                        DiffMode mode) {
  std::string before = TRY(comparableText(fromTrace, from, Side::After, Extent::Whole));
  std::string after = TRY(comparableText(toTrace, to, Side::After, Extent::Whole));
  const Language language = TRY(toTrace.stage(to)).language;
  return diffDumps(before, after,
                   TRY(fromTrace.stage(from)).language == language ? mode : DiffMode::Text,
                   language);
}

Result<Diff> diffUnits(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                       DiffMode mode, const std::optional<std::string> &fromSymbol) {
  const StageRecord record = TRY(toTrace.stageRecord(to));
  if (!record.after || record.after->path.empty() || record.stage.symbol.empty())
    return diffStages(fromTrace, from, toTrace, to, mode);
  Stage named = record.stage;
  named.symbol = fromSymbol.value_or(named.symbol);
  std::string before = TRY(symbolText(fromTrace, from, named));
  std::string after = TRY(symbolText(toTrace, to, record.stage));
  return diffDumps(before, after, mode, record.stage.language);
}

} // namespace irscope
