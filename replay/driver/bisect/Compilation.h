#pragma once

#include "replay/driver/bisect/Trial.h"

#include <set>

namespace irscope::bisection {

/// The stages of one compilation that a request covers.
struct Compilation {
  int number = 1;
  /// Never empty. They point into the trace.
  std::vector<const Stage *> stages;
  /// Where the log shows what the first of them started from.
  std::optional<Point> input;
};

/// Fails with BadInput where the limits leave no stage.
Result<std::vector<Compilation>> compilationsOf(const Trace &trace, std::optional<int> from,
                                                std::optional<int> to);

/// A function, kernel or dispatch to check.
struct Entry {
  Signature signature;
  /// A stage that shows it.
  Point seenAt;
  /// No earlier stage has it.
  int firstStage = 0;
  /// The names of the entries that were found together with it, its own among them. None calls
  /// another.
  std::shared_ptr<const std::set<std::string>> family;
};

/// Machine IR, which never runs, is left out.
std::vector<Point> pointsOf(const Compilation &compilation, const Entry &entry = {});

/// Whether the stage's dump is of the whole program.
Result<bool> showsWholeProgram(const Trace &trace, int stage);

/// The wrapper that may have run a stage, in a log that shows no nesting; 0 for none.
Result<int> likelyWrapperOf(const Trace &trace, const Stage &stage);

} // namespace irscope::bisection
