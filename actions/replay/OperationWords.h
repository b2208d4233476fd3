#pragma once

#include "replay/debug/WrongOperation.h"

#include <span>

// The sentences about single operations of a run.

namespace irscope {

/// `line 14 (kernel.py:12)`.
std::string describeLine(const Execution &execution);
/// `in launch 1, block (0, 0, 0), thread (3, 0, 0), iteration 2`; empty where it did not run.
std::string describeWhen(const Execution &execution);
/// `%a = 2, %b = 3`, and the address of an access; may be empty.
std::string describeOperands(const Execution &execution);
/// `gives 5 from %a = 2, %b = 3, where it should give 6`; may be empty.
std::string describeResult(const Execution &execution, const std::string &expected = {});
/// That the results are right with it; empty for none.
std::string describeRepair(const std::string &repair);

/// The first alone where that is sure.
std::span<const SuspectOperation> shownSuspectsOf(const WrongOperation &operation);
/// `First wrong operation`, or that it is one of several.
std::string headingOf(const WrongOperation &operation);
/// Why `element` was not stored, as a sentence that ends before the guard is shown.
std::string describeGuard(const std::string &element);

} // namespace irscope
