#pragma once

#include "actions/replay/BisectAction.h"
#include "app/irscope/DiffOptions.h"

namespace irscope {

void printBisection(const Trace &trace, const BisectReport &report, const DiffOptions &diffOptions);

} // namespace irscope
