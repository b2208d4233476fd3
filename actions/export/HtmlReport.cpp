#include "actions/export/HtmlReport.h"

#include "actions/export/HtmlPage.h"
#include "actions/history/ExplanationText.h"
#include "actions/text/Words.h"
#include "core/query/diff/StageDiff.h"
#include "core/query/history/PassTotals.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t maxDiffsBytes = 8 << 20;
constexpr size_t maxOutputBytes = 256 << 10;
constexpr size_t maxNameBytes = 160;

Result<std::string> stageToHtml(const Trace &trace, const Stage &stage, bool withDiff) {
  std::string body =
      stage.reason.empty() ? "" : fmt::format("<p class=quiet>{}</p>", escapedHtml(stage.reason));
  std::string counts;
  if (stage.verdict == Verdict::Changed && !withDiff) {
    body += "<p class=quiet>The diff is left out, to keep this page small.</p>";
  } else if (stage.verdict == Verdict::Changed) {
    const Result<Diff> diff = diffStage(trace, stage.index, Extent::Unit, DiffMode::Structural);
    if (!diff && diff.error().kind == ErrorKind::Environment)
      return tl::unexpected(diff.error());
    body += diff ? diffToHtml(*diff)
                 : fmt::format("<p class=quiet>{}</p>", escapedHtml(diff.error().message));
    counts = diff ? fmt::format(", +{} &minus;{}", diff->linesAdded, diff->linesRemoved) : "";
  }
  if (const std::string output = stage.failed ? TRY(trace.outputOf(stage.index)) : "";
      !output.empty())
    body += fmt::format("<pre>{}</pre>", escapedHtml(shortened(output, maxOutputBytes)));
  return fmt::format(
      "<details id=stage-{0}><summary{1}>{0} <b>{2}</b> <small>{3} &middot; {4}{5}</small>"
      "</summary>{6}</details>\n",
      stage.index, stage.failed ? " class=failed" : "",
      escapedHtml(shortened(shortPassName(stage), maxNameBytes)),
      escapedHtml(shortened(describeUnit(stage), maxNameBytes)), describeVerdict(stage), counts,
      body);
}

Result<std::string> stagesToHtml(const Trace &trace, const std::stop_token &stop) {
  std::string html = "<h2>Stages</h2>\n";
  const std::vector<Stage> &stages = trace.stages();
  for (auto stage = stages.begin(); stage != stages.end();) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    const auto next = std::find_if_not(stage, stages.end(), std::mem_fn(&Stage::didNothing));
    if (next == stage) {
      html += TRY(stageToHtml(trace, *stage++, html.size() < maxDiffsBytes));
      continue;
    }
    html += fmt::format("<p class=quiet>{}</p>\n", countOf(next - stage, "no-op"));
    stage = next;
  }
  return html;
}

std::string passesToHtml(const Trace &trace) {
  std::string html =
      "<h2>Passes</h2>\n<table><tr><th>Runs<th>No-ops<th>Changed<th>Unknown<th>Pass\n";
  for (const PassTotals &totals : totalsByPass(trace.stages()))
    html += fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}\n", totals.runs, totals.noOps,
                        totals.changed, totals.unknown,
                        escapedHtml(describePass(totals.pass, totals.argument)));
  return html + "</table>\n";
}

} // namespace

Result<std::string> makeHtmlReport(const Trace &trace, const History &history,
                                   const std::stop_token &stop) {
  std::string html = fmt::format("<p>{}</p>\n", describeTotals(trace));
  if (const Explanation explanation = TRY(explainFailure(trace, history, {}, stop));
      explanation.hasFailure())
    html += fmt::format("<h2>Failure</h2>\n<pre>{}</pre>\n",
                        escapedHtml(TRY(describeExplanation(trace, explanation))));
  return htmlPageOf(std::filesystem::path(trace.sourceName()).filename().string(),
                    html + TRY(stagesToHtml(trace, stop)) + passesToHtml(trace));
}

} // namespace irscope
