#pragma once

#include "core/analysis/LoggedDump.h"
#include "core/analysis/Wrappers.h"

#include <span>

namespace irscope {

/// Which unit of the program a dump shows.
struct Placement {
  UnitPath path;
  /// False where several units have the dump's name and the log does not settle which it is.
  bool certain = true;
};

/// Pairs one compilation's Before dumps with their After dumps, and finds which runs are nested in
/// which. A stage's `parent` is that stage's own dump; numbers and verdicts are still open.
std::vector<StageRecord> formStages(std::span<const LoggedDump> dumps,
                                    std::span<const Placement> placements,
                                    const WrapperTable &wrappers);

} // namespace irscope
