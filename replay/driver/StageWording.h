#pragma once

#include "replay/driver/StageLines.h"
#include "replay/driver/StageOperation.h"

namespace irscope {

struct Bundle;
struct CompileRequest;

/// Says what a run reports in the terms of one stage. Any thread may read it.
class StageWording {
public:
  /// Costs a pass over the module. `lines` are those of that side of the stage.
  StageWording(const Trace &trace, int stage, Side side, StageLines lines);
  /// For the bundles that the request gives for this entry.
  static Result<StageWording> of(const Trace &trace, const CompileRequest &request,
                                 const std::string &entry);

  const StageLines &lines() const { return lines_; }
  /// None for line 0, and for one that the module lacks.
  std::optional<StageOperation> operationAt(uint32_t moduleLine) const;

  enum class Numbers {
    Shown,
    LeftOut, ///< For a message that all stages with this module share.
  };
  /// Puts the operation in the place of each LineMention.
  std::string reword(std::string_view message, Numbers numbers = Numbers::Shown) const;
  /// With the lines that `show` prints, for a bundle that leaves irscope.
  Bundle withShownLines(Bundle bundle) const;

private:
  StageLines lines_;
  TextLocations inModule_;
  TextLocations inShown_;
};

} // namespace irscope
