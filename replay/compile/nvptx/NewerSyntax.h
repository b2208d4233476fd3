#pragma once

#include <string>
#include <string_view>

namespace irscope {

/// LLVM IR of a newer release, with its float literals spelled as ours reads them: `f0x3F3504F3`,
/// `-inf`, `+qnan`, and decimals that their type does not hold exactly.
std::string respellNewerLlvm(std::string_view text);

} // namespace irscope
