#include "actions/export/BugReport.h"

#include "actions/export/Exports.h"
#include "actions/export/HtmlPage.h"
#include "actions/export/StageFiles.h"
#include "actions/replay/BisectText.h"
#include "actions/replay/DoctorAction.h"
#include "actions/replay/ReplayFiles.h"
#include "actions/replay/ReplayWords.h"
#include "actions/text/Table.h"
#include "actions/text/Words.h"
#include "core/trace/ShippedStage.h"

namespace irscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t shownElements = 64;
constexpr size_t maxReproducerBytes = 1 << 20;

std::string sectionOf(std::string_view heading, std::string_view text) {
  return fmt::format("{}<pre>{}</pre>\n",
                     heading.empty() ? "" : fmt::format("<h2>{}</h2>\n", escapedHtml(heading)),
                     escapedHtml(text));
}

std::string remarkOf(std::string_view text) {
  return fmt::format("<p class=quiet>{}</p>\n", escapedHtml(text));
}

std::string changeToHtml(const CulpritChange &change) {
  const int wrongLine =
      change.operationRow != 0 ? change.diff.rows[change.operationRow].after.number : 0;
  return fmt::format("<h2>{}</h2>\n{}\n", escapedHtml(change.heading),
                     diffToHtml(change.diff, wrongLine));
}

ReplayRequest replayOfCulprit(const BisectReport &report) {
  const Culprit &culprit = *report.decisive().culprit;
  ReplayRequest request = report.asked;
  request.compile.stage = culprit.firstBad;
  request.compile.entry = culprit.input.entry;
  request.compile.launch = culprit.input.launch;
  request.seed = culprit.input.seed;
  if (culprit.input.recordedLaunch != 0)
    request.launch = culprit.input.recordedLaunch;
  request.arguments.clear();
  for (const ReplayInput::Argument &argument : culprit.input.arguments)
    request.arguments[argument.number] = argument.value;
  return request;
}

Result<std::string> describeInput(const Trace &trace, const BisectReport &report,
                                  const std::stop_token &stop) {
  ReplayRequest request = replayOfCulprit(report);
  request.compile.stop = stop;
  const Job job = TRY(prepareJob(trace, request));
  const Signature &signature = job.bundle.signature;
  std::string text = describeSignature(signature) + '\n';
  for (size_t number = 0; number < job.arguments.size(); ++number) {
    const Array &array = job.arguments[number];
    const auto given = request.arguments.find(static_cast<int>(number));
    const bool isUsers = given != request.arguments.end() ? !fileOfArgument(given->second).empty()
                                                          : !trace.launches().empty();
    const std::string &name = signature.arguments[number].name;
    text += fmt::format("{}{} = ", argumentName(number), name.empty() ? "" : " (" + name + ")");
    if (array.shape.empty())
      text += formatElement(array, 0);
    else if (isUsers)
      text += formatShape(array.shape, array.type) + ", your own data, which this page leaves out";
    else
      text += formatShape(array.shape, array.type) + ' ' + listElements(array, shownElements);
    text += '\n';
  }
  return text;
}

Result<std::string> reproducerToHtml(const LoadedLog &log, const BisectReport &report,
                                     const std::stop_token &stop) {
  const Culprit &culprit = *report.decisive().culprit;
  if (culprit.suspects.size() != 1 || isShipped(TRY(log.trace().stage(culprit.suspects.front()))))
    return fail(ErrorKind::Unsupported, "no single pass is to blame");
  const Stage stage = TRY(log.trace().stage(culprit.suspects.front()));
  const std::string file =
      fs::path("reproducer").replace_extension(fs::path(fileNameOf(stage, 1)).extension());
  const auto [exported, status, caveats] =
      TRY(exportReproducer(log, {stage.index, file, report.asked.compile.programFolder}, stop));
  const Reproducer &reproducer = exported.reproducer;
  std::string html = sectionOf("To run the pass alone", reproducer.command.text());
  for (const Caveat &caveat : caveats)
    html += remarkOf(caveat.message);
  if (reproducer.text.size() > maxReproducerBytes)
    return html + remarkOf(fmt::format("{} is too large for this page. `irscope export TRACE "
                                       "--reproducer {}` writes it.",
                                       file, stage.index));
  return html + fmt::format("<details><summary>{}</summary>{}</details>\n", escapedHtml(file),
                            sectionOf("", reproducer.text));
}

std::string describeVersions(const Trace &trace, const BisectReport &report,
                             const std::stop_token &stop) {
  const Installation installation =
      checkInstallation(report.asked.compile.programFolder, stop).value.installation;
  const Recording recording = trace.recording().value_or(
      Recording{.compiler = "unknown, since a saved log does not state it"});
  std::vector<std::vector<std::string>> rows{
      {"compiler", recording.compiler},
      {"command", recording.command},
      {"settings", recording.settings},
      {"irscope", IRSCOPE_VERSION},
      {"replayed with",
       installation.toolchain ? "LLVM and MLIR " + installation.toolchain->llvmVersion : ""},
      {"ptxas", installation.ptxasVersion}};
  std::erase_if(rows, [](const auto &row) { return row.back().empty(); });
  return tableOf("ll", rows);
}

} // namespace

Result<std::string> makeBugReport(const LoadedLog &log, const BisectReport &report,
                                  const TraceNames &names, const std::stop_token &stop) {
  const Trace &trace = log.trace();
  // Its reader has the files beside the page, and none of the user's folders.
  const TraceNames attached{fs::path(names.trace).filename(), fs::path(names.input).filename()};
  std::string html;
  const std::vector<ReportSection> sections = describeBisection(trace, report, attached);
  for (const auto &[heading, text, change] : std::span(sections).subspan(1))
    html += change ? changeToHtml(*change) : sectionOf(heading, text);
  if (report.decisive().culprit) {
    const Result<std::string> input = describeInput(trace, report, stop);
    html += input ? sectionOf("Input", *input)
                  : remarkOf("The input cannot be shown: " + input.error().message);
    const Result<std::string> reproducer = reproducerToHtml(log, report, stop);
    html += reproducer ? *reproducer
                       : remarkOf("There is no reproducer: " + reproducer.error().message);
  }
  html += sectionOf("Versions", describeVersions(trace, report, stop));
  if (stop.stop_requested())
    return fail(ErrorKind::Cancelled, "cancelled");
  return htmlPageOf(
      fmt::format("{}: {}", headlineOf(report.bisection.outcome), report.bisection.summary), html);
}

} // namespace irscope
