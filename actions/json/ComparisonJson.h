#pragma once

#include "actions/json/JsonFields.h"
#include "replay/driver/Comparison.h"

namespace irscope {

Json comparisonToJson(const Comparison &comparison);

} // namespace irscope
