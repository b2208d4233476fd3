#pragma once

#include "replay/run/ptx/Syntax.h"
#include "replay/run/ptx/TokenStream.h"

namespace irscope::ptx {

/// Whether a state space comes next.
bool atVariable(const TokenStream &tokens);
/// A declaration up to and including its semicolon. It may name several variables.
std::vector<Variable> parseVariables(TokenStream &tokens);
/// Parameters in parentheses.
std::vector<Variable> parseParameters(TokenStream &tokens);

} // namespace irscope::ptx
