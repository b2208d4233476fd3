#pragma once

#include "core/ir/Atom.h"
#include "core/ir/Token.h"

#include <span>

namespace irscope {

/// Starts a module whose numbers must not be looked up.
inline constexpr std::string_view splicedNote =
    "; Some functions come from later dumps, so their #N and !N are not those defined below.\n";

/// Gives each `#3` and `!3` its meaning, where the text defines it. Debug information and
/// `distinct` nodes get none: they all refer to each other, so one edit would show on every line.
void addMeanings(std::span<const Token> tokens, std::span<Atom> atoms);

} // namespace irscope
