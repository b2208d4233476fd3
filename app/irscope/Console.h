#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string_view>

namespace irscope {

using Json = nlohmann::ordered_json;

/// Writes a result to standard output, with its control characters escaped.
void printText(std::string_view text);

/// Writes one JSON document to standard output. Bytes that are not UTF-8 become U+FFFD.
void printJson(const Json &document);

/// A JSON string, or null for an empty one.
Json stringOrNull(std::string_view text);

/// Each writes one message to standard error, with its control characters escaped.
void printWarning(std::string_view message);
void printError(std::string_view message);

} // namespace irscope
