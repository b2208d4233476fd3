#pragma once

#include "core/ir/Atom.h"
#include "core/ir/mlir/MlirOutline.h"

#include <cstdint>
#include <vector>

namespace irscope {

/// For each token of the outline, the token that defines the SSA value or block that it names: a
/// definition gives itself. Other tokens, and names defined outside the text, give noDefinition.
///
/// Custom syntax does not mark a region's arguments (`scf.for %i`), so an operation with regions is
/// taken to define each name in it that is not yet in scope.
std::vector<uint32_t> resolveNames(const Outline &outline);

} // namespace irscope
