#pragma once

#include <string_view>

// The rules of LLVM's verifier that a function's text alone can be held to: each definition
// dominates its uses, phis come first and match the predecessors, and blocks end in terminators.

namespace irscope {

/// Whether the verifier gives this message for one of those rules.
bool isStructuralRule(std::string_view message);

/// Whether a function breaks one of them. It takes any text.
bool breaksStructuralRule(std::string_view function);

/// The same for the dump of a loop, as far as that shows.
bool loopBreaksStructuralRule(std::string_view loop);

} // namespace irscope
