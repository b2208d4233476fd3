#pragma once

#include "record/RecordOptions.h"
#include "record/RecordingSink.h"

#include <map>
#include <memory>

namespace irscope {

/// Captures the kernels that Triton compiles and launches in any Python that a command starts.
class ScriptCapture {
public:
  /// `options` must outlive it. What it puts on disk is private, and goes when it does.
  static Result<std::unique_ptr<ScriptCapture>> prepare(const RecordOptions &options);
  virtual ~ScriptCapture() = default;

  /// The user's command, where `env` in it keeps the variables below.
  virtual std::vector<std::string> command() const = 0;
  /// Holds the Python that captures.
  virtual std::filesystem::path moduleFolder() const = 0;
  /// The variables to set for the command.
  virtual std::map<std::string, std::string> environment() const = 0;
  /// Call it once the command has ended, however it did. `errors` is the last of its standard
  /// error, where a compile that it died in has left its report.
  virtual Result<void> deliver(RecordingSink &sink, std::string_view errors) = 0;
};

} // namespace irscope
