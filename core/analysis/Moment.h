#pragma once

#include "core/analysis/ProgramState.h"
#include "core/analysis/StageText.h"

namespace irscope {

/// The program on one side of a stage.
struct Moment {
  ProgramState state;
  Snapshot snapshot;
};

/// Costs a row for each dump since the root's last. Fails with Unsupported, giving the reason,
/// where the log does not show that side.
Result<Moment> momentOf(const Trace &trace, int stage, Side side);

/// `units` as the body of a module, under the aliases and resources in `margins`.
Result<std::string> renderInModule(const PieceStore &pieces, const std::vector<UnitPtr> &units,
                                   const Margins &margins);

/// The whole program as one module.
Result<std::string> renderProgram(const PieceStore &pieces, const ProgramState &state);

} // namespace irscope
