#include "actions/stages/PassesAction.h"

#include "actions/text/Words.h"

#include <algorithm>
#include <map>

namespace irscope {

Result<Answer<PassesReport>> listPasses(const LoadedLog &log, const PassesRequest &request,
                                        const std::stop_token &stop) {
  PassesReport report;
  if (request.withDiagnostics)
    report.diagnostics = TRY(log.trace().diagnostics());
  const History *history =
      request.outlines || !request.filter.symbols.empty() ? TRY(log.history(stop)) : nullptr;
  report.selection = TRY(selectStages(log.trace(), history, request.filter));
  if (request.outlines)
    report.outline = TRY(outlineStages(log.trace(), *history, report.selection.stages, stop));
  Caveats hints = notesOf(report.selection.hints);
  return answerOf(std::move(report), std::move(hints));
}

std::string describeUnknowns(const Trace &trace, const PassesReport &report) {
  constexpr size_t listed = 8;
  std::map<std::string, std::vector<int>> byReason;
  for (const int index : report.selection.stages)
    if (const Stage &stage = trace.stages()[index - 1]; stage.verdict == Verdict::Unknown)
      byReason[stage.reason].push_back(index);
  std::vector<std::pair<std::string, std::vector<int>>> commonest(byReason.begin(), byReason.end());
  std::ranges::sort(commonest, {}, [](const auto &each) {
    return std::pair(-std::ssize(each.second), each.second.front());
  });
  commonest.resize(std::min(commonest.size(), listed));
  std::string text;
  for (const auto &[reason, indexes] : commonest)
    text += fmt::format("{} {}: unknown: {}\n", pluralOf(indexes.size(), "stage"),
                        listOf(indexes, listed), reason);
  return text;
}

std::string describeErrors(const PassesReport &report) {
  constexpr size_t shownBytes = 400;
  std::string text;
  for (const Diagnostic &diagnostic : report.diagnostics)
    if (diagnostic.severity == "error" || diagnostic.severity == "crash")
      text += fmt::format("{}: {}: {}\n",
                          diagnostic.stage ? fmt::format("stage {}", *diagnostic.stage)
                                           : fmt::format("line {}", diagnostic.line),
                          diagnostic.severity, shortened(diagnostic.message, shownBytes));
  return text;
}

} // namespace irscope
