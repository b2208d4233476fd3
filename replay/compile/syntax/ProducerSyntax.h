#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/syntax/Rule.h"

namespace irscope::syntax {

/// What replaces some tokens.
struct Replacement {
  size_t length = 0;
  std::string text;
};

/// How a producer's text differs from what our MLIR reads. By itself it knows the spellings of
/// older and newer MLIR; a front end derives from it to add those of its own dialects.
class ProducerSyntax {
public:
  virtual ~ProducerSyntax() = default;

  /// Spells tokens with upstream types and attributes. The dynamic sizes that follow a type are
  /// left out.
  std::string spellUpstream(Tokens tokens) const;

  /// Whether an operation of this dialect that no rule covers is an error.
  virtual bool owns(std::string_view /*dialect*/) const { return false; }
  /// In the order of trying.
  virtual std::vector<const Rules *> ruleSetsFor(const Operation &op) const;

  /// Whether `op` has a region of operations, as opposed to a list that looks like one.
  virtual bool holdsCode(const Operation &op) const { return !op.regions.empty(); }
  /// What `%body` must end in, where the printer has left out the terminator.
  virtual std::string_view impliedTerminator(const Operation & /*op*/) const { return {}; }
  /// Takes from the header of `op` the clauses that patterns need not mention.
  virtual void dropAsides(const Operation & /*op*/, std::vector<Token> & /*header*/) const {}

  /// Adds a caveat for each thing that `operation` states and that its rewritten form ignores.
  /// `tokens` are those outside its regions, or some of them.
  virtual void noteOmissions(std::string_view /*operation*/, Tokens /*tokens*/,
                             Caveats & /*caveats*/) const {}

protected:
  /// Whether a type means the same without the attribute that `tokens` start with.
  virtual bool isDispensable(Tokens tokens) const;
  /// For the name, type or attribute that `tokens` start with; none where it stays.
  virtual std::optional<Replacement> replacementAt(Tokens tokens) const;
};

} // namespace irscope::syntax
