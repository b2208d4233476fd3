#include "actions/replay/BisectText.h"

#include "actions/replay/LaunchesAction.h"
#include "actions/replay/OperationWords.h"
#include "actions/replay/ReplayWords.h"
#include "actions/stages/LogOutline.h"
#include "actions/text/Table.h"
#include "actions/text/Words.h"
#include "core/ir/IrLanguage.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"
#include "replay/bundle/ExportedGlobals.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <sstream>

namespace irscope {
namespace {

using Row = std::vector<std::string>;

constexpr size_t shownDiffLines = 60;
constexpr size_t rowsBeforeOperation = 10;
constexpr size_t longestOperation = 200;
constexpr size_t shownSuspects = 12;
constexpr size_t shownEntries = 20;
constexpr size_t shownReasons = 8;

/// Gathers the sections.
class Report {
public:
  void begin(std::string heading = {}) { sections.push_back({std::move(heading)}); }
  void add(std::string_view text) { sections.back().text += text; }

  /// Breaks lines between words, under a hanging indent.
  void addParagraph(std::string_view lead, const std::string &text) {
    constexpr size_t columns = 100;
    std::string line(lead);
    std::istringstream words(text);
    for (std::string word; words >> word;) {
      if (line.size() > lead.size() && line.size() + word.size() >= columns)
        add(std::exchange(line, std::string(lead.size(), ' ')) + '\n');
      line += line.size() > lead.size() ? ' ' + word : word;
    }
    add(line + '\n');
  }

