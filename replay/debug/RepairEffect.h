#pragma once

#include "replay/debug/Repairs.h"
#include "replay/debug/WrongOperation.h"

namespace irscope {

/// For each repair, the first run of its operation on which it makes a difference.
Result<std::vector<SuspectOperation>>
explainRepairs(const TappedCode &code, std::span<const Repair> repairs, const MutantRunner &runner);

} // namespace irscope
