#include "actions/history/ExplanationText.h"

#include "actions/text/Words.h"
#include "core/ir/IrLanguage.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t lineBytes = 300;
constexpr size_t shownDiagnostics = 8;
constexpr size_t shownStages = 30;

std::string describeDiagnostics(std::span<const Diagnostic> all) {
  std::string text;
  size_t count = 0;
  for (const Diagnostic &diagnostic : all) {
    if (diagnostic.severity == "crash" || diagnostic.message.starts_with("see current operation") ||
        ++count > shownDiagnostics)
      continue;
    text +=
        fmt::format("  {}: {}\n", diagnostic.severity, shortened(diagnostic.message, lineBytes));
    if (!diagnostic.location.empty())
      text += fmt::format("    {}{}\n", diagnostic.location.starts_with("within ") ? "" : "at ",
                          shortened(diagnostic.location, lineBytes));
  }
  if (count > shownDiagnostics)
    text += fmt::format("  and {} more\n", count - shownDiagnostics);
  return text.empty() ? "" : '\n' + text;
}

std::string describeCrash(const Crash &crash) {
  std::string text = fmt::format("\nThe compiler crashed:\n  {}\n", shortened(crash.cause, 1000));
  for (const std::string &frame : crash.frames)
    text += fmt::format("  {}\n", shortened(frame, lineBytes));
  if (!crash.command.empty())
    text += fmt::format("Its command was:\n  {}\n", shortened(crash.command, 1000));
  return text;
}

std::string describeRejection(const Breakage &breakage, const Crash &crash) {
  constexpr size_t shownLines = 12;
  const std::span<const std::string> lines = breakage.report.lines;
  std::string text = "\nThe verifier says:\n";
  for (const std::string &line : lines.first(std::min(lines.size(), shownLines)))
    text += fmt::format("  {}\n", shortened(line, lineBytes));
  if (lines.size() > shownLines)
    text += fmt::format("  and {} more lines\n", lines.size() - shownLines);
  return text + fmt::format("  {}\n", shortened(crash.cause, lineBytes));
}

std::string_view describeDoubt(Breakage::Doubt doubt) {
  switch (doubt) {
  case Breakage::Doubt::BrokenInput:
    return "The IR is broken already before the first pass that the log shows.\n";
  case Breakage::Doubt::UnseenInput:
    return "The log does not show that the input was sound; -print-before-all would.\n";
  case Breakage::Doubt::UnseenResults:
    return "The log does not show the whole function after each suspect. -verify-each would name "
           "the pass, as would -print-after-all with -print-module-scope.\n";
  case Breakage::Doubt::UnseenPasses:
    return "The pass may be one that has no dump. -verify-each would name it, as would "
           "-print-after-all with no filter.\n";
  case Breakage::Doubt::UncheckedRule:
    return "irscope cannot check this verifier rule itself, and only searched for the code that "
           "the error quotes. Rerun with -verify-each to confirm the pass.\n";
  case Breakage::Doubt::None:
    break;
  }
  return "";
}

Result<std::string> describeBreakage(const Trace &trace, const Breakage &breakage) {
  std::string text = fmt::format("LLVM's verifier rejected the IR{}{}.\n",
                                 breakage.function.empty() ? "" : " of @",
                                 shortened(breakage.function, lineBytes));
  if (breakage.culprit)
    text += fmt::format("It was {}broken by {}.\n",
                        breakage.doubt == Breakage::Doubt::None ? "" : "probably ",
                        describeStage(TRY(trace.stage(*breakage.culprit))));
  else if (!breakage.report.pass.empty())
    text += fmt::format("It was broken by {}, in a run that has no dump.\n",
                        shortened(breakage.report.pass, lineBytes));
  else if (breakage.doubt != Breakage::Doubt::BrokenInput)
    text += "The log cannot tell which pass broke it.\n";
  if (breakage.firstShown && breakage.firstShown != breakage.culprit)
    text += fmt::format("The first dump with the {} code is that of {}.\n",
                        breakage.doubt == Breakage::Doubt::UncheckedRule ? "quoted" : "broken",
                        describeStage(TRY(trace.stage(*breakage.firstShown))));
  return text += describeDoubt(breakage.doubt);
}

std::string describeUnnamedFailure(const Trace &trace, const Explanation &explanation) {
  const std::string_view flag = irLanguage(trace.stages().back().language).passManager.printBefore;
  if (!explanation.pass.empty())
    return fmt::format(
        "The compile {} in {}, {}. A log with {} would show that pass's input.\n",
        explanation.crash ? "died" : "failed", shortened(explanation.pass, lineBytes),
        explanation.beforeFirstDump ? "before its first dump" : "which printed no header", flag);
  if (!explanation.crash)
    return "The compiler gave errors, but the log marks no pass as failed.\n";
  return fmt::format("The compile died {}, and the log names no pass. If one was running, a log "
                     "with {} would name it, and show its input.\n",
                     explanation.beforeFirstDump ? "before its first dump" : "after a dump", flag);
}

