#pragma once

#include "app/irscope/commands/StageOptions.h"

namespace irscope {

/// The options with which `replay`, `bundle` and `bisect` say what to run a stage on.
class InputOptions {
public:
  /// They point into this object.
  std::vector<Option> options();
  /// With those that say where to run it.
  std::vector<Option> optionsWithDevice();
  /// A request for the stage with these inputs. Fails with BadInput.
  Result<ReplayRequest> checkedRequest(const StageOptions &stage) const;

private:
  InputSettings settings_;
  uint64_t seed_ = 0;
  std::string device_ = "auto";
  std::string runner_;
};

} // namespace irscope
