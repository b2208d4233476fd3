#pragma once

#include "core/query/module/ModuleReader.h"

namespace irscope {

const ModuleReader &mlirModuleReader();

} // namespace irscope
