#pragma once

#include "replay/bundle/Mutants.h"
#include "replay/debug/Execution.h"

#include <functional>

namespace irscope {

struct Slice;
class StageCode;

struct SuspectOperation {
  Execution execution;
  /// What it gives once repaired, or else what the earlier stage computed in its place; may be
  /// empty.
  std::string expected;
  /// A change of it that makes the results right, as in `with %1 in place of %0`; may be empty.
  std::string repair;
};

/// Where a stage first goes wrong.
struct WrongOperation {
  int stage = 0;
  /// The likeliest first; from one to three.
  std::vector<SuspectOperation> suspects;
  /// The first is far likelier than any other.
  bool isSure = false;
  /// No value is wrong: the suspects are the two sides of a race or the like.
  bool isConflict = false;
  /// The output element that was followed, such as `arg0[6]`; empty for a fault or printed text.
  std::string element;
  /// The condition by which a thread did not store that element, though it had its address.
  std::optional<Execution> guard;
};

/// Runs mutants of the later stage, and compares their outputs with the earlier's.
struct MutantRunner {
  /// Of the bundle that it runs, sorted.
  std::vector<Tap> taps;
  /// How many mutants there is time for.
  size_t capacity = 0;
  /// Gives one result for each. Input 0 is that of the slices, and the others are like it. It fails
  /// where there is no such other, or the earlier stage does not run on it.
  std::function<Result<MutantResults>(std::vector<Mutant>, size_t input)> run;
  size_t inputCount = 1;
};

/// What is known of the last stage that is right and of the first that is not.
struct Evidence {
  /// Of one criterion.
  const Slice &good;
  const Slice &bad;
  /// The former's module.
  std::string_view earlierText;
  /// Gives the line at which the latter has undefined behaviour or makes poison, or 0.
  std::function<Result<uint32_t>()> findUndefinedLine;
};

/// `code` is that of the wrong stage. Fails with Unsupported where no line can be told from the
/// others, and with Cancelled.
Result<WrongOperation> findWrongOperation(const Evidence &evidence, const StageCode &code,
                                          const MutantRunner &runner);

} // namespace irscope
