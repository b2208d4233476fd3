#pragma once

#include "replay/compile/syntax/ProducerSyntax.h"

namespace irscope::iree {

using namespace syntax;

/// Rewrites IREE's operations as upstream ones, or as those of StandIns.h where upstream has no
/// counterpart.
const ProducerSyntax &ireeSyntax();

bool isIreeDialect(std::string_view dialect);

/// What stands for a resource, a binding or any other run of bytes.
inline constexpr std::string_view bytesType = "memref<?xi8>";

/// Dispatch tensors become memrefs, and timepoints, fences and devices an `i1` that nothing reads.
inline std::string spellUpstream(Tokens tokens) {
  return ireeSyntax().spellUpstream(tokens);
}

/// How a dispatch gets its bindings, its constants and its place in the grid.
const Rules &interfaceRules();
/// The work within a dispatch.
const Rules &dispatchRules();
/// `iree_linalg_ext`.
const Rules &linalgExtRules();
/// A program's functions and its operations on tensors.
const Rules &flowRules();
/// Its operations on resources.
const Rules &streamRules();

} // namespace irscope::iree
