#pragma once

#include "actions/text/Words.h"
#include "app/irscope/Console.h"

namespace irscope {

Json stageToJson(const Stage &stage);
Json diagnosticToJson(const Diagnostic &diagnostic);
Json originToJson(LineOrigin origin);

} // namespace irscope
