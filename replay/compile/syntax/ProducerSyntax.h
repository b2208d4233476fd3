#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/syntax/Rule.h"

namespace irscope::syntax {

/// What replaces some tokens.
struct Replacement {
  size_t length = 0;
  std::string text;
};

/// The parts of an operation in generic form.
struct GenericForm {
  std::string operands;
  /// Of its region, unless that has a label.
  std::string arguments;
  /// The attributes and the type.
  std::string rest;
};

/// How a producer's text differs from what our MLIR reads. By itself it knows the spellings of
/// older and newer MLIR; a front end derives from it to add those of its own dialects.
class ProducerSyntax {
public:
  virtual ~ProducerSyntax() = default;

  /// Spells tokens with upstream types and attributes. The dynamic sizes that follow a type are
  /// left out.
  std::string spellUpstream(Tokens tokens) const;

  /// Whether MLIR lacks this dialect, and so reads its operations only in generic form.
  virtual bool owns(std::string_view /*dialect*/) const { return false; }
  /// The name that an operation has in generic form, in quotes.
  virtual std::string genericName(std::string_view operation) const;
  /// In the order of trying.
  virtual std::vector<const Rules *> ruleSetsFor(const Operation &op) const;

  /// Whether `op` has a region of operations, as opposed to a list that looks like one.
  virtual bool holdsCode(const Operation &op) const { return !op.regions.empty(); }
  /// For one of its own operations that no rule covers. `header` is what follows the name.
  virtual Result<GenericForm> spellGeneric(std::string_view operation, Tokens header) const;

  /// Adds a caveat where the rewritten text ignores what this type or attribute states.
  virtual void noteOmissions(std::string_view /*name*/, Caveats & /*caveats*/) const {}

protected:
  /// Whether a type means the same without the attribute that `tokens` start with.
  virtual bool isDispensable(Tokens tokens) const;
  /// For the name, type or attribute that `tokens` start with; none where it stays.
  virtual std::optional<Replacement> replacementAt(Tokens tokens) const;
};

} // namespace irscope::syntax