  std::vector<ReportSection> sections;
};

std::string passOf(const Trace &trace, int index) {
  return index == 0 ? "(the input)" : shortPassName(trace.stages()[index - 1]);
}

/// `name` is the argument's in a recorded launch, or empty.
void addDifferences(Report &out, const OutputComparison &output, const std::string &name) {
  const ArrayComparison &arrays = output.arrays;
  const auto row = [&](std::string_view label, const std::string &text) {
    out.add(fmt::format("  {:<8} {}{}\n", label, label.empty() || name.empty() ? "" : name + ": ",
                        text));
  };
  if (arrays.differingCount == 0)
    return row(output.name, arrays.agreement == Agreement::Different
                                ? std::string(trim(arrays.description))
                                : "agrees");
  std::string count =
      fmt::format("{} of {} {}", arrays.differingCount, countOf(arrays.elementCount, "element"),
                  arrays.differingCount == 1 ? "differs" : "differ");
  for (const auto &[number, kind] : {std::pair{arrays.nanCount, "NaN"},
                                     {arrays.infiniteCount, "infinite"},
                                     {arrays.unwrittenCount, "never written"}})
    if (number > 0)
      count += fmt::format(", {} {}", number, kind);
  row(output.name, count);
  row("", fmt::format("first: {}{}", output.name, arrays.description));
  if (!arrays.largestRelativeError && !arrays.largestUlps && arrays.largestError == 0)
    return;
  std::string errors = fmt::format("largest error: {:.3g} absolute", arrays.largestError);
  if (arrays.largestRelativeError)
    errors += fmt::format(", {:.3g} relative", *arrays.largestRelativeError);
  if (arrays.largestUlps)
    errors += fmt::format(", {} ULP", *arrays.largestUlps);
  row("", errors);
}

void addSymptom(Report &out, const Trace &trace, const EntryBisection &entry, bool hasExpected) {
  const Culprit &culprit = *entry.culprit;
  if (culprit.status != StageStatus::Differs && !culprit.differences.agreement) {
    out.begin(fmt::format("At stage {}", culprit.firstBad));
    return out.addParagraph("  ", culprit.reason);
  }
  out.begin(fmt::format("Stage {} against {}", culprit.firstBad,
                        culprit.status == StageStatus::Varies ? "another run of itself"
                        : hasExpected                         ? "the expected values"
                        : entry.reference == 0 ? "the input"
                                               : fmt::format("stage {}", *entry.reference)));
  for (const OutputComparison &output : culprit.differences.outputs)
    if ((!isGlobalOutput(output.name) && !isRestName(output.name)) ||
        output.arrays.agreement == Agreement::Different)
      addDifferences(
          out, output,
          entry.launches.empty()
              ? ""
              : argumentNameOf(trace.launches()[entry.launches.front() - 1], output.name));
  if (culprit.differences.printed.agreement == Agreement::Different)
    out.add(fmt::format("  {}\n", culprit.differences.printed.description));
}

void addSuspect(Report &out, const SuspectOperation &suspect) {
  const auto &[execution, expected, repair] = suspect;
  out.add(fmt::format("  {}: {}\n", describeLine(execution),
                      shortened(execution.text, longestOperation)));
  for (const std::string &fact :
       {describeResult(execution, expected), describeWhen(execution), describeRepair(repair)})
    if (!fact.empty())
      out.addParagraph("      ", fact);
}

void addOperation(Report &out, const WrongOperation &operation) {
  if (operation.guard) {
    out.begin(describeGuard(operation.element));
    addSuspect(out, {*operation.guard});
  }
  out.begin(headingOf(operation));
  for (const SuspectOperation &suspect : shownSuspectsOf(operation))
    addSuspect(out, suspect);
}

void addInput(Report &out, const BisectReport &report, const TraceNames &names) {
  const Culprit &culprit = *report.decisive().culprit;
  if (!culprit.permitted.empty()) {
    out.begin("Permitted");
    out.addParagraph("  ", culprit.permitted);
  }
  out.begin("To see it");
  out.add(fmt::format("  {}\n", replayCommandOf(report, names)));
  std::vector<std::string> legend;
  for (const ReplayInput::Argument &argument : culprit.input.arguments)
    if (!argument.name.empty())
      legend.push_back(fmt::format("{} is {}", argument.number, argument.name));
  if (!legend.empty())
    out.addParagraph("  ", fmt::format("where argument {}", fmt::join(legend, ", ")));
}

void addChange(Report &out, const Trace &trace, const Culprit &culprit, const TraceNames &names) {
  if (culprit.suspects.size() > 1) {
    out.begin("Suspects");
    for (const int index :
         std::span(culprit.suspects).first(std::min(culprit.suspects.size(), shownSuspects)))
      out.add(fmt::format("  {:>4}  {} on {}\n", index, passOf(trace, index),
                          describeUnit(trace.stages()[index - 1])));
    if (culprit.suspects.size() > shownSuspects)
      out.add(fmt::format("  and {} more\n", culprit.suspects.size() - shownSuspects));
  }
  if (std::optional<CulpritChange> change = changeOf(trace, culprit, names))
    out.sections.push_back({.change = std::move(change)});
}

std::string excerptOf(CulpritChange change,
                      const std::function<std::string(const Diff &)> &formatDiff) {
  std::string text = formatDiff(change.diff);
  const size_t allLines = std::ranges::count(text, '\n');
  if (allLines <= shownDiffLines)
    return text;
  if (change.operationRow > rowsBeforeOperation) {
    change.diff.rows.erase(change.diff.rows.begin(),
                           change.diff.rows.begin() + change.operationRow - rowsBeforeOperation);
    text = "...\n" + formatDiff(change.diff);
  }
  const std::vector<std::string_view> lines = splitLines(text);
  return fmt::format(
      "{}\n... `{}` shows all {} lines\n",
      fmt::join(std::span(lines).first(std::min(lines.size(), shownDiffLines)), "\n"),
      printable(change.command), allLines);
}

/// One row for each stretch with one status. It takes in the stages that were skipped within it,
/// and the Machine IR that LLVM prints between one function and the next.
void addStatuses(Report &out, const Trace &trace, const EntryBisection &entry) {
  const std::vector<StageCheck> &stages = entry.stages;
  std::vector<Row> rows{{"STAGES", "STATUS", "DISTINCT", "FIRST PASS"}};
  const auto isPassedOver = [&](const StageCheck &stage) {
    return stage.status == StageStatus::Skipped ||
           !irLanguage(trace.stages()[stage.index - 1].language).isRunnable;
  };
  for (size_t first = 0, last = 0; first < stages.size(); first = ++last) {
    const StageStatus status = stages[first].status;
    for (size_t next = first + 1;
         next < stages.size() && (stages[next].status == status || isPassedOver(stages[next]));
         ++next)
      if (stages[next].status == status)
        last = next;
    size_t distinct = 0;
    size_t run = 0;
    for (const StageCheck &stage : std::span(stages).subspan(first, last - first + 1)) {
      distinct += stage.sameAs == stage.index && stage.status != StageStatus::Unsupported;
      run += stage.sameAs == stage.index && stage.status == status;
    }
    rows.push_back(
        {describeRange(stages[first].index, stages[last].index), std::string(nameOf(status)),
         hasRun(status) && distinct > 0 ? fmt::format("ran {} of {}", run, distinct) : "",
         passOf(trace, stages[first].index)});
  }
  out.begin();
  out.add(tableOf("llll", rows));
}

/// One row for each stretch with the same figures.
void addCosts(Report &out, const Trace &trace, const EntryBisection &entry, bool onGpu) {
  const auto figure = [](const auto &value) { return value ? fmt::format("{}", *value) : "-"; };
  std::vector<Row> rows{
      onGpu ? Row{"STAGES", "STATUS", "LAUNCHES", "GPU MS"}
            : Row{"STAGES", "STATUS", "LAUNCHES", "INSTRUCTIONS", "GLOBAL", "SHARED"}};
  rows[0].insert(rows[0].end(), {"REGISTERS", "SPILLS", "SMEM", "FIRST PASS"});
  int first = 0;
  for (const StageCheck &stage : entry.stages) {
    const StageCost cost = stage.cost.value_or(StageCost());
    Row row{"", std::string(nameOf(stage.status)),
            stage.cost ? figure(std::optional(cost.launchCount)) : "-"};
    if (onGpu)
      row.push_back(cost.milliseconds ? fmt::format("{:.3f}", *cost.milliseconds) : "-");
    else
      row.insert(row.end(), {figure(cost.instructions), figure(cost.globalAccesses),
                             figure(cost.sharedAccesses)});
    row.insert(
        row.end(),
        {figure(cost.registers), figure(cost.spillBytes),
         cost.sharedBytes ? std::to_string(*cost.sharedBytes + cost.dynamicSharedBytes) : "-"});
    if (!std::equal(row.begin() + 1, row.end(), rows.back().begin() + 1)) {
      first = stage.index;
      row.push_back(passOf(trace, first));
      rows.push_back(std::move(row));
    }
    rows.back()[0] = describeRange(first, stage.index);
  }
  out.begin();
  out.add(tableOf("ll" + std::string(rows[0].size() - 3, 'r') + 'l', rows));
  if (!onGpu)
    out.add("The emulator counts instructions by warp and memory accesses by thread. Neither is "
            "GPU time.\n");
}

void addAdvice(Report &out, const Trace &trace, const Bisection &bisection) {
  const std::vector<Suspects> suspects = suspectsOf(trace, bisection);
  if (!suspects.empty())
    out.begin("Unchecked");
  for (const auto &[heading, doubt] :
       std::span(suspects).first(std::min(suspects.size(), shownReasons))) {
    out.addParagraph("  ", heading);
    out.addParagraph("    why:  ", doubt.reason);
    out.addParagraph("    next: ", doubt.remedy);
  }
  if (suspects.size() > shownReasons)
    out.add(fmt::format("  and more for {} other reasons, which --json lists\n",
                        suspects.size() - shownReasons));
  if (const std::string cleared = describeCleared(trace, bisection);
      !cleared.empty() && bisection.outcome != BisectOutcome::Culprit) {
    out.begin("Cleared");
    out.addParagraph("  ", cleared);
  }
  if (bisection.outcome == BisectOutcome::Agree)
    out.addParagraph("  ", std::string(adviceOnAgreement));
}

void addDecisive(Report &out, const Trace &trace, const BisectReport &report,
                 const TraceNames &names) {
  const Bisection &bisection = report.bisection;
  const EntryBisection &entry = report.decisive();
  if (entry.culprit && !report.byTime)
    addSymptom(out, trace, entry, report.hasExpected);
  if (entry.culprit) {
    if (entry.culprit->operation)
      addOperation(out, *entry.culprit->operation);
    addInput(out, report, names);
    addChange(out, trace, *entry.culprit, names);
  }
  addAdvice(out, trace, bisection);
  if (report.byTime && entry.reference)
    addCosts(out, trace, entry, isGpu(bisection.device));
  else if (std::ranges::any_of(entry.stages, hasRun, &StageCheck::status))
    addStatuses(out, trace, entry);
  if (!bisection.caveats.empty())
    out.begin("Notes");
  for (const Caveat &caveat : bisection.caveats)
    out.addParagraph("  - ", caveat.message);
}

void addOthers(Report &out, const Trace &trace, std::span<const EntryBisection> others) {
  out.begin(fmt::format("Other entries ({} gives the details of one)",
                        trace.launches().empty() ? "--entry" : "--launch"));
  const bool manyCompilations = trace.stages().back().compilation > 1;
  for (const EntryBisection &entry : others.first(std::min(others.size(), shownEntries)))
    out.addParagraph(fmt::format("  {:<13}", nameOf(entry.outcome)),
                     (!entry.launches.empty()
                          ? fmt::format("(launch {}) ", describeLaunches(trace, entry))
                      : manyCompilations ? fmt::format("(compilation {}) ", entry.compilation)
                                         : "") +
                         entry.summary);
  if (others.size() > shownEntries)
    out.add(fmt::format("  and {} more, which --json lists\n", others.size() - shownEntries));
}

} // namespace

std::vector<ReportSection> describeBisection(const Trace &trace, const BisectReport &report,
                                             const TraceNames &names) {
  const Bisection &bisection = report.bisection;
  Report out;
  out.begin();
  out.addParagraph(fmt::format("{}: ", headlineOf(bisection.outcome)), bisection.summary);
  addDecisive(out, trace, report, names);
  if (bisection.entries.size() > 1)
    addOthers(out, trace, std::span(bisection.entries).subspan(1));
  out.begin();
  if (const std::string launches = describeLaunches(trace, report.decisive()); !launches.empty())
    out.addParagraph("Launch ", launches);
  if (const std::string inputs = describeInputs(bisection); !inputs.empty())
    out.addParagraph("Search: ", inputs);
  out.add(bisection.device.empty()
              ? "Device: none; nothing ran\n"
              : fmt::format("Device: {}; {}, {} from the cache\n",
                            describeDevice(bisection.device, bisection.deviceDescription),
                            countOf(bisection.runCount, "run"),
                            countOf(bisection.cachedCount, "answer")));
  return std::move(out.sections);
}

std::string textOf(const std::vector<ReportSection> &sections,
                   const std::function<std::string(const Diff &)> &formatDiff) {
  std::string all;
  for (const auto &[heading, text, change] : sections) {
    all += all.empty() ? "" : "\n";
    all += change ? printable(change->heading) + '\n' + excerptOf(*change, formatDiff)
                  : printable(heading.empty() ? text : fmt::format("{}\n{}", heading, text));
  }
  return all;
}

} // namespace irscope
