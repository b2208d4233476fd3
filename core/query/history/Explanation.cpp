#include "core/query/history/Explanation.h"

#include "core/ir/Crashes.h"
#include "core/ir/IrLanguage.h"
#include "core/query/history/TrackedText.h"
#include "core/query/history/mlir/DiagnosticTarget.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

bool isFatal(const Diagnostic &diagnostic) {
  return diagnostic.severity == "error" || diagnostic.severity == "crash";
}

/// The failed stages that did not fail just because one within them did.
std::vector<int> innermostFailures(const Trace &trace) {
  std::set<int> followers;
  std::vector<int> innermost;
  for (const Stage &stage : trace.stages())
    if (stage.failed) {
      if (!followers.contains(stage.index))
        innermost.push_back(stage.index);
      followers.insert(stage.parent);
    }
  return innermost;
}

/// Those of the failed stages, and the errors just after them that belong to no stage. Where no
/// stage failed, all errors.
Result<std::vector<Diagnostic>> diagnosticsOf(const Trace &trace, const Explanation &explanation) {
  const std::vector<Stage> &stages = trace.stages();
  const int outermost =
      explanation.wrappers.empty() ? explanation.failed.value_or(0) : explanation.wrappers.back();
  const int64_t from = explanation.failed ? stages[*explanation.failed - 1].line : 0;
  const int64_t to =
      explanation.failed && outermost < std::ssize(stages) ? stages[outermost].line : INT64_MAX;
  std::vector<Diagnostic> kept;
  bool keptLast = false;
  for (Diagnostic &diagnostic : TRY(trace.diagnostics())) {
    if (explanation.failed && diagnostic.stage)
      keptLast = diagnostic.stage == explanation.failed ||
                 (std::ranges::count(explanation.wrappers, *diagnostic.stage) > 0 &&
                  diagnostic.line > from);
    else if (diagnostic.severity != "note")
      keptLast = isFatal(diagnostic) && diagnostic.line > from && diagnostic.line < to;
    if (keptLast)
      kept.push_back(std::move(diagnostic));
  }
  return kept;
}

/// The stages up to `last` that changed any of the symbols that `within` accepts.
Result<std::vector<int>> stagesThatChanged(const Trace &trace, const History &history, int last,
                                           const std::function<bool(SymbolId)> &within) {
  TrackedText text(trace.pieces());
  std::set<int> stages;
  for (SymbolId id = 0; id < history.symbols().size(); ++id) {
    const TrackedSymbol &tracked = history.symbols()[id];
    const size_t count = within(id) ? history.versionCount(id, last) : 0;
    for (size_t i = 0; i < count; ++i) {
      const Version &version = tracked.versions[i];
      if (version.cause != Cause::Pass || version.stage > last || stages.contains(version.stage))
        continue;
      // A pass that changes one function may renumber the aliases in all.
      if (i == 0 || version.isFragment() || tracked.versions[i - 1].isFragment() ||
          std::ranges::count(history.subjectsOf(version.stage), id) > 0 ||
          TRY(irLanguage(tracked.language)
                  .isSameCode(TRY(text.withAliases(tracked.versions[i - 1])).text,
                              TRY(text.withAliases(version)).text)) != true)
        stages.insert(version.stage);
    }
  }
  return std::vector<int>(stages.begin(), stages.end());
}

bool hasOrigin(const LineHistory &line, int stage) {
  return std::ranges::any_of(line, [&](const LineOrigin &origin) {
    return origin.stage == stage && origin.cause == Cause::Pass;
  });
}

/// For a stage that left the target as it was.
void notePassingOver(int stage, const Blame &blame, LocatedTarget &located) {
  bool changedAnother = false;
  for (const SameNamedOp &other : located.sameNamed) {
    if (!hasOrigin(blame.lines[other.firstLine - 1], stage))
      continue;
    changedAnother = true;
    for (const auto &[line, name] : other.apartIn)
      if (const LineHistory &around = blame.lines[line - 1];
          hasOrigin(around, stage) && around.front().stage == stage)
        located.target.leftOutside.emplace(stage, name);
  }
  if (changedAnother)
    located.target.passedOverBy.push_back(stage);
}

Result<std::optional<DiagnosticTarget>> findTarget(const Trace &trace, const History &history,
                                                   const Explanation &explanation,
                                                   const std::stop_token &stop) {
  const StageRecord record = TRY(trace.stageRecord(*explanation.failed));
  const int failed = record.stage.index;
  for (const Side side : {Side::After, Side::Before}) {
    if (!irLanguage(record.stage.language).nestsOperations() ||
        !(side == Side::After ? record.after : record.before))
      continue;
    std::optional<LocatedTarget> located = TRY(locateTarget(
        TRY(comparableText(trace, failed, side, Extent::Unit)), explanation.diagnostics));
    if (!located)
      continue;
    DiagnosticTarget &target = located->target;
    target.side = side;
    if (side == Side::Before)
      return target;
    const Blame blame = TRY(blameStage(trace, history, failed, Extent::Unit, stop));
    target.origins = blame.lines[target.firstLine - 1];
    for (const int stage : explanation.history)
      if (!target.origins.empty() && target.origins.front().stage < stage &&
          !hasOrigin(target.origins, stage))
        notePassingOver(stage, blame, *located);
    return target;
  }
  return std::nullopt;
}

