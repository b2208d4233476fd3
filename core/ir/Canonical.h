#pragma once

#include "core/ir/Definitions.h"
#include "core/ir/Names.h"

namespace irscope {

enum class AtomKind : uint8_t {
  Plain,
  Definition, ///< An SSA name or a block name, where it is defined.
  Use,        ///< The same, where it is used.
  Distinct,   ///< The number in `distinct[3]`, which depends on what else is printed.
  Location,   ///< A whole `loc(...)`.
};

/// One element of IR in a form that forgets how it was printed: aliases are expanded, and names
/// give way to what they refer to.
struct Atom {
  /// Leaves out names and the prefix.
  uint64_t hash = 0;
  /// As spelled, within the operation or within an alias's definition. An attribute's or type's
  /// name is joined to its bracket: `#hal.pipeline.layout<`.
  std::string_view text;
  /// The token of the operation that it comes from: the alias, for an expansion.
  uint32_t token = 0;
  /// The defining token of a Definition or Use; the number of a Distinct.
  uint32_t identity = noDefinition;
  AtomKind kind = AtomKind::Plain;
  bool fromAlias = false;
  /// The first atom of an alias's value. Where an operation prints that value in place, it may
  /// leave out the prefix: `layout(#layout)` becomes `layout(<constants = 3>)`.
  bool opensAlias = false;
  bool spaceBefore = false;

  bool isName() const { return kind == AtomKind::Definition || kind == AtomKind::Use; }
};

/// The atoms of the outline's operations. Fails where aliases nest or expand past the limits.
Result<std::vector<Atom>> canonicalAtoms(const Outline &outline, const Definitions &definitions);

/// Whether two atoms are the same, their identities aside.
bool sameSpelling(const Atom &a, const Atom &b);

/// Ordered, so that the likeness of a whole is the greatest of its parts'.
enum class Likeness {
  Same,
  LocationsDiffer,
  /// One is in generic form and the other is not, so nothing can be said.
  FormsDiffer,
  Different,
};

/// Compares two texts of operations, each under its own aliases.
Result<Likeness> compareOperations(std::string_view before, const Definitions &beforeDefinitions,
                                   std::string_view after, const Definitions &afterDefinitions);

} // namespace irscope
