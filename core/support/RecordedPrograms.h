#pragma once

#include "core/support/Result.h"

#include <string>
#include <string_view>

// A replay may need the tools that made the trace, and a trace must never choose a program. So the
// program of each kind that was last recorded is kept in the user's own cache folder, for each
// Python environment that has an irscope.
namespace irscope {

/// That of the environment which pip installed irscope into; empty for any other installation.
std::string ownPython();

/// `kind` is a word in lower case, and `program` an absolute path.
Result<void> rememberProgram(std::string_view kind, const std::string &program);

/// Empty where there is none, or it is no longer there.
std::string recordedProgram(std::string_view kind);

} // namespace irscope
