#include "app/irscope/commands/LineText.h"

#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "core/support/Text.h"

namespace irscope {
namespace {

constexpr size_t maxLineBytes = 200;

void printLines(std::span<const NumberedLine> lines) {
  constexpr size_t mostLines = 40;
  for (const auto &[number, text] : lines.first(std::min(lines.size(), mostLines)))
    printText(fmt::format("{:>6}  {}\n", number, shortened(text, maxLineBytes)));
  if (lines.size() > mostLines)
    printText(fmt::format("        and {} more, which --json lists\n", lines.size() - mostLines));
}

void printSource(const LineReport &report) {
  if (!report.location)
    return printText("source: the log gives none\n");
  const SourceLocation &location = *report.location;
  if (!location.name.empty())
    printText(fmt::format("name: {}\n", shortened(location.name, maxLineBytes)));
  for (size_t i = 0; const SourceFrame &frame : location.frames) {
    printText(fmt::format("{}: {}{}\n", i == 0 ? "source" : "called from", frame.fileAndLine(),
                          frame.column == 0 ? "" : fmt::format(":{}", frame.column)));
    if (const std::optional<std::string> &text = report.sourceLines[i++])
      printLines({{{frame.line, std::string(trim(*text))}}});
  }
  if (report.isInferred)
    printText(fmt::format("({})\n", inferredLocationNote));
}

} // namespace

void printLineReport(const Trace &trace, const LineReport &report) {
  printText(fmt::format("{} {}\n", report.side == Side::Before ? "before" : "after",
                        describeStage(report.stage)));
  printLines({&report.line, 1});
  printSource(report);
  for (const std::optional<Counterparts> &counterparts : {report.before, report.after})
    if (counterparts) {
      printText(fmt::format("{}: {}\n", describePlace(trace, *counterparts),
                            describeBasis(*counterparts, report.location.has_value())));
      printLines(counterparts->lines);
    }
  if (report.ptx && report.ptx->empty())
    printText("PTX: no instruction comes from this line\n");
  for (const auto &[module, lines] : report.ptx.value_or(std::vector<PtxOfLine>())) {
    printText(fmt::format("PTX of {}:\n", module.empty() ? "the host part" : module));
    printLines(lines);
  }
}

} // namespace irscope
