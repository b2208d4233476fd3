#pragma once

#include "app/irscope/Command.h"
#include "core/trace/Trace.h"

namespace irscope {

using TracePair = std::pair<std::shared_ptr<const Trace>, std::shared_ptr<const Trace>>;

/// The TRACE that most commands take first.
class TraceArgument {
public:
  TraceArgument() = default;
  explicit TraceArgument(std::string path) : path_(std::move(path)) {}

  Option option() { return {"TRACE", &path_, "A trace, a log, or - for standard input", true}; }
  Option logOption() {
    return {"LOG", &path_, "A log, a folder of dumps, or - for standard input", true};
  }
  Option inputOption() {
    return {"--input", &input_, "The IR that the compiler started from, which becomes stage 0"};
  }

  /// The files that the command reads for it.
  std::vector<std::filesystem::path> paths() const { return {path_, input_}; }

  /// All print the trace's warnings.
  Result<std::shared_ptr<const Trace>> open() const;
  /// Reads both at once.
  Result<TracePair> openWith(const TraceArgument &other) const;
  Result<std::shared_ptr<const Trace>> ingestInto(const std::string &trace) const;

private:
  std::string path_;
  std::string input_;
};

} // namespace irscope
