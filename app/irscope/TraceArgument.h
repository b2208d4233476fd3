#pragma once

#include "app/irscope/Command.h"
#include "core/store/Trace.h"
#include "parser/Ingest.h"

namespace irscope {

/// The TRACE that most commands take first.
class TraceArgument {
public:
  Option option() { return {"TRACE", &path_, "A trace, a log, or - for standard input", true}; }
  Result<std::shared_ptr<const Trace>> open() const;

private:
  std::string path_;
};

/// Shows how far a long ingest has got, where standard error is a terminal, until it is destroyed.
class IngestProgress {
public:
  ~IngestProgress();
  IngestOptions options();

private:
  bool shown_ = false;
};

} // namespace irscope
