#pragma once

#include "core/support/Result.h"

#include <string>
#include <string_view>

namespace irscope {

/// Each parses a source file and prints it as a dump would show it. They fail with Unsupported
/// where the text does not parse.
Result<std::string> reprintMlir(std::string_view text, bool generic);
Result<std::string> reprintLlvm(std::string_view text);

} // namespace irscope
