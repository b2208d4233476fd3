#pragma once

#include "replay/compile/syntax/StageTokens.h"

namespace irscope::syntax {

/// What stands in the angle brackets after the first token, if it has any.
Tokens parametersOf(Tokens tokens);

/// The length of the type or attribute that `tokens` start with.
size_t lengthWithParameters(Tokens tokens);

/// The length of a leading `{%a, %b#1}`, or 0.
size_t lengthOfSizes(Tokens tokens);

/// The sizes and the element type of a tensor, memref or vector type.
struct Shape {
  /// Each a number or `?`.
  std::vector<std::string> sizes;
  std::string element;

  static Shape read(std::string_view type);
  /// `kind` is `tensor`, `memref` or `vector`.
  std::string spell(std::string_view kind) const;
};

} // namespace irscope::syntax
