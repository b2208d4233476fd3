#include "ui/replay/ReplayReport.h"

#include "actions/replay/ReplayWords.h"
#include "actions/text/Words.h"
#include "replay/bundle/PtxLines.h"
#include "ui/common/PlainText.h"

namespace irscope::ui {
namespace {

QString whatWentWrong(ErrorKind kind) {
  switch (kind) {
  case ErrorKind::BadInput:
    return "needs other input";
  case ErrorKind::Unsupported:
    return "cannot be replayed";
  case ErrorKind::Fault:
    return "faulted";
  case ErrorKind::Timeout:
    return "ran out of time";
  case ErrorKind::Environment:
  case ErrorKind::Cancelled:
    break;
  }
  return "could not be run";
}

/// The start of a message; the Warnings tab has all of it.
QString excerpt(std::string_view message) {
  return displayText(message.substr(0, message.find('\n')), 240);
}

QString verdictOf(const Comparison &comparison, const QString &reference) {
  if (!comparison.agreement)
    return "It cannot be compared with " + reference + ": " + excerpt(comparison.reason);
  if (comparison.agreement == Agreement::Different)
    return "Its outputs differ from those of " + reference + ": " + excerpt(comparison.reason);
  return "Its outputs are " + displayText(outcomeOf(comparison)) + " to those of " + reference;
}

Notice noticeOf(const Answer<RunReport> &answer, const QString &subject, const QString &reference) {
  const Replay &replay = answer.value.replay;
  const Tone tone = toneOf(answer.status);
  const QString place =
      replay.device.empty()
          ? QString()
          : " on " + displayText(describeDevice(replay.device, replay.deviceDescription));
  if (replay.error)
    return {tone, subject + ' ' + whatWentWrong(replay.error->kind) + place,
            excerpt(replay.error->message)};
  const QString launches = replay.launches.empty()
                               ? "no kernel was launched"
                               : counted(replay.launchCount, "launch", "launches");
  QStringList details;
  if (answer.value.comparison)
    details << verdictOf(*answer.value.comparison, reference) + '.';
  if (!replay.caveats.empty())
    details << excerpt(replay.caveats.front().message);
  return {tone,
          subject + " ran" + place + ": " + launches + ", " +
              displayText(fidelityOf(replay.caveats)),
          details.join(' ')};
}

std::vector<ReplayReport::OutputFacts> takeOutputFacts(RunReport &run) {
  std::vector<ReplayReport::OutputFacts> all;
  all.reserve(run.replay.outputs.size());
  for (const Output &output : run.replay.outputs)
    all.push_back({displayText(summarize(output.value))});
  for (auto &[output, referenceOutput, arrays, differs] : differencesOf(run)) {
    ReplayReport::OutputFacts &facts = all[output];
    facts.difference = std::make_shared<const ArrayDifference>(ArrayDifference{
        std::move(run.referenceOutputs[referenceOutput].value), std::move(differs)});
    if (arrays.differingCount > 0) {
      facts.firstDifference = arrays.firstPosition;
      facts.summary.prepend(counted(arrays.differingCount, "element differs", "elements differ") +
                            " · ");
    }
  }
  return all;
}

} // namespace

std::vector<PtxListing> listingsOf(const Bundle &bundle) {
  std::vector<PtxListing> listings;
  listings.reserve(bundle.modules.size() + 1);
  for (const KernelModule &module : bundle.modules)
    listings.push_back({displayText(module.name, 80), textDocument(module.ptx, Language::Ptx),
                        stageLinesOf(module.ptx)});
  listings.push_back(
      {"Host part", textDocument(bundle.hostPtx, Language::Ptx), stageLinesOf(bundle.hostPtx)});
  return listings;
}

ReplayReport reportOn(Answer<RunReport> answer, const QString &subject, const QString &reference) {
  ReplayReport report{.notice = noticeOf(answer, subject, reference),
                      .outputs = takeOutputFacts(answer.value)};
  report.replay = std::make_shared<const Replay>(std::move(answer.value.replay));
  const Replay &replay = *report.replay;
  if (replay.bundle)
    report.listings = listingsOf(*replay.bundle);

  std::string messages;
  const auto add = [&](const char *label, const std::string &message) {
    messages += label + message + "\n\n";
    ++report.messageCount;
  };
  if (replay.error)
    add("error: ", replay.error->message);
  for (const Caveat &caveat : answer.caveats)
    add(caveat.kind == CaveatKind::Note ? "warning: " : "", describeCaveat(caveat));
  report.messages = textDocument(messages, Language::Plain);
  report.printed = textDocument(replay.printed, Language::Plain);
  return report;
}

} // namespace irscope::ui
