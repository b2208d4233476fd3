#pragma once

#include <string>
#include <string_view>

namespace irscope {

/// Whether a line starts the report of a crash: a failed assertion, a fatal error, a stack dump.
bool startsCrash(std::string_view line);

/// Whether a line can go on with such a report.
bool continuesCrash(std::string_view line);

/// A report's cause, with the innermost pass that LLVM's stack dump names.
std::string describeCrash(std::string_view report);

} // namespace irscope
