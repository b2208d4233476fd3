#pragma once

#include "replay/compile/syntax/ProducerSyntax.h"

namespace irscope::iree {

using namespace syntax;

/// Spells IREE's operations in generic form, and its types as upstream ones.
const ProducerSyntax &ireeSyntax();

bool isIreeDialect(std::string_view dialect);

/// What stands for a resource, a binding or any other run of bytes.
inline constexpr std::string_view bytesType = "memref<?xi8>";

/// Dispatch tensors become memrefs, timepoints and fences an `i1` that nothing reads, and the HAL's
/// other objects an `i64` that numbers them, with 0 for null.
inline std::string spellUpstream(Tokens tokens) {
  return ireeSyntax().spellUpstream(tokens);
}

} // namespace irscope::iree
