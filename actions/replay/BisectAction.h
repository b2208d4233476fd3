#pragma once

#include "actions/replay/BisectAdvice.h"
#include "actions/replay/ReplayAction.h"

namespace irscope {

struct BisectReport {
  Bisection bisection;
  /// What was asked: see BisectRequest.
  bool byTime = false;
  bool hasExpected = false;
  ReplayRequest asked;

  /// The one that decided the outcome.
  const EntryBisection &decisive() const { return bisection.entries.front(); }
};

/// A Finding where there is a culprit, and Incomplete where any pass went unchecked. See
/// bisectRequestOf() for the request.
Result<Answer<BisectReport>> findCulprit(const Trace &trace, BisectRequest request,
                                         const std::stop_token &stop = {});

std::string toJson(const Trace &trace, const BisectReport &report);
/// With the same fields, for a bisection that could not take place.
std::string failedBisectionToJson(const Error &error);

/// `Culprit`, `Agree`, `Partial` or `Inconclusive`.
std::string_view headlineOf(BisectOutcome outcome);

/// The user's files, for the commands that a report quotes. Either may be empty.
struct TraceNames {
  std::string trace;
  /// That of `--input`.
  std::string input;
};

/// The command that shows what is wrong at the culprit, which the report must have.
std::string replayCommandOf(const BisectReport &report, const TraceNames &names);

struct CulpritChange {
  /// `What CSE (cse) changed in func.func @f (line 12 of the log)`.
  std::string heading;
  Diff diff;
  /// `irscope diff run.irdb 3`.
  std::string command;
  /// The row of the first wrong operation; 0 where there is none.
  size_t operationRow = 0;
};

/// None where the log shows no difference. It costs a diff.
std::optional<CulpritChange> changeOf(const Trace &trace, const Culprit &culprit,
                                      const TraceNames &names);

/// What to compare a run of the culprit with, to see the elements that the bisection counted. None
/// where it blames no difference from an earlier stage.
std::optional<ReferenceRun> referenceFor(const Culprit &culprit);

} // namespace irscope
