#pragma once

#include "actions/json/JsonFields.h"
#include "replay/debug/WrongOperation.h"

namespace irscope {

/// The fields of the likeliest, and all of them as `candidates`.
Json wrongOperationToJson(const WrongOperation &operation);

} // namespace irscope
