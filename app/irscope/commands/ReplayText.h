#pragma once

#include "actions/replay/ReplayAction.h"

namespace irscope {

/// Writes all that is known of a replay to standard output, however far it got.
void printReplay(const RunReport &report);

} // namespace irscope
