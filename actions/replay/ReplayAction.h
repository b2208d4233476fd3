#pragma once

#include "actions/Destination.h"
#include "actions/Status.h"
#include "replay/driver/Comparison.h"

namespace irscope {

/// An edited copy of what `show` prints of a stage, with or without `--whole`.
struct StageEdit {
  std::string text;
  /// What a message calls it.
  std::string name;
};

/// Another run of the entry, on the same inputs, to compare the outputs with.
struct ReferenceRun {
  int stage = 0;
  Side side = Side::After;
  Allowances allowances;
};

struct RunRequest {
  ReplayRequest replay;
  /// Runs in the place of the stage.
  std::optional<StageEdit> edit;
  /// Without one, an edit is compared with the original.
  std::optional<ReferenceRun> reference;
  /// A folder for the arrays; its path is empty for none.
  Destination outputs;
};

struct RunReport {
  int stage = 0;
  /// It holds any error, also one from before or after the run itself.
  Replay replay;
  /// None where there is no reference, or the replay did not end well.
  std::optional<Comparison> comparison;
  std::vector<Output> referenceOutputs;

  /// Whether there is nothing to tell but the error, which is the user's or irscope's own.
  bool isBareError() const;
};

/// Compiles a stage and runs it. It does not fail: the report has all that is known, however far
/// the run got. Outputs that differ from the reference's are a Finding, as a fault is.
Answer<RunReport> runStage(const Trace &trace, RunRequest request,
                           const std::stop_token &stop = {});

/// For a request that could not be made, so that it is reported as any other.
Answer<RunReport> failedRun(int stage, Error error);

std::string toJson(const RunReport &report);

/// Saves `NAME.npy` for each output of a replay, and for each tensor that went in.
Result<void> saveOutputs(const Replay &replay, const Destination &folder);

/// What `ptxas` said of the launch's kernel; null for nothing.
const KernelResources *resourcesOf(const Replay &replay, const Launch &launch);

struct OutputDifference {
  /// The output's place among the replay's, and among the reference's.
  size_t output = 0;
  size_t referenceOutput = 0;
  ArrayComparison arrays;
  /// For each element, whether the comparison counted it.
  std::vector<bool> differs;
};

/// For each compared output that has one type and shape in both runs. It reads every element.
std::vector<OutputDifference> differencesOf(const RunReport &report);

} // namespace irscope
