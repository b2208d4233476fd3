#include "record/TraceRecorder.h"

#include "core/ir/Crashes.h"
#include "core/support/ShellWords.h"
#include "core/support/Text.h"
#include "core/support/UserFolders.h"
#include "parser/source/TerminalCodes.h"
#include "parser/source/TextDecoder.h"

#include <cstring>

namespace irscope {
namespace {

/// Variables that `env` sets lose their values, which may be secret.
std::string textOf(const std::vector<std::string> &words) {
  std::vector<std::string> shown;
  bool isVariable = false;
  for (const std::string &word : words) {
    const size_t sign = word.find('=');
    const bool isAssignment = isVariable && sign != std::string::npos && !word.starts_with('-');
    shown.push_back(isAssignment ? word.substr(0, sign) + "=..." : word);
    isVariable |= std::filesystem::path(word).filename() == "env";
  }
  return commandLineOf(shown);
}

} // namespace

Result<void> TraceRecorder::treatRest(Rest rest) {
  TRY(splitter_.finish());
  rest_ = rest;
  return {};
}

Result<void> TraceRecorder::noteSignal(int signal) {
  TRY(treatRest(Rest::Stored));
  if (signal == 0 || hasCrashReport_)
    return {};
  return addLog(fmt::format("{}{} ({})\n", endedBySignal, signal, strsignal(signal)));
}

Result<int> TraceRecorder::beginCompilation() {
  TRY(splitter_.finish());
  return builder_.beginCompilation();
}

Result<void> TraceRecorder::addLog(std::string_view text) {
  logBytes_ += text.size();
  if (const auto now = std::chrono::steady_clock::now();
      options_.onProgress && now >= nextProgress_) {
    nextProgress_ = now + std::chrono::milliseconds(100);
    options_.onProgress(dumpCount_, logBytes_);
  }
  return splitter_.feed(text);
}

void TraceRecorder::describeCompiler(std::string version, std::string settings) {
  recording_.compiler = std::move(version);
  recording_.settings = std::move(settings);
}

Result<std::unique_ptr<TraceWriter>> TraceRecorder::commit(int commandStatus) {
  const std::string program = std::filesystem::path(options_.command.front()).filename();
  TRY(splitter_.finish());
  recording_.command = textOf(options_.command);
  recording_.commandStatus = commandStatus;
  // A stop request has ended the command, and must not lose what it did.
  TRY(builder_.commit({.sourceName = "the recording of " + program, .recording = recording_},
                      WrapperTable(userWrappers()), {}));
  return std::move(writer_);
}

Result<void> TraceRecorder::onDump(const RawDump &dump) {
  if (std::exchange(firstIsInput_, false) && dump.header.phase == Phase::Before)
    TRY(builder_.addInput(dump));
  ++dumpCount_;
  hasCrashReport_ = false;
  return builder_.onDump(dump);
}

Result<void> TraceRecorder::onOther(std::string_view text, int64_t line) {
  if (rest_ == Rest::StoredAfterDump && dumpCount_ == 0)
    return {};
  // Blank lines alone only set one dump off from the next.
  if (trim(text).empty())
    return builder_.onOther(text, line);
  if (rest_ == Rest::Shown)
    options_.onErrors(text);
  TextDecoder decoder;
  TerminalCodes codes;
  const std::string_view plain = codes.apply(decoder.decode(text), /*atEnd=*/true);
  hasCrashReport_ |= std::ranges::any_of(splitLines(plain), startsCrash);
  return builder_.onOther(plain, line);
}

/// The compiler's threads are off, so these came between two dumps.
Result<void> TraceRecorder::onForeign(std::string_view text, int64_t line) {
  return onOther(text, line);
}

void TraceRecorder::onWarning(Warning warning) {
  if (rest_ != Rest::StoredAfterDump || dumpCount_ > 0)
    builder_.onWarning(std::move(warning));
}

} // namespace irscope