/// Where the log ends with a crash in a pass that printed no header.
Result<void> explainUnnamedFailure(const Trace &trace, const History &history,
                                   std::string_view report, Explanation &explanation) {
  const std::vector<Stage> &stages = trace.stages();
  const auto next =
      std::ranges::upper_bound(stages, explanation.diagnostics.front().line, {}, &Stage::line);
  explanation.beforeFirstDump = next == stages.begin();
  explanation.pass = crashedPass(report);
  for (const Diagnostic &note : explanation.diagnostics)
    if (explanation.pass.empty())
      explanation.pass = reproducedPass(note.message);
  if (explanation.beforeFirstDump) {
    if (explanation.pass.empty())
      explanation.pass = firstPassOfCommand(report);
    if (trace.stage(0))
      explanation.lastGood = {0, Side::After};
    return {};
  }
  const Stage &last = next[-1];
  if (TRY(trace.stageRecord(last.index)).after)
    explanation.lastGood = {last.index, Side::After};
  const std::string_view function = crashedFunction(report);
  explanation.history = TRY(stagesThatChanged(trace, history, last.index, [&](SymbolId id) {
    const TrackedSymbol &tracked = history.symbols()[id];
    return !function.empty() && tracked.symbol == function &&
           tracked.compilation == last.compilation;
  }));
  return {};
}

/// The pass that broke the IR takes the place of whatever was running when that was noticed.
Result<void> explainBreakage(const Trace &trace, const History &history, Explanation &explanation) {
  const Breakage &breakage = *explanation.breakage;
  explanation.failed = breakage.culprit;
  explanation.pass =
      breakage.culprit ? TRY(trace.stage(*breakage.culprit)).pass : breakage.report.pass;
  explanation.wrappers.clear();
  explanation.lastGood = breakage.lastSound;
  if (!breakage.culprit)
    return {};
  const int compilation = TRY(trace.stage(*breakage.culprit)).compilation;
  explanation.history = TRY(stagesThatChanged(trace, history, *breakage.culprit, [&](SymbolId id) {
    const TrackedSymbol &tracked = history.symbols()[id];
    return breakage.function.empty()
               ? history.reaches(*breakage.culprit, id)
               : tracked.symbol == breakage.function && tracked.compilation == compilation;
  }));
  return {};
}

/// `stage` is a failed one.
Result<Explanation> explain(const Trace &trace, const History &history, std::optional<int> stage,
                            const std::stop_token &stop) {
  Explanation explanation{.otherFailures = innermostFailures(trace)};
  if (!explanation.otherFailures.empty()) {
    const int failed = stage.value_or(explanation.otherFailures.front());
    explanation.failed = failed;
    std::erase(explanation.otherFailures, failed);
    for (const Stage *inner = &trace.stages()[failed - 1]; inner->parent > inner->index;) {
      inner = &trace.stages().at(inner->parent - 1);
      if (inner->failed)
        explanation.wrappers.push_back(inner->index);
    }
  }
  explanation.diagnostics = TRY(diagnosticsOf(trace, explanation));

  std::string report;
  for (const Diagnostic &diagnostic : explanation.diagnostics)
    report += diagnostic.severity == "crash" ? diagnostic.text : "";
  if (!report.empty())
    explanation.crash = {describeCrash(report), topFrames(report),
                         std::string(crashedCommand(report))};
  if (const auto crash = std::ranges::find(explanation.diagnostics, "crash", &Diagnostic::severity);
      crash != explanation.diagnostics.end())
    explanation.breakage = TRY(findBreakage(trace, history, *crash, stop));
  if (explanation.breakage) {
    TRY(explainBreakage(trace, history, explanation));
    return explanation;
  }
  if (!explanation.failed) {
    if (explanation.hasFailure())
      TRY(explainUnnamedFailure(trace, history, report, explanation));
    return explanation;
  }

  const int failed = *explanation.failed;
  explanation.pass = TRY(trace.stage(failed)).pass;
  if (TRY(trace.stageRecord(failed)).before)
    explanation.lastGood = {failed, Side::Before};
  explanation.history = TRY(stagesThatChanged(
      trace, history, failed, [&](SymbolId id) { return history.reaches(failed, id); }));
  explanation.target = TRY(findTarget(trace, history, explanation, stop));
  return explanation;
}

} // namespace

Result<Explanation> explainFailure(const Trace &trace, const History &history,
                                   std::optional<int> stage, const std::stop_token &stop) {
  if (!stage || TRY(trace.stage(*stage)).failed)
    return explain(trace, history, stage, stop);
  Explanation first = TRY(explain(trace, history, std::nullopt, stop));
  if (first.failed != stage)
    return fail(ErrorKind::BadInput, "{}: stage {} did not fail", trace.sourceName(), *stage);
  return first;
}

} // namespace irscope
