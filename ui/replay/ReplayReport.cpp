#include "ui/replay/ReplayReport.h"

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

Notice noticeOf(const Replay &replay, int stage) {
  const QString subject = QString("Stage %1 ").arg(stage);
  const QString place = replay.device.empty() ? QString() : " on " + deviceOf(replay);
  if (replay.error) {
    const ErrorKind kind = replay.error->kind;
    const bool refused = kind == ErrorKind::Unsupported || kind == ErrorKind::BadInput;
    return {refused ? Tone::Warning : Tone::Error, subject + whatWentWrong(kind) + place,
            excerpt(replay.error->message)};
  }
  const QString launches = replay.launches.empty()
                               ? "no kernel was launched"
                               : counted(replay.launches.size(), "launch", "launches");
  const QString title = subject + "ran" + place + ": " + launches;
  if (!replay.approximations.empty())
    return {Tone::Warning, title + ", approximate", excerpt(replay.approximations.front())};
  return {Tone::Success, title + ", exact"};
}

} // namespace

ReplayReport reportOn(Replay finished, int stage) {
  ReplayReport report{.replay = std::make_shared<const Replay>(std::move(finished))};
  const Replay &replay = *report.replay;
  report.notice = noticeOf(replay, stage);
  for (const Output &output : replay.outputs)
    report.summaries << displayText(output.name + "  " + summarize(output.value));
  if (replay.bundle) {
    for (const KernelModule &module : replay.bundle->modules) {
      report.listings.push_back({"Kernel module " + displayText(module.name, 80),
                                 textDocument(module.ptx, Language::Ptx)});
    }
    report.listings.push_back({"Host part", textDocument(replay.bundle->hostPtx, Language::Ptx)});
  }

  std::string messages;
  const auto add = [&](const char *label, const std::string &message) {
    messages += label + message + "\n\n";
    ++report.messageCount;
  };
  if (replay.error)
    add("error: ", replay.error->message);
  for (const std::string &approximation : replay.approximations)
    add("approximate: ", approximation);
  for (const std::string &warning : replay.warnings)
    add("warning: ", warning);
  report.messages = textDocument(messages, Language::Plain);
  report.printed = textDocument(replay.printed, Language::Plain);
  return report;
}

} // namespace irscope::ui
