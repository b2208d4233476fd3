#pragma once

#include "core/ir/mlir/MlirCanonical.h"
#include "core/trace/UnitText.h"

namespace irscope {

/// Compares units in canonical form, lexing only the parts whose bytes or aliases differ.
class MlirComparer {
public:
  /// `pieces` must outlive the comparer.
  explicit MlirComparer(const PieceStore &pieces) : pieces_(pieces) {}

  /// Fails with BadInput past a limit on nesting or aliases.
  Result<Equivalence> compare(const PrintedUnit &before, const PrintedUnit &after);

private:
  struct Aliases {
    const Definitions &before;
    const Definitions &after;
  };

  Result<Equivalence> compareUnits(const Unit &before, const Unit &after, const Aliases &aliases);

  const PieceStore &pieces_;
};

} // namespace irscope
