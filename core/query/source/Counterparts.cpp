#include "core/query/source/Counterparts.h"

#include "core/ir/IrLanguage.h"
#include "core/query/diff/FollowLine.h"
#include "core/query/diff/StageDiff.h"
#include "core/query/source/StageLocations.h"
#include "core/support/Text.h"

#include <span>

namespace irscope {
namespace {

using Basis = Counterparts::Basis;

/// Passes on other loops of the function, or with a side that the log lacks, cost a diff each.
constexpr int maxPassesTried = 32;

/// The symbols around a line, the outermost first.
Result<std::vector<SymbolEntry>> symbolsAround(std::string_view text, int line, Language language) {
  std::vector<SymbolEntry> around;
  for (SymbolEntry &entry : TRY(irLanguage(language).listSymbols(text)))
    if (entry.line <= line) {
      around.resize(entry.depth);
      around.push_back(std::move(entry));
    }
  return around;
}

/// Whether the unit of a stage may hold what stands within these symbols, in the unit at `path`.
bool mayHold(const Stage &stage, const Snapshot &unit, const UnitPath &path,
             const std::vector<SymbolEntry> &around) {
  // Between two dumps of the whole module, only the stage's symbol tells where the pass ran.
  if (irLanguage(stage.language).nestsOperations() && !path.empty()) {
    if (covers(unit.path, path))
      return true;
    if (!covers(path, unit.path))
      return false;
  }
  // A pass on a cycle of calls lists its functions.
  return stage.symbol.empty() || std::ranges::any_of(around, [&](const SymbolEntry &entry) {
           return (", " + stage.symbol + ", ").find(", " + entry.symbol + ", ") !=
                  std::string::npos;
         });
}

/// The lines are numbered as in the diff.
Counterparts across(const Diff &diff, int line, Side towards, const IrLanguage &language) {
  const auto from = towards == Side::After ? &DiffRow::before : &DiffRow::after;
  const auto to = towards == Side::After ? &DiffRow::after : &DiffRow::before;
  const auto row =
      std::ranges::find(diff.rows, line, [&](const DiffRow &one) { return (one.*from).number; });
  if (row == diff.rows.end())
    return {};
  const DiffLine &own = (*row).*from;
  const DiffLine &paired = (*row).*to;
  const auto isSame = [](const DiffRow &one) { return one.kind == RowKind::Same; };
  const auto changedLines = [&](std::span<const DiffRow> rows, DiffLine DiffRow::*side,
                                const std::function<bool(const DiffLine &)> &fits) {
    std::vector<NumberedLine> lines;
    for (const DiffRow &one : rows)
      if (const DiffLine &other = one.*side; !isSame(one) && other.number != 0 && fits(other))
        lines.push_back({other.number, std::string(trim(other.text))});
    return lines;
  };
  const Counterparts alone{.basis = paired.number == 0 ? Basis::None
                                    : isSame(*row)     ? Basis::Same
                                                       : Basis::Edited,
                           .lines = {{paired.number, std::string(trim(paired.text))}}};
  if (isSame(*row))
    return alone;

  const auto isAlike = [&, shape = language.shapeOfLine(own.text)](const DiffLine &other) {
    return language.shapeOfLine(other.text) == shape &&
           (other.source == own.source || other.source.empty() || own.source.empty());
  };
  if (std::vector<NumberedLine> twins = changedLines(diff.rows, to, isAlike);
      twins.size() == 1 && twins[0].number != paired.number &&
      changedLines(diff.rows, from, isAlike).size() == 1)
    return {.basis = Basis::Moved, .lines = std::move(twins)};

  // A lowering leaves its result where the operation stood, so the hunk is searched first.
  const auto sharesSource = [&](const DiffLine &other) {
    return !own.source.empty() && other.source == own.source;
  };
  std::vector<NumberedLine> lines =
      changedLines({std::find_if(std::reverse_iterator(row), diff.rows.rend(), isSame).base(),
                    std::find_if(row, diff.rows.end(), isSame)},
                   to, sharesSource);
  if (lines.empty())
    lines = changedLines(diff.rows, to, sharesSource);
  if (lines.empty() || (lines.size() == 1 && lines[0].number == paired.number))
    return alone;
  return {.basis = Basis::Source, .lines = std::move(lines)};
}

/// None where the stage's unit lacks the line.
Result<std::optional<Counterparts>> acrossStage(const Trace &trace, int stage,
                                                std::string_view text, int line, Side towards) {
  const Side facing = towards == Side::After ? Side::Before : Side::After;
  const int own =
      TRY(sameLinesIn(text, {line}, TRY(comparableText(trace, stage, facing, Extent::Unit)),
                      TRY(languageOfSide(trace, stage, facing))))
          .front();
  if (own == 0)
    return std::nullopt;
  const Language language = TRY(languageOfSide(trace, stage, towards));
  Counterparts found =
      across(TRY(diffStage(trace, stage, Extent::Unit, {DiffMode::Structural, locationsIn})), own,
             towards, irLanguage(language));
  found.stage = stage;
  found.side = towards;
  std::vector<int> numbers(found.lines.size());
  std::ranges::transform(found.lines, numbers.begin(), &NumberedLine::number);
  numbers = TRY(sameLinesIn(TRY(comparableText(trace, stage, towards, Extent::Unit)), numbers,
                            TRY(dumpedText(trace, stage, towards)), language));
  for (size_t i = 0; i < numbers.size(); ++i)
    found.lines[i].number = numbers[i];
  std::erase_if(found.lines, [](const NumberedLine &one) { return one.number == 0; });
  return found;
}

} // namespace

std::string_view nameOf(Counterparts::Basis basis) {
  constexpr std::array<std::string_view, 5> names{"same", "edited", "source", "moved", "none"};
  return names[static_cast<size_t>(basis)];
}

Result<std::optional<Counterparts>> findCounterparts(const Trace &trace, int stage, Side side,
                                                     int line, Side towards,
                                                     const std::stop_token &stop) {
  const StageRecord start = TRY(trace.stageRecord(stage));
  const std::optional<Snapshot> &shown = side == Side::Before ? start.before : start.after;
  const std::string text = TRY(dumpedText(trace, stage, side));
  const Language language = TRY(languageOfSide(trace, stage, side));
  std::vector<SymbolEntry> around = TRY(symbolsAround(text, line, language));
  // A dump may show the whole module around its unit, and a loop's shows no function.
  const bool showsMore = around.size() > 1 && around.front().symbol != start.stage.symbol;
  const UnitPath path = shown && !showsMore ? shown->path : UnitPath();
  if (around.empty())
    around.push_back({.symbol = start.stage.symbol});

  const int direction = towards == Side::After ? 1 : -1;
  int tried = 0;
  for (int next = stage + (side == towards ? direction : 0);
       next >= 1 && next <= std::ssize(trace.stages()) && tried < maxPassesTried;
       next += direction) {
    const Stage &candidate = trace.stages()[next - 1];
    if (candidate.verdict == Verdict::NoOp || isInput(candidate) ||
        candidate.compilation != start.stage.compilation)
      continue;
    const StageRecord record = TRY(trace.stageRecord(next));
    const Side facing = towards == Side::After ? Side::Before : Side::After;
    if (!record.before || !record.after || TRY(languageOfSide(trace, next, facing)) != language ||
        !mayHold(candidate, *record.after, path, around))
      continue;
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    ++tried;
    Result<std::optional<Counterparts>> found = acrossStage(trace, next, text, line, towards);
    if (found ? found->has_value() : found.error().kind != ErrorKind::Unsupported)
      return found;
  }
  return std::nullopt;
}

} // namespace irscope
