#pragma once

#include "core/ir/IrLanguage.h"

namespace irscope {

/// The first few brackets in MLIR text, angle brackets included, that lack a partner.
std::vector<SyntaxProblem> findUnbalancedBrackets(std::string_view text);

} // namespace irscope
