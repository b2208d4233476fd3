#pragma once

#include "core/support/Result.h"

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Splits a command that the user gave into a program and its arguments, with a shell's quotes, `~`
/// and variables. No shell runs it. Fails with BadInput, naming `option`; empty text gives no
/// words.
Result<std::vector<std::string>> splitCommand(std::string_view option, const std::string &command);

/// The word as a shell would read it back, in quotes only where it needs them.
std::string shellQuoted(std::string_view word);
/// Each word so, with spaces between them.
std::string commandLineOf(const std::vector<std::string> &words);

} // namespace irscope
