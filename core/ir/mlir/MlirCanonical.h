#pragma once

#include "core/ir/mlir/Definitions.h"
#include "core/ir/mlir/ValueNames.h"

namespace irscope {

/// The atoms of the outline's operations. Fails where aliases nest or expand past the limits.
Result<std::vector<Atom>> canonicalAtoms(const Outline &outline, const Definitions &definitions);

/// Whether two atoms are the same, their identities aside.
bool sameSpelling(const Atom &a, const Atom &b);

/// Ordered, so that the equivalence of a whole is the greatest of its parts'.
enum class Equivalence {
  Same,
  LocationsDiffer,
  /// One is in generic form and the other is not, so nothing can be said.
  FormsDiffer,
  Different,
};

/// Compares two texts of operations, each under its own aliases.
Result<Equivalence> compareOperations(std::string_view before, const Definitions &beforeDefinitions,
                                      std::string_view after, const Definitions &afterDefinitions);

} // namespace irscope
