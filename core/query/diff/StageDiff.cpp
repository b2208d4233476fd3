#include "core/query/diff/StageDiff.h"

#include "core/ir/IrLanguage.h"
#include "core/query/diff/FoldedLocations.h"

#include <future>

namespace irscope {
namespace {

/// One side of a comparison.
struct Operand {
  std::string text;
  Language language = Language::Plain;
  TextLocations locations;

  bool hasLocations() const {
    return !locations.spellings.empty() || !locations.tableLines.empty();
  }
};

Result<Operand> operandOf(const Trace &trace, int stage, Side side, std::string text,
                          const DiffMethod &how) {
  Operand operand{std::move(text), TRY(languageOfSide(trace, stage, side))};
  if (how.mode == DiffMode::Text)
    return operand;
  operand.locations = TRY(how.locator ? how.locator(trace, stage, side, operand.text)
                                      : irLanguage(operand.language).findLocations(operand.text));
  if (!operand.locations.spellings.empty())
    operand.text = withoutSpellings(operand.text, operand.locations);
  return operand;
}

Result<Diff> compare(Operand &before, Operand &after, const DiffMethod &how, bool byLines = false) {
  const IrLanguage &language = irLanguage(after.language);
  byLines = byLines || how.mode == DiffMode::Text ||
            irLanguage(before.language).moduleLanguage != language.moduleLanguage;
  if (!byLines)
    language.alignLineBreaks(before.text, after.text);
  Diff diff = TRY(diffTexts(before.text, after.text,
                            byLines ? DiffMode::Text : DiffMode::Structural, after.language));
  diff.commentStart = language.commentStart;
  if (before.hasLocations() || after.hasLocations())
    foldLocations(diff, before.locations, after.locations, how.mode == DiffMode::Locations);
  return diff;
}

Result<Diff> compareResults(const Trace &fromTrace, int from, std::string fromText,
                            const Trace &toTrace, int to, std::string toText,
                            const DiffMethod &how) {
  Operand before = TRY(operandOf(fromTrace, from, Side::After, std::move(fromText), how));
  Operand after = TRY(operandOf(toTrace, to, Side::After, std::move(toText), how));
  return compare(before, after, how, before.language != after.language);
}

Result<Diff> compareSides(const Trace &trace, const Stage &stage, std::string input,
                          std::string result, const DiffMethod &how) {
  Operand before = TRY(operandOf(trace, stage.index, Side::Before, std::move(input), how));
  Operand after = TRY(operandOf(trace, stage.index, Side::After, std::move(result), how));
  Diff diff = TRY(compare(before, after, how));
  if (stage.verdict != Verdict::Changed || diff.linesAdded + diff.linesRemoved > 0)
    return diff;
  // Some changes show only in numbers: what a `#3` stands for, or which `distinct[3]` are one. But
  // a change of locations alone shifts such numbers too.
  const bool hasLocations = before.hasLocations() || after.hasLocations();
  if (!(hasLocations && stage.cosmetic))
    diff = TRY(compare(before, after, how, /*byLines=*/true));
  diff.foldsEveryChange = hasLocations && diff.linesAdded + diff.linesRemoved == 0;
  return diff;
}

} // namespace

Result<Diff> diffStage(const Trace &trace, int stage, Extent extent, const DiffMethod &how) {
  const Stage run = TRY(trace.stage(stage));
  // A whole module is put together from many blocks.
  auto input = std::async(run.symbol.empty() || extent == Extent::Whole ? std::launch::async
                                                                        : std::launch::deferred,
                          [&] { return comparableText(trace, stage, Side::Before, extent); });
  std::string after = TRY(comparableText(trace, stage, Side::After, extent));
  std::string before = TRY(input.get());
  Result<Diff> diff = compareSides(trace, run, std::move(before), std::move(after), how);
  if (!diff)
    return fail(diff.error().kind, "{}: stage {}: {}", trace.sourceName(), stage,
                diff.error().message);
  return diff;
}

Result<Diff> diffStages(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                        const DiffMethod &how) {
  std::string before = TRY(comparableText(fromTrace, from, Side::After, Extent::Whole));
  std::string after = TRY(comparableText(toTrace, to, Side::After, Extent::Whole));
  return compareResults(fromTrace, from, std::move(before), toTrace, to, std::move(after), how);
}

Result<Diff> diffUnits(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                       const DiffMethod &how, const std::optional<std::string> &fromSymbol) {
  const StageRecord record = TRY(toTrace.stageRecord(to));
  if (!record.after || record.after->path.empty() || record.stage.symbol.empty())
    return diffStages(fromTrace, from, toTrace, to, how);
  Stage named = record.stage;
  named.symbol = fromSymbol.value_or(named.symbol);
  std::string before = TRY(symbolText(fromTrace, from, named));
  std::string after = TRY(symbolText(toTrace, to, record.stage));
  return compareResults(fromTrace, from, std::move(before), toTrace, to, std::move(after), how);
}

} // namespace irscope
