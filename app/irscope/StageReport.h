#pragma once

#include "app/irscope/Console.h"
#include "report/Words.h"

namespace irscope {

Json stageToJson(const Stage &stage);
Json diagnosticToJson(const Diagnostic &diagnostic);
Json originToJson(LineOrigin origin);

} // namespace irscope
