#pragma once

#include "replay/compile/syntax/StageTokens.h"

namespace irscope::iree {

/// What stands for a resource, a binding or any other run of bytes.
inline constexpr std::string_view bytesType = "memref<?xi8>";

/// Spells tokens with upstream types and mappings in place of IREE's. Dispatch tensors become
/// memrefs, and timepoints, fences and devices an `i1` that nothing reads. The dynamic sizes that
/// follow a type are left out.
std::string spellUpstream(Tokens tokens);

/// The `%n` of `tensor<?x4xf32>{%n}`.
std::vector<std::string> dynamicSizesOf(Tokens type);

/// The sizes and the element type of a tensor, memref or vector type.
struct Shape {
  /// Each a number or `?`.
  std::vector<std::string> sizes;
  std::string element;

  static Shape read(std::string_view type);
  /// `kind` is `tensor`, `memref` or `vector`.
  std::string spell(std::string_view kind, std::string_view layout = {}) const;
  /// As a memref of any layout.
  std::string spellStrided() const;
};

} // namespace irscope::iree
