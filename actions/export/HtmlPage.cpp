#include "actions/export/HtmlPage.h"

#include "core/query/diff/FoldedLocations.h"
#include "core/query/diff/Hunks.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"

#include <QString>

#include <span>

namespace irscope {
namespace {

constexpr size_t maxDiffBytes = 256 << 10;
constexpr size_t maxLineBytes = 2000;
constexpr int contextLines = 3;

constexpr std::string_view pageStart = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
)";

constexpr std::string_view styles = R"(
.irscope { font: 14px/1.45 system-ui, sans-serif; margin: 1.5em auto; max-width: 100em; padding: 0 1.5em }
.irscope h1 { font-size: 1.4em; overflow-wrap: anywhere }
.irscope h2 { font-size: 1.1em; margin: 1.5em 0 0 }
.irscope pre { font: 12px/1.4 ui-monospace, monospace; margin: .4em 0; padding: .6em; background: #8881;
  white-space: pre-wrap; overflow-wrap: anywhere }
.irscope :is(del, ins) { display: block; text-decoration: none } .irscope mark { color: inherit }
.irscope del { background: #f442 } .irscope del mark { background: #f445 }
.irscope ins { background: #2c52 } .irscope ins mark { background: #2c56 }
.irscope .wrong { outline: 2px solid #e33 } .irscope .failed { color: #e33; font-weight: 600 }
.irscope summary { cursor: pointer; padding: .1em 0 }
.irscope :is(small, .quiet) { opacity: .65 } .irscope .quiet { margin: .1em 1.1em }
.irscope :is(td, th) { padding: .1em .7em; text-align: right }
.irscope :is(td, th):last-child { text-align: left }
)";

std::string markedLine(const DiffLine &line) {
  const std::string shown = shortened(line.text, maxLineBytes);
  const std::string_view text = shown;
  std::string html;
  size_t copied = 0;
  for (const ByteRange mark : line.marks) {
    if (mark.end > std::min(text.size(), maxLineBytes))
      break;
    html += fmt::format("{}<mark>{}</mark>", escapedHtml(text.substr(copied, mark.begin - copied)),
                        escapedHtml(text.substr(mark.begin, mark.end - mark.begin)));
    copied = mark.end;
  }
  return html + escapedHtml(text.substr(copied));
}

} // namespace

std::string escapedHtml(std::string_view text) {
  return QString::fromStdString(printable(text)).toHtmlEscaped().toStdString();
}

std::string diffToHtml(Diff diff, int wrongLine) {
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
        html += fmt::format("<ins{}>+{}</ins>", row.after.number == wrongLine ? " class=wrong" : "",
                            markedLine(row.after));
    }
    html += "</pre>";
  }
  return html;
}

std::string htmlPageOf(std::string_view title, std::string_view content) {
  return fmt::format("{0}<title>{1}</title></head><body>\n<div class=irscope><style>{2}</style>\n"
                     "<h1>{1}</h1>\n{3}<p><small>Made by irscope " IRSCOPE_VERSION ".</small></p>"
                     "</div></body></html>\n",
                     pageStart, escapedHtml(title), styles, content);
}

} // namespace irscope
