#include "app/irscope/commands/BisectText.h"

#include "actions/replay/LaunchesAction.h"
#include "actions/replay/OperationWords.h"
#include "actions/replay/ReplayWords.h"
#include "actions/stages/LogOutline.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/Table.h"
#include "core/ir/IrLanguage.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"
#include "replay/bundle/ExportedGlobals.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>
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

/// Breaks lines between words, under a hanging indent.
void printParagraph(std::string_view lead, const std::string &text) {
  constexpr size_t columns = 100;
  std::string line(lead);
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && line.size() + word.size() >= columns)
      printText(std::exchange(line, std::string(lead.size(), ' ')) + '\n');
    line += line.size() > lead.size() ? ' ' + word : word;
  }
  printText(line + '\n');
}

std::string passOf(const Trace &trace, int index) {
  return index == 0 ? "(the input)" : shortPassName(trace.stages()[index - 1]);
}

/// `name` is the argument's in a recorded launch, or empty.
void printDifferences(const OutputComparison &output, const std::string &name) {
  const ArrayComparison &arrays = output.arrays;
  const auto row = [&](std::string_view label, const std::string &text) {
    printText(fmt::format("  {:<8} {}{}\n", label, label.empty() || name.empty() ? "" : name + ": ",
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

void printSymptom(const Trace &trace, const EntryBisection &entry, bool hasExpected) {
  const Culprit &culprit = *entry.culprit;
  if (culprit.status != StageStatus::Differs && !culprit.differences.agreement) {
    printText(fmt::format("\nAt stage {}\n", culprit.firstBad));
    return printParagraph("  ", culprit.reason);
  }
  printText(fmt::format("\nStage {} against {}\n", culprit.firstBad,
                        culprit.status == StageStatus::Varies ? "another run of itself"
                        : hasExpected                         ? "the expected values"
                        : entry.reference == 0 ? "the input"
                                               : fmt::format("stage {}", *entry.reference)));
  for (const OutputComparison &output : culprit.differences.outputs)
    if ((!isGlobalOutput(output.name) && !isRestName(output.name)) ||
        output.arrays.agreement == Agreement::Different)
      printDifferences(
          output, entry.launches.empty()
                      ? ""
                      : argumentNameOf(trace.launches()[entry.launches.front() - 1], output.name));
  if (culprit.differences.printed.agreement == Agreement::Different)
    printText(fmt::format("  {}\n", culprit.differences.printed.description));
}

void printSuspect(const SuspectOperation &suspect) {
  const auto &[execution, expected, repair] = suspect;
  printText(fmt::format("  {}: {}\n", describeLine(execution), shortened(execution.text, longestOperation)));
  for (const std::string &fact :
       {describeResult(execution, expected), describeWhen(execution), describeRepair(repair)})
    if (!fact.empty())
      printParagraph("      ", fact);
}

void printOperation(const WrongOperation &operation) {
  if (operation.guard) {
    printText(fmt::format("\n{}\n", describeGuard(operation.element)));
    printSuspect({*operation.guard});
  }
  printText(fmt::format("\n{}\n", headingOf(operation)));
  for (const SuspectOperation &suspect : shownSuspectsOf(operation))
    printSuspect(suspect);
}

void printInput(const Culprit &culprit) {
  if (!culprit.permitted.empty()) {
    printText("\nPermitted\n");
    printParagraph("  ", culprit.permitted);
  }
  if (argumentsOf(culprit).empty())
    return;
  printText("\nTo see it\n");
  printText(fmt::format("  {}\n", replayCommandOf(culprit)));
  std::vector<std::string> names;
  for (const ReplayInput::Argument &argument : culprit.input.arguments)
    if (!argument.name.empty())
      names.push_back(fmt::format("{} is {}", argument.number, argument.name));
  if (!names.empty())
    printParagraph("  ", fmt::format("where argument {}", fmt::join(names, ", ")));
}

void printChange(const Trace &trace, const Culprit &culprit, const DiffOptions &diffOptions) {
  if (culprit.suspects.size() > 1) {
    printText("\nSuspects\n");
    for (const int index :
         std::span(culprit.suspects).first(std::min(culprit.suspects.size(), shownSuspects)))
      printText(fmt::format("  {:>4}  {} on {}\n", index, passOf(trace, index),
                            describeUnit(trace.stages()[index - 1])));
    if (culprit.suspects.size() > shownSuspects)
      printText(fmt::format("  and {} more\n", culprit.suspects.size() - shownSuspects));
  }
  std::optional<CulpritChange> change = changeOf(trace, culprit);
  if (!change)
    return;
  printText(fmt::format("\n{}\n", change->heading));
  std::string text = diffOptions.format(change->diff, /*isExcerpt=*/true);
  const size_t allLines = std::ranges::count(text, '\n');
  const bool opensLate = allLines > shownDiffLines && change->operationRow > rowsBeforeOperation;
  if (opensLate) {
    change->diff.rows.erase(change->diff.rows.begin(),
                            change->diff.rows.begin() + change->operationRow - rowsBeforeOperation);
    text = "...\n" + diffOptions.format(change->diff, /*isExcerpt=*/true);
  }
  const std::vector<std::string_view> lines = splitLines(text);
  for (const std::string_view line : std::span(lines).first(std::min(lines.size(), shownDiffLines)))
    std::cout << line << '\n';
  if (allLines > shownDiffLines)
    printText(fmt::format("... `{}` shows all {} lines\n", change->command, allLines));
}

/// One row for each stretch with one status. It takes in the stages that were skipped within it,
/// and the Machine IR that LLVM prints between one function and the next.
void printStatuses(const Trace &trace, const EntryBisection &entry) {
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
  printText("\n");
  printTable("llll", rows);
}

/// One row for each stretch with the same figures.
void printCosts(const Trace &trace, const EntryBisection &entry, bool onGpu) {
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
  printText("\n");
  printTable("ll" + std::string(rows[0].size() - 3, 'r') + 'l', rows);
  if (!onGpu)
    printText("The emulator counts instructions by warp and memory accesses by thread. Neither is "
              "GPU time.\n");
}

void printAdvice(const Trace &trace, const Bisection &bisection) {
  const std::vector<Suspects> suspects = suspectsOf(trace, bisection);
  if (!suspects.empty())
    printText("\nUnchecked\n");
  for (const auto &[heading, doubt] :
       std::span(suspects).first(std::min(suspects.size(), shownReasons))) {
    printParagraph("  ", heading);
    printParagraph("    why:  ", doubt.reason);
    printParagraph("    next: ", doubt.remedy);
  }
  if (suspects.size() > shownReasons)
    printText(fmt::format("  and more for {} other reasons, which --json lists\n",
                          suspects.size() - shownReasons));
  if (const std::string cleared = describeCleared(trace, bisection);
      !cleared.empty() && bisection.outcome != BisectOutcome::Culprit) {
    printText("\nCleared\n");
    printParagraph("  ", cleared);
  }
  if (bisection.outcome == BisectOutcome::Agree)
    printParagraph("  ", std::string(adviceOnAgreement));
}

void printDecisive(const Trace &trace, const BisectReport &report, const DiffOptions &diffOptions) {
  const Bisection &bisection = report.bisection;
  const EntryBisection &entry = report.decisive();
  if (entry.culprit && !report.byTime)
    printSymptom(trace, entry, report.hasExpected);
  if (entry.culprit) {
    if (entry.culprit->operation)
      printOperation(*entry.culprit->operation);
    printInput(*entry.culprit);
    printChange(trace, *entry.culprit, diffOptions);
  }
  printAdvice(trace, bisection);
  if (report.byTime && entry.reference)
    printCosts(trace, entry, isGpu(bisection.device));
  else if (std::ranges::any_of(entry.stages, hasRun, &StageCheck::status))
    printStatuses(trace, entry);
  if (!bisection.caveats.empty())
    printText("\nNotes\n");
  for (const Caveat &caveat : bisection.caveats)
    printParagraph("  - ", caveat.message);
}

void printOthers(const Trace &trace, std::span<const EntryBisection> others) {
  printText(fmt::format("\nOther entries ({} gives the details of one)\n",
                        trace.launches().empty() ? "--entry" : "--launch"));
  const bool manyCompilations = trace.stages().back().compilation > 1;
  for (const EntryBisection &entry : others.first(std::min(others.size(), shownEntries)))
    printParagraph(fmt::format("  {:<13}", nameOf(entry.outcome)),
                   (!entry.launches.empty()
                        ? fmt::format("(launch {}) ", describeLaunches(trace, entry))
                    : manyCompilations ? fmt::format("(compilation {}) ", entry.compilation)
                                       : "") +
                       entry.summary);
  if (others.size() > shownEntries)
    printText(fmt::format("  and {} more, which --json lists\n", others.size() - shownEntries));
}

} // namespace

void printBisection(const Trace &trace, const BisectReport &report,
                    const DiffOptions &diffOptions) {
  const Bisection &bisection = report.bisection;
  printParagraph(fmt::format("{}: ", headlineOf(bisection.outcome)), bisection.summary);
  printDecisive(trace, report, diffOptions);
  if (bisection.entries.size() > 1)
    printOthers(trace, std::span(bisection.entries).subspan(1));
  printText("\n");
  if (const std::string launches = describeLaunches(trace, report.decisive()); !launches.empty())
    printParagraph("Launch ", launches);
  if (const std::string inputs = describeInputs(bisection); !inputs.empty())
    printParagraph("Search: ", inputs);
  printText(bisection.device.empty()
                ? "Device: none; nothing ran\n"
                : fmt::format("Device: {}; {}, {} from the cache\n",
                              describeDevice(bisection.device, bisection.deviceDescription),
                              countOf(bisection.runCount, "run"),
                              countOf(bisection.cachedCount, "answer")));
}

} // namespace irscope
