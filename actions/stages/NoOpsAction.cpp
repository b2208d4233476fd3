#include "actions/stages/NoOpsAction.h"

namespace irscope {
namespace {

/// A spreadsheet would run a field that starts like a formula.
std::string csvField(const std::string &text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text)
    field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

} // namespace

Answer<NoOpsReport> countNoOps(const Trace &trace) {
  return answerOf(NoOpsReport{totalsByPass(trace.stages())});
}

std::string toCsv(const NoOpsReport &report) {
  std::string csv = "pass,argument,runs,noops,changed,unknown,failed,wrapper\n";
  for (const PassTotals &one : report.passes)
    csv += fmt::format("{},{},{},{},{},{},{},{}\n", csvField(one.pass), csvField(one.argument),
                       one.runs, one.noOps, one.changed, one.unknown, one.failed, one.wrapper);
  return csv;
}

std::string describeNoOps(const NoOpsReport &report) {
  int runs = 0;
  int noOps = 0;
  int idlePasses = 0;
  for (const PassTotals &totals : report.passes) {
    runs += totals.runs;
    noOps += totals.noOps;
    idlePasses += totals.noOps == totals.runs ? 1 : 0;
  }
  return fmt::format("{} of {} runs did nothing, wrappers and failed runs aside; {} of {} passes "
                     "did nothing in any run",
                     noOps, runs, idlePasses, report.passes.size());
}

} // namespace irscope
