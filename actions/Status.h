#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"

// An action is one thing that a user can ask. It takes a plain request, prints nothing, blocks, and
// may be called from any thread. All its words may quote a log, and are not yet escaped. Its
// toJson() gives one document, in ASCII and without a final line end.

namespace irscope {

/// How a question ended. The exit status and the tone of the window's banner both follow from it.
enum class Status : uint8_t {
  Done,
  Qualified,     ///< Done, with a reservation: an approximate replay, an unknown verdict.
  CompileFailed, ///< Done, and the answer is a failure that the compiler itself reported.
  Finding,       ///< irscope found a fault, a culprit or a difference.
  BadInput,      ///< Bad usage, or input that cannot be read.
  Incomplete,    ///< The log does not show it, or it cannot be run or checked in full.
  Failed,        ///< irscope or its surroundings failed, or the user stopped it.
};

template <typename T> struct Answer {
  T value;
  Status status = Status::Done;
  /// What the user should know beside the value. A plain warning has the kind Note.
  Caveats caveats;
};

constexpr Status statusOf(ErrorKind kind) {
  switch (kind) {
  case ErrorKind::Fault:
  case ErrorKind::Timeout:
    return Status::Finding;
  case ErrorKind::BadInput:
    return Status::BadInput;
  case ErrorKind::Unsupported:
    return Status::Incomplete;
  case ErrorKind::Environment:
  case ErrorKind::Cancelled:
    break;
  }
  return Status::Failed;
}

constexpr int exitStatus(Status status) {
  switch (status) {
  case Status::Done:
  case Status::Qualified:
  case Status::CompileFailed:
    return 0;
  case Status::Finding:
    return exitStatus(ErrorKind::Fault);
  case Status::BadInput:
    return exitStatus(ErrorKind::BadInput);
  case Status::Incomplete:
    return exitStatus(ErrorKind::Unsupported);
  case Status::Failed:
    break;
  }
  return exitStatus(ErrorKind::Environment);
}

/// Done, or Qualified where there are caveats.
template <typename T> Answer<T> answerOf(T value, Caveats caveats = {}) {
  const Status status = caveats.empty() ? Status::Done : Status::Qualified;
  return {std::move(value), status, std::move(caveats)};
}

inline void addNotes(Caveats &caveats, const std::vector<std::string> &warnings) {
  for (const std::string &warning : warnings)
    caveats.push_back({CaveatKind::Note, warning});
}

inline Caveats notesOf(const std::vector<std::string> &warnings) {
  Caveats caveats;
  addNotes(caveats, warnings);
  return caveats;
}

} // namespace irscope
