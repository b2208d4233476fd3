#include "core/query/equivalence/mlir/MlirComparer.h"

#include <algorithm>

namespace irscope {

Result<Equivalence> MlirComparer::compare(const PrintedUnit &before, const PrintedUnit &after) {
  const auto beforeDefinitions = TRY(MarginDefinitions::read(pieces_, before.margins));
  const auto afterDefinitions = TRY(MarginDefinitions::read(pieces_, after.margins));
  if (beforeDefinitions != afterDefinitions &&
      beforeDefinitions->get().resourcesConflict(afterDefinitions->get()))
    return Equivalence::Different;
  return compareUnits(*before.unit, *after.unit,
                      {beforeDefinitions->get(), afterDefinitions->get()});
}

Result<Equivalence> MlirComparer::compareUnits(const Unit &before, const Unit &after,
                                               const Aliases &aliases) {
  const bool sameAliases = &aliases.before == &aliases.after;
  if (&before == &after && (sameAliases || !before.has(Unit::UsesAliases)))
    return Equivalence::Same;
  if (before.has(Unit::Generic) != after.has(Unit::Generic))
    return before.key() == after.key() ? Equivalence::FormsDiffer : Equivalence::Different;

  const auto hasIndependentParts = [](const Unit &unit) {
    return unit.has(Unit::Container) && !unit.has(Unit::SharesValues);
  };
  if (!hasIndependentParts(before) || !hasIndependentParts(after))
    return compareOperations(TRY(pieces_.read(before)), aliases.before, TRY(pieces_.read(after)),
                             aliases.after);
  if (before.children.size() != after.children.size())
    return Equivalence::Different;

  Equivalence equivalence = Equivalence::Same;
  if (!sameAliases || before.head != after.head || before.tail != after.tail)
    equivalence = TRY(compareOperations(
        TRY(pieces_.read(before.head)) + TRY(pieces_.read(before.tail)), aliases.before,
        TRY(pieces_.read(after.head)) + TRY(pieces_.read(after.tail)), aliases.after));
  for (size_t i = 0; i < before.children.size() && equivalence != Equivalence::Different; ++i)
    equivalence =
        std::max(equivalence, TRY(compareUnits(*before.children[i], *after.children[i], aliases)));
  return equivalence;
}

} // namespace irscope
