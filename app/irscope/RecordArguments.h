#pragma once

#include "actions/RecordAction.h"
#include "app/irscope/TraceArgument.h"

namespace irscope {

/// The `-- COMMAND...` of `record`, `bisect` and `explain`, and the options that go with it.
class RecordArguments {
public:
  /// They point into this object. With `isOptional`, a TRACE may take the command's place.
  std::vector<Option> options(bool isOptional);
  /// For a command that has no `--arch` of its own.
  Option architectureOption();
  void setArchitecture(std::string architecture) {
    options_.architecture = std::move(architecture);
  }

  /// Runs the command. With `json`, its standard output goes to standard error. Ctrl-C ends only
  /// the command.
  Result<Answer<RecordedRun>> record(bool json);
  /// In place of a command: see RecordOptions::attach.
  void attach(decltype(RecordOptions::attach) wait) { options_.attach = std::move(wait); }
  /// Opens the trace, or else records one and says so on standard error.
  Result<LoadedLog> openOrRecord(const TraceArgument &trace, bool json);
  bool wasInterrupted() const { return wasInterrupted_; }
  /// Where the trace went, once one is recorded.
  const std::optional<std::filesystem::path> &recordedFile() const { return recordedFile_; }
  /// Adds what the command may read, and the trace that it is to leave.
  std::vector<std::filesystem::path> withFilesNamed(std::vector<std::filesystem::path> files) const;

private:
  RecordOptions options_;
  std::string output_;
  uint64_t tensorMiB_ = options_.tensorBytes >> 20;
  bool wasInterrupted_ = false;
  std::optional<std::filesystem::path> recordedFile_;
};

} // namespace irscope
