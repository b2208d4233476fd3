#pragma once

#include "actions/Status.h"

#include <string_view>

namespace irscope {

/// Writes a result to standard output, with its control characters escaped.
void printText(std::string_view text);

/// Writes what a toJson() gave to standard output.
void printJson(std::string_view document);

/// Each writes one message to standard error, with its control characters escaped.
void printWarning(std::string_view message);
void printError(std::string_view message);

/// As warnings.
void printCaveats(const Caveats &caveats);

} // namespace irscope
