#pragma once

#include "core/query/history/Blame.h"
#include "core/query/history/llvm/Breakage.h"

#include <map>

namespace irscope {

/// The operation that an error points at.
struct DiagnosticTarget {
  /// `linalg.generic`
  std::string name;
  /// It stands in comparableText() of the failed stage's unit, on this side and these lines,
  /// from 1.
  Side side = Side::After;
  int firstLine = 0;
  int lastLine = 0;
  /// Its first line, trimmed.
  std::string text;
  /// The operations around it, from the outermost.
  std::vector<std::string> enclosing;
  /// The first lines of others that fit the error just as well.
  std::vector<int> lookalikes;
  /// Of its first line; empty where only the stage's input shows it.
  LineHistory origins;
  /// The stages that left it as it was, but changed another operation of its name in the unit.
  std::vector<int> passedOverBy;
  /// For each of those that put the other into a new operation, its name: `scf.forall`.
  std::map<int, std::string> leftOutside;
};

struct Crash {
  /// The assertion or fatal error.
  std::string cause;
  /// The innermost frames that are the compiler's own.
  std::vector<std::string> frames;
  /// The command line, where the report has it.
  std::string command;
};

/// Why a compile failed. For one that did not, all is empty.
struct Explanation {
  /// The innermost failed stage. None where the compiler died before it printed the pass's header.
  /// For broken IR, it is the stage that broke it.
  std::optional<int> failed;
  /// That stage's pass, or else the one that the report of a crash names; else empty.
  std::string pass;
  /// No dump precedes the failure.
  bool beforeFirstDump = false;
  /// Those that failed because it did, from the innermost out.
  std::vector<int> wrappers;
  /// The innermost stages of the log's other failures.
  std::vector<int> otherFailures;
  std::vector<Diagnostic> diagnostics;
  std::optional<DiagnosticTarget> target;
  /// The stages that changed the failing unit, up to and with the failed one.
  std::vector<int> history;
  std::optional<Crash> crash;
  /// Where the crash is that of LLVM's verifier.
  std::optional<Breakage> breakage;
  /// Where the last IR before the failure is: a stage, and which side of it.
  std::optional<std::pair<int, Side>> lastGood;

  bool hasFailure() const { return failed || !diagnostics.empty(); }
};

/// Explains the log's first failure, or that of `stage`. Fails with BadInput where that did not
/// fail.
Result<Explanation> explainFailure(const Trace &trace, const History &history,
                                   std::optional<int> stage = {}, const std::stop_token &stop = {});

} // namespace irscope
