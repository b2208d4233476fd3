#pragma once

#include "replay/compile/syntax/ProducerSyntax.h"

#include <set>
#include <string>

namespace irscope::syntax {

/// Writes parts of a stage in the syntax of our MLIR, with markers for their lines. Each function
/// fails at the first of the producer's own operations that it cannot spell.
class Rewriter {
public:
  /// Both must outlive it.
  Rewriter(const StageTokens &stage, const ProducerSyntax &producer)
      : stage_(stage), producer_(producer) {}

  Result<std::string> operation(const Operation &op);
  /// The labels and operations of a region, without its braces.
  Result<std::string> contents(const Region &region);

  void refer(const std::string &symbol) { referenced_.insert(symbol); }
  /// The definitions, among `symbols`, of all that the text so far refers to, directly or not. Each
  /// is given once.
  Result<std::string> referenced(const std::vector<const Operation *> &symbols);

  /// `operations` as a module, with the stage's resources.
  std::string module(std::string_view operations) const;

  /// For what the text so far ignores of the stage.
  const Caveats &caveats() const { return caveats_; }

private:
  Result<std::string> rewrite(const Operation &op);
  Result<std::vector<Token>> headerOf(const Operation &op);
  Result<std::optional<std::string>> applyRules(const Operation &op);
  Result<std::string> inGenericForm(const Operation &op);
  Result<std::string> tokens(TokenRange range);
  void note(Tokens tokens);

  const StageTokens &stage_;
  const ProducerSyntax &producer_;
  size_t freshNames_ = 0;
  /// Of the operation that is being written.
  uint32_t line_ = 0;
  std::set<std::string> referenced_;
  std::set<const Operation *> written_;
  Caveats caveats_;
};

/// A whole stage of older or newer MLIR, as ours spells it.
Result<std::string> respell(const StageTokens &stage, const ProducerSyntax &producer = {});

std::vector<const Operation *> addressesOf(std::span<const Operation> operations);

} // namespace irscope::syntax
