#pragma once

#include "replay/run/ptx/Syntax.h"
#include "replay/run/ptx/TokenStream.h"

namespace irscope::ptx {

/// How deep brackets and scopes may nest. It bounds the parser's recursion.
inline constexpr unsigned nestingLimit = 64;

/// An integer with no sign.
uint64_t parseCount(TokenStream &tokens);
/// A number, or a sum of integers.
Operand parseLiteral(TokenStream &tokens);
/// The terms that follow a name, as in `table+8`; zero where there are none.
uint64_t parseAddend(TokenStream &tokens);
Operand parseOperand(TokenStream &tokens, unsigned depth = 0);

} // namespace irscope::ptx
