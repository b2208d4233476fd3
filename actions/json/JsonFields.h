#pragma once

#include "core/query/diff/Diff.h"
#include "core/support/Caveat.h"
#include "core/trace/Stage.h"

#include <nlohmann/json.hpp>

// The parts that several documents share. Only this folder includes the JSON library, which is slow
// to compile; each toJson() is declared beside its action.

namespace irscope {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD.
std::string serialized(const Json &document);

/// A JSON string, or null for an empty one.
Json stringOrNull(std::string_view text);

template <typename T> Json orNull(const std::optional<T> &value) {
  return value ? Json(*value) : Json();
}

Json stageToJson(const Stage &stage);
Json diagnosticsToJson(const std::vector<Diagnostic> &diagnostics);
Json caveatsToJson(const Caveats &caveats);
/// `added`, `removed`, `coarse` and `hunks`.
Json diffToJson(const Diff &diff, int context);

} // namespace irscope
