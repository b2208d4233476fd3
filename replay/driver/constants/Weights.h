#pragma once

#include "replay/driver/constants/ConstantHistory.h"

namespace irscope {

/// Finds the data that the stages of a trace only name: elided constants, resources and parameters.
/// It keeps large data out of their text, too. Any thread may use it.
class Weights {
public:
  /// Each of `parameterFiles` is spelled as for `--parameters`. Fails with BadInput where one
  /// cannot be read. `trace` must outlive it.
  static Result<std::shared_ptr<Weights>> open(const Trace &trace,
                                               const std::vector<std::string> &parameterFiles);

  Weights(const Trace &trace, std::vector<SuppliedConstant> parameters)
      : trace_(trace), store_(trace), history_(trace, store_), parameters_(std::move(parameters)) {}

  /// Gives each resource that is large or lacks its data a name that supply() knows, and drops the
  /// large data. `module` stands on that side of the stage. To do it again changes nothing.
  Result<ReplayModule> withNames(int stage, Side side, ReplayModule module);

  /// All that an entry of such a text may need, encoded for irscope-compile; empty where that is
  /// nothing.
  Result<std::string> supply(std::string_view text, const std::string &entry);

  ConstantHistory &history() { return history_; }

private:
  Result<void> addParametersOfTrace();

  const Trace &trace_;
  ConstantStore store_;
  ConstantHistory history_;
  /// Those of the files and then, once a stage has needed any, the made-up ones.
  std::vector<SuppliedConstant> parameters_;
  std::once_flag parametersRead_;
  Result<void> parametersOutcome_;
};

/// Whether the text refers to a parameter, in any producer's way.
bool mentionsParameter(std::string_view text);

} // namespace irscope
