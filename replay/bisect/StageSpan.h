#pragma once

#include "replay/bisect/PassScope.h"
#include "replay/bisect/RunResult.h"

#include <set>

namespace irscope::bisection {

/// The stages of one compilation that a request covers.
struct StageSpan {
  int number = 1;
  /// Never empty. They point into the trace.
  std::vector<const Stage *> stages;
  /// Where the log shows what the first of them started from.
  std::optional<ProbePoint> input;
  /// The request starts here on purpose, so the first stage's own pass is not asked about.
  bool startsAtResult = false;
  std::shared_ptr<const PassScopes> scopes;
  /// The recorded launches to run them on. They point into the trace.
  std::vector<const RecordedLaunch *> launches;

  /// Where these are the stages of a nested compile, the first of all; else 0.
  int nestedStart = 0;
  /// The compiles that are nested in this one, as far as the request covers them.
  std::vector<StageSpan> nested;

  /// What is left of it from the result of one of its stages on.
  StageSpan from(int stage) const;

  /// The same without the stages after that one.
  StageSpan upTo(int stage) const;
};

/// Fails with BadInput where the limits leave no stage.
Result<std::vector<StageSpan>> compilationsOf(const Trace &trace, std::optional<int> from,
                                              std::optional<int> to);

/// A function, kernel or dispatch to check.
struct Entry {
  Signature signature;
  /// No earlier stage has it.
  int firstStage = 0;
  /// The first stage whose dump defines it; 0 for none.
  int definedAt = 0;
  /// The names of the entries that were found together with it, its own among them. None calls
  /// another.
  std::shared_ptr<const std::set<std::string>> family;
  /// It is a piece of another entry, such as a dispatch of a program, and so says nothing of passes
  /// that ran on more than itself.
  bool isPiece = false;
  /// It looks like an entry only until a later dump shows its caller.
  bool isCallee = false;
  /// The stages that ran on a part of the program that does not hold it.
  std::set<int> foreignStages;
  /// By stage, where it is not the usual one.
  std::map<int, ProbePoint::Priority> priorities;
};

/// Whether the log leaves open that the stage's pass changed the entry's code.
bool mayChange(const Stage &stage, const Entry &entry);

/// Machine IR, which never runs, is left out.
std::vector<ProbePoint> pointsOf(const StageSpan &compilation, const Entry &entry = {});

/// Whether the stage's dump is of the whole program.
Result<bool> showsWholeProgram(const Trace &trace, int stage);

/// Whether the whole pipeline starts over at the stage, whose input no dump shows. It may then be
/// on another program, as with `--split-input-file`.
Result<bool> mayStartAnotherProgram(const Trace &trace, const Stage &stage);

/// The wrapper that may have run a stage, in a log that shows no nesting; 0 for none.
Result<int> likelyWrapperOf(const Trace &trace, const Stage &stage);

} // namespace irscope::bisection
