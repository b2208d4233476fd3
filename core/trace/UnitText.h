#pragma once

#include "core/ir/mlir/Definitions.h"
#include "core/trace/PieceStore.h"

namespace irscope {

/// A unit's text, indented as if it had been printed in one go at this depth, whichever dumps its
/// parts come from.
Result<std::string> renderUnit(const PieceStore &pieces, const Unit &unit, size_t depth = 0);

/// The aliases and resources in a dump's margins, with the text that they point into.
class MarginDefinitions {
public:
  /// The store keeps the last few, so the same margins mostly give the same object.
  static Result<std::shared_ptr<const MarginDefinitions>> read(const PieceStore &pieces,
                                                               const PrologueEpilogue &margins);

  const Definitions &get() const { return *definitions_; }
  const Outline &outline() const { return outline_; }

private:
  std::string text_;
  Outline outline_;
  std::optional<Definitions> definitions_;
};

/// A unit with the margins that define its aliases.
struct PrintedUnit {
  UnitPtr unit;
  PrologueEpilogue margins;
};

} // namespace irscope
