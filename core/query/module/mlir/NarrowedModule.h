#pragma once

#include "core/query/module/StageText.h"

namespace irscope {

/// The program at a snapshot, without what a pass on the snapshot's unit has no use for; see
/// passInput().
Result<ReplayModule> narrowedModule(const Trace &trace, const Snapshot &snapshot);

} // namespace irscope