std::string describeTarget(const DiagnosticTarget &target, int failed) {
  std::string text =
      fmt::format("\nThe error points at the {} on line {} of stage {}{}", target.name,
                  target.firstLine, failed, target.side == Side::Before ? "'s input" : "");
  if (!target.enclosing.empty())
    text += fmt::format(", within {}", fmt::join(target.enclosing, " > "));
  text += fmt::format(":\n  {}\n", shortened(target.text, lineBytes));
  if (!target.lookalikes.empty())
    text += shortened(fmt::format("The error could also refer to the identical operation on {} {}",
                                  pluralOf(target.lookalikes.size(), "line"),
                                  fmt::join(target.lookalikes, ", ")),
                      lineBytes) +
            ".\n";
  if (!target.origins.empty() && target.origins.front().cause == Cause::FirstSight &&
      target.origins.front().stage != failed)
    text += fmt::format("It is already in the first dump of its unit, at stage {}.\n",
                        target.origins.front().stage);
  return text;
}

std::string roleOf(int stage, const DiagnosticTarget &target) {
  const auto origin = std::ranges::find_if(target.origins, [&](const LineOrigin &each) {
    return each.stage == stage && each.cause == Cause::Pass;
  });
  if (origin != target.origins.end())
    return fmt::format(": {} this {}", origin == target.origins.begin() ? "made" : "changed",
                       target.name);
  if (target.leftOutside.contains(stage))
    return fmt::format(": put another {} into a new {}, and left this one outside", target.name,
                       target.leftOutside.at(stage));
  return std::ranges::count(target.passedOverBy, stage) > 0
             ? fmt::format(": changed another {}, and left this one as it was", target.name)
             : "";
}

std::string describeHistory(const Trace &trace, const Explanation &explanation) {
  const bool inDoubt = explanation.breakage && explanation.breakage->doubt != Breakage::Doubt::None;
  const std::span<const int> history =
      inDoubt ? explanation.breakage->suspects : explanation.history;
  if (history.empty())
    return explanation.failed && !explanation.breakage
               ? "\nThe log shows no stage that changed this unit.\n"
               : "";
  std::string text = inDoubt ? "\nThe suspects:\n"
                             : fmt::format("\nThe stages that changed {}:\n",
                                           explanation.failed ? "this unit" : "the function");
  if (history.size() > shownStages)
    text += fmt::format("  {} earlier ones, then\n", history.size() - shownStages);
  for (const int index : history.last(std::min(history.size(), shownStages)))
    text += fmt::format("  {:>{}}  {}{}\n", index, std::to_string(history.back()).size(),
                        shortPassName(trace.stages()[index - 1]),
                        explanation.target ? roleOf(index, *explanation.target) : "");
  return text;
}

} // namespace

Result<std::string> summarizeFailure(const Trace &trace, const Explanation &explanation) {
  if (!explanation.hasFailure())
    return fmt::format("{}.\n", noFailure);
  if (explanation.breakage)
    return describeBreakage(trace, *explanation.breakage);
  if (!explanation.failed)
    return describeUnnamedFailure(trace, explanation);
  return fmt::format("The compile failed at {}.\n",
                     describeStage(TRY(trace.stage(*explanation.failed))));
}

Result<std::string> describeExplanation(const Trace &trace, const Explanation &explanation) {
  std::string text = TRY(summarizeFailure(trace, explanation));
  for (const int wrapper : explanation.wrappers)
    text += fmt::format("  within {}\n", describeStage(TRY(trace.stage(wrapper))));
  text += describeDiagnostics(explanation.diagnostics);
  if (explanation.crash)
    text += explanation.breakage ? describeRejection(*explanation.breakage, *explanation.crash)
                                 : describeCrash(*explanation.crash);
  if (explanation.target)
    text += describeTarget(*explanation.target, *explanation.failed);
  text += describeHistory(trace, explanation);
  if (explanation.lastGood)
    text += fmt::format("\nThe last good IR is the {} of {}.\n",
                        explanation.lastGood->second == Side::Before ? "input" : "result",
                        describeStage(TRY(trace.stage(explanation.lastGood->first))));
  if (!explanation.otherFailures.empty())
    text += shortened(fmt::format("\nOther failures: {} {}",
                                  pluralOf(explanation.otherFailures.size(), "stage"),
                                  fmt::join(explanation.otherFailures, ", ")),
                      lineBytes) +
            ".\n";
  return text;
}

} // namespace irscope
