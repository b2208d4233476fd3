#include "report/ExplanationText.h"

#include "report/Words.h"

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
  return text;
}

std::string describeOffender(const Offender &offender, int failed) {
  std::string text =
      fmt::format("\nThe error points at the {} on line {} of stage {}{}", offender.name,
                  offender.firstLine, failed, offender.side == Side::Before ? "'s input" : "");
  if (!offender.enclosing.empty())
    text += fmt::format(", within {}", fmt::join(offender.enclosing, " > "));
  text += fmt::format(":\n  {}\n", shortened(offender.text, lineBytes));
  if (!offender.lookalikes.empty())
    text += shortened(fmt::format("The log does not tell it from the same operation on line{} {}",
                                  offender.lookalikes.size() > 1 ? "s" : "",
                                  fmt::join(offender.lookalikes, ", ")),
                      lineBytes) +
            ".\n";
  if (!offender.origins.empty() && offender.origins.front().cause == Cause::FirstSight &&
      offender.origins.front().stage != failed)
    text += fmt::format("It is already in the first dump of its unit, at stage {}.\n",
                        offender.origins.front().stage);
  return text;
}

std::string roleOf(int stage, const Offender &offender) {
  const auto origin = std::ranges::find_if(offender.origins, [&](const LineOrigin &each) {
    return each.stage == stage && each.cause == Cause::Pass;
  });
  if (origin != offender.origins.end())
    return fmt::format(": {} this {}", origin == offender.origins.begin() ? "made" : "changed",
                       offender.name);
  if (offender.leftOutside.contains(stage))
    return fmt::format(": put another {} into a new {}, and left this one outside", offender.name,
                       offender.leftOutside.at(stage));
  return std::ranges::count(offender.passedOverBy, stage) > 0
             ? fmt::format(": changed another {}, and left this one as it was", offender.name)
             : "";
}

std::string describeHistory(const Trace &trace, const Explanation &explanation) {
  const std::span<const int> history = explanation.history;
  if (history.empty())
    return explanation.failed ? "\nThe log shows no stage that changed this unit.\n" : "";
  std::string text = fmt::format("\nThe stages that changed {}:\n",
                                 explanation.failed ? "this unit" : "the function");
  if (history.size() > shownStages)
    text += fmt::format("  {} earlier ones, then\n", history.size() - shownStages);
  for (const int index : history.last(std::min(history.size(), shownStages)))
    text += fmt::format("  {:>{}}  {}{}\n", index, std::to_string(history.back()).size(),
                        shortPassName(trace.stages()[index - 1]),
                        explanation.offender ? roleOf(index, *explanation.offender) : "");
  return text;
}

} // namespace

Result<std::string> describeExplanation(const Trace &trace, const Explanation &explanation) {
  if (!explanation.hasFailure())
    return "The log shows no failed pass, error or crash.\n";
  std::string text;
  if (explanation.failed)
    text = fmt::format("The compile failed at {}.\n",
                       describeStage(TRY(trace.stage(*explanation.failed))));
  else if (explanation.crash)
    text = "The compile died in a pass that printed no header. A log with Before dumps would name "
           "it, and show its input.\n";
  else
    text = "The compiler gave errors, but the log marks no pass as failed.\n";
  for (const int wrapper : explanation.wrappers)
    text += fmt::format("  within {}\n", describeStage(TRY(trace.stage(wrapper))));
  text += describeDiagnostics(explanation.diagnostics);
  if (explanation.crash)
    text += describeCrash(*explanation.crash);
  if (explanation.offender)
    text += describeOffender(*explanation.offender, *explanation.failed);
  text += describeHistory(trace, explanation);
  if (explanation.lastGood)
    text += fmt::format("\nThe last good IR is the {} of {}.\n",
                        explanation.lastGood->second == Side::Before ? "input" : "result",
                        describeStage(TRY(trace.stage(explanation.lastGood->first))));
  if (!explanation.otherFailures.empty())
    text += shortened(fmt::format("\nOther failures: stage{} {}",
                                  explanation.otherFailures.size() > 1 ? "s" : "",
                                  fmt::join(explanation.otherFailures, ", ")),
                      lineBytes) +
            ".\n";
  return text;
}

std::string describeCause(const Trace &a, const Trace &b, const Divergence &divergence) {
  const Stage &inA = a.stages()[divergence.a - 1];
  const Stage &inB = b.stages()[divergence.b - 1];
  const auto cause = [&] {
    switch (divergence.kind) {
    case Divergence::Kind::Result:
      return "The same pass left different IR.";
    case Divergence::Kind::FirstSight:
      return "The IR differs where the logs first show it, so the inputs may have differed "
             "already.";
    case Divergence::Kind::OnlyInA:
      return "Only A runs its pass at this point, and that changed the IR.";
    case Divergence::Kind::OnlyInB:
      return "Only B runs its pass at this point, and that changed the IR.";
    case Divergence::Kind::Failure:
      break;
    }
    return inA.failed ? "The pass failed only in A." : "The pass failed only in B.";
  };
  std::string text = fmt::format("{}\n", cause());
  if (inA.pass == inB.pass && inA.options != inB.options)
    text += fmt::format("Its options differ: {{{}}} and {{{}}}.\n", inA.options, inB.options);
  if (divergence.endsAlike)
    text += "Both end with the same IR all the same.\n";
  return text;
}

std::string describeDivergence(const Trace &a, const Trace &b, const Divergence &divergence) {
  return fmt::format("The compiles part at\n  A: {}\n  B: {}\n{}",
                     describeStage(a.stages()[divergence.a - 1]),
                     describeStage(b.stages()[divergence.b - 1]), describeCause(a, b, divergence));
}

} // namespace irscope
