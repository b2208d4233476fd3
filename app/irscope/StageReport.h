#pragma once

#include "app/irscope/Console.h"
#include "core/store/Stage.h"

#include <span>

namespace irscope {

/// `changed`, `no-op, wrapper`, `changed, FAILED`.
std::string describeVerdict(const Stage &stage);

/// `CSE (cse)`.
std::string describePass(const std::string &pass, const std::string &argument);

/// `func.func @f`.
std::string describeUnit(const Stage &stage);

/// `150 stages: 13 changed, 136 no-op, 1 unknown; 3 failed`.
std::string describeTotals(std::span<const Stage> stages);

Json stageToJson(const Stage &stage);

} // namespace irscope
