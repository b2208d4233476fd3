#pragma once

#include "actions/stages/LineAction.h"

namespace irscope {

void printLineReport(const Trace &trace, const LineReport &report);

} // namespace irscope
