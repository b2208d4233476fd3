#pragma once

#include "actions/Status.h"

#include <string_view>

namespace irscope {

/// Writes a result to standard output, with its control characters escaped.
void printText(std::string_view text);

/// As tableOf() lays it out.
void printTable(std::string_view alignment, const std::vector<std::vector<std::string>> &rows);

/// Writes what a toJson() gave to standard output.
void printJson(std::string_view document);

/// Each writes one message to standard error, with its control characters escaped.
void printWarning(std::string_view message);
void printError(std::string_view message);

/// As warnings.
void printCaveats(const Caveats &caveats);

} // namespace irscope
