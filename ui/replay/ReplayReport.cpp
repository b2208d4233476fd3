#include "ui/replay/ReplayReport.h"

#include "replay/driver/Comparison.h"
#include "ui/common/PlainText.h"

namespace irscope::ui {
namespace {

QString deviceOf(const Replay &replay) {
  return displayText(replay.device + " (" + replay.deviceDescription + ")");
}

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

Notice noticeOf(const Replay &replay, const QString &subject) {
  const QString place = replay.device.empty() ? QString() : " on " + deviceOf(replay);
  if (replay.error) {
    const ErrorKind kind = replay.error->kind;
    const bool refused = kind == ErrorKind::Unsupported || kind == ErrorKind::BadInput;
    return {refused ? Tone::Warning : Tone::Error, subject + ' ' + whatWentWrong(kind) + place,
            excerpt(replay.error->message)};
  }
  const QString launches =
      replay.launches.empty()
          ? "no kernel was launched"
          : counted(std::max<size_t>(replay.launchCount, replay.launches.size()), "launch",
                    "launches");
  const QString title = subject + " ran" + place + ": " + launches;
  if (!replay.caveats.empty())
    return {Tone::Warning, title + ", approximate", excerpt(replay.caveats.front().message)};
  return {Tone::Success, title + ", exact"};
}

} // namespace

std::vector<PtxListing> listingsOf(const Bundle &bundle) {
  std::vector<PtxListing> listings;
  listings.reserve(bundle.modules.size() + 1);
  for (const KernelModule &module : bundle.modules)
    listings.push_back({displayText(module.name, 80), textDocument(module.ptx, Language::Ptx)});
  listings.push_back({"Host part", textDocument(bundle.hostPtx, Language::Ptx)});
  return listings;
}

ReplayReport reportOn(Replay finished, const QString &subject) {
  ReplayReport report{.replay = std::make_shared<const Replay>(std::move(finished))};
  const Replay &replay = *report.replay;
  report.notice = noticeOf(replay, subject);
  for (const Output &output : replay.outputs)
    report.outputs.push_back({displayText(summarize(output.value))});
  if (replay.bundle)
    report.listings = listingsOf(*replay.bundle);

  std::string messages;
  const auto add = [&](const char *label, const std::string &message) {
    messages += label + message + "\n\n";
    ++report.messageCount;
  };
  if (replay.error)
    add("error: ", replay.error->message);
  for (const std::string &approximation : messagesOf(replay.caveats))
    add("approximate: ", approximation);
  for (const std::string &warning : replay.warnings)
    add("warning: ", warning);
  report.messages = textDocument(messages, Language::Plain);
  report.printed = textDocument(replay.printed, Language::Plain);
  return report;
}

void addComparison(ReplayReport &report, Replay reference, const QString &name) {
  const Replay &replay = *report.replay;
  const Comparison comparison = compareReplays(reference, replay);
  Notice &notice = report.notice;
  QString verdict;
  if (!comparison.agreement) {
    notice.tone = Tone::Warning;
    verdict = "It cannot be compared with " + name + ": " + excerpt(comparison.reason);
  } else if (comparison.agreement == Agreement::Different) {
    notice.tone = Tone::Error;
    verdict = "Its outputs differ from those of " + name + ": " + excerpt(comparison.reason);
  } else {
    verdict =
        "Its outputs are " + displayText(nameOf(*comparison.agreement)) + " to those of " + name;
  }
  notice.detail = (verdict + ". " + notice.detail).trimmed();

  for (const OutputComparison &compared : comparison.outputs) {
    const auto expected = std::ranges::find(reference.outputs, compared.name, &Output::name);
    const auto actual = std::ranges::find(replay.outputs, compared.name, &Output::name);
    if (expected == reference.outputs.end() || actual == replay.outputs.end() ||
        expected->value.shape != actual->value.shape || expected->value.type != actual->value.type)
      continue;
    ReplayReport::OutputFacts &facts = report.outputs[actual - replay.outputs.begin()];
    std::vector<bool> differs = differingElements(expected->value, actual->value);
    facts.difference = std::make_shared<const ArrayDifference>(
        ArrayDifference{std::move(expected->value), std::move(differs)});
    if (const size_t count = compared.arrays.differingCount) {
      facts.firstDifference = compared.arrays.firstPosition;
      facts.summary.prepend(counted(count, "element differs", "elements differ") + " · ");
    }
  }
}

} // namespace irscope::ui
