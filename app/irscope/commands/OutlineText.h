#pragma once

#include "actions/stages/LogOutline.h"

namespace irscope {

/// Unless `allUnits`, it lists only the units that failed or changed most, to fit a screen.
void printOutline(const Trace &trace, const LogOutline &outline, bool allUnits);

} // namespace irscope
