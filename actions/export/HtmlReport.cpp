#include "actions/export/HtmlReport.h"

#include "actions/history/ExplanationText.h"
#include "actions/text/Words.h"
#include "core/query/diff/FoldedLocations.h"
#include "core/query/diff/Hunks.h"
#include "core/query/diff/StageDiff.h"
#include "core/query/history/PassTotals.h"
#include "core/support/Text.h"

#include <QString>

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t maxDiffsBytes = 8 << 20;
constexpr size_t maxDiffBytes = 256 << 10;
constexpr size_t maxLineBytes = 2000;
constexpr size_t maxNameBytes = 160;
constexpr int contextLines = 3;

constexpr std::string_view pageStart = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width"><style>
:root { color-scheme: light dark }
body { font: 14px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 100em; padding: 0 1.5em }
h1 { font-size: 1.4em; overflow-wrap: anywhere } h2 { font-size: 1.1em; margin-top: 2em }
pre { font: 12px/1.4 ui-monospace, monospace; margin: .4em 0; padding: .6em; background: #8881;
  white-space: pre-wrap; overflow-wrap: anywhere }
del, ins { display: block; text-decoration: none } del { background: #f442 } ins { background: #2c52 }
mark { color: inherit } del mark { background: #f445 } ins mark { background: #2c56 }
summary { cursor: pointer; padding: .1em 0 } small, .quiet { opacity: .65 } .quiet { margin: .1em 1.1em }
.failed { color: #e33; font-weight: 600 }
td, th { padding: .1em .7em; text-align: right } td:last-child, th:last-child { text-align: left }
</style>
)";

std::string escaped(std::string_view text) {
  return QString::fromStdString(printable(text)).toHtmlEscaped().toStdString();
}

std::string markedLine(const DiffLine &line) {
  const std::string shown = shortened(line.text, maxLineBytes);
  const std::string_view text = shown;
  std::string html;
  size_t copied = 0;
  for (const ByteRange mark : line.marks) {
    if (mark.end > std::min(text.size(), maxLineBytes))
      break;
    html += fmt::format("{}<mark>{}</mark>", escaped(text.substr(copied, mark.begin - copied)),
                        escaped(text.substr(mark.begin, mark.end - mark.begin)));
    copied = mark.end;
  }
  return html + escaped(text.substr(copied));
}

std::string diffToHtml(Diff diff) {
  appendSourceComments(diff);
  std::string html;
  for (const Hunk hunk : findHunks(diff, contextLines)) {
    html += "<pre>";
    for (const DiffRow &row : std::span(diff.rows).subspan(hunk.begin, hunk.end - hunk.begin)) {
      if (html.size() > maxDiffBytes)
        return html + "</pre><p class=quiet>The rest of this diff is left out.</p>";
      if (row.kind == RowKind::Same)
        html += fmt::format(" {}\n", markedLine(row.after.number != 0 ? row.after : row.before));
      if (row.kind != RowKind::Same && row.before.number != 0)
        html += fmt::format("<del>-{}</del>", markedLine(row.before));
      if (row.kind != RowKind::Same && row.after.number != 0)
        html += fmt::format("<ins>+{}</ins>", markedLine(row.after));
    }
    html += "</pre>";
  }
  return html;
}

Result<std::string> stageToHtml(const Trace &trace, const Stage &stage, bool withDiff) {
  std::string body =
      stage.reason.empty() ? "" : fmt::format("<p class=quiet>{}</p>", escaped(stage.reason));
  std::string counts;
  if (stage.verdict == Verdict::Changed && !withDiff) {
    body += "<p class=quiet>The diff is left out, to keep this page small.</p>";
  } else if (stage.verdict == Verdict::Changed) {
    const Result<Diff> diff = diffStage(trace, stage.index, Extent::Unit, DiffMode::Structural);
    if (!diff && diff.error().kind == ErrorKind::Environment)
      return tl::unexpected(diff.error());
    body += diff ? diffToHtml(*diff)
                 : fmt::format("<p class=quiet>{}</p>", escaped(diff.error().message));
    counts = diff ? fmt::format(", +{} &minus;{}", diff->linesAdded, diff->linesRemoved) : "";
  }
  if (const std::string output = stage.failed ? TRY(trace.outputOf(stage.index)) : "";
      !output.empty())
    body += fmt::format("<pre>{}</pre>", escaped(shortened(output, maxDiffBytes)));
  return fmt::format(
      "<details id=stage-{0}><summary{1}>{0} <b>{2}</b> <small>{3} &middot; {4}{5}</small>"
      "</summary>{6}</details>\n",
      stage.index, stage.failed ? " class=failed" : "",
      escaped(shortened(shortPassName(stage), maxNameBytes)),
      escaped(shortened(describeUnit(stage), maxNameBytes)), describeVerdict(stage), counts, body);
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
                        escaped(describePass(totals.pass, totals.argument)));
  return html + "</table>\n";
}

} // namespace

Result<std::string> makeHtmlReport(const Trace &trace, const History &history,
                                   const std::stop_token &stop) {
  const std::string name = escaped(std::filesystem::path(trace.sourceName()).filename().string());
  std::string html = fmt::format("{0}<title>{1}</title></head><body>\n<h1>{1}</h1>\n<p>{2}</p>\n",
                                 pageStart, name, describeTotals(trace));
  if (const Explanation explanation = TRY(explainFailure(trace, history, {}, stop));
      explanation.hasFailure())
    html += fmt::format("<h2>Failure</h2>\n<pre>{}</pre>\n",
                        escaped(TRY(describeExplanation(trace, explanation))));
  return html + TRY(stagesToHtml(trace, stop)) + passesToHtml(trace) +
         "<p><small>Made by irscope " IRSCOPE_VERSION ".</small></p></body></html>\n";
}

} // namespace irscope
