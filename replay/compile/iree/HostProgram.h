#pragma once

#include "replay/compile/Remarks.h"
#include "replay/compile/iree/CodeOptions.h"
#include "replay/compile/iree/Parsing.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

/// The names of the stage's public host functions that no other calls.
std::vector<std::string> findPrograms(const StageTokens &stage);

/// What the ABI, a location or the text calls each argument of the host function `entry`.
Result<std::vector<std::string>> argumentNamesOf(const StageTokens &stage,
                                                 const std::string &entry);

/// The host function `entry` as an upstream function on tensors, which does the work of the
/// program's initializers and calls its dispatches.
Result<std::string> translateProgram(const StageTokens &stage, const std::string &entry,
                                     CodeOptions code, Remarks &remarks);

} // namespace irscope::iree
