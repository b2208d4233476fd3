#pragma once

#include "core/analysis/UnitText.h"
#include "core/ir/Canonical.h"

#include <deque>

namespace irscope {

/// A unit with the margins that define its aliases.
struct PrintedUnit {
  UnitPtr unit;
  Margins margins;
};

/// Compares units in canonical form, lexing only the parts whose bytes or aliases differ.
class UnitComparer {
public:
  /// `pieces` must outlive the comparer.
  explicit UnitComparer(const PieceStore &pieces) : pieces_(pieces) {}

  /// Fails with BadInput past a limit on nesting or aliases.
  Result<Likeness> compare(const PrintedUnit &before, const PrintedUnit &after);

private:
  struct Aliases {
    const Definitions &before;
    const Definitions &after;
  };

  Result<Likeness> compareUnits(const Unit &before, const Unit &after, const Aliases &aliases);
  Result<std::shared_ptr<const MarginDefinitions>> definitionsOf(const Margins &margins);

  const PieceStore &pieces_;
  std::deque<std::pair<Margins, std::shared_ptr<const MarginDefinitions>>> recent_;
};

} // namespace irscope
