#pragma once

#include "core/ir/Token.h"

#include <span>
#include <string>
#include <vector>

namespace irscope {

/// Indexes into Outline::tokens; `end` is one past the last.
struct TokenRange {
  size_t begin = 0;
  size_t end = 0;
};

struct Operation;

struct Region {
  /// From `{` to `}`.
  TokenRange tokens;
  /// Each `^name(arguments):`.
  std::vector<TokenRange> labels;
  /// The operations of all blocks, in order.
  std::vector<Operation> operations;
};

struct Operation {
  /// As printed, without the generic form's quotes: `return` stays `return`.
  std::string_view name;
  /// The `@name` that follows the operation's name, or the generic form's `sym_name`; else empty.
  /// A call with no results looks the same as a declaration, so this is a definition only directly
  /// inside a module or the like.
  std::string symbol;
  bool generic = false;
  /// The results stand between `tokens.begin` and this.
  size_t nameToken = 0;
  TokenRange tokens;
  std::vector<Region> regions;

  bool hasResults() const { return nameToken != tokens.begin; }
};

/// `#name = value` or `!name = value`, outside all operations.
struct AliasDefinition {
  std::string_view name;
  TokenRange value;
};

/// The structure of a text, as far as its language shows any beyond tokens. Views point into the
/// text, which must outlive the outline.
struct Outline {
  std::vector<Token> tokens;
  std::vector<AliasDefinition> aliases;
  std::vector<Operation> operations;
  /// The `{-# ... #-}` trailer, or an empty range.
  TokenRange resources;

  std::span<const Token> tokensOf(TokenRange range) const {
    return std::span(tokens).subspan(range.begin, range.end - range.begin);
  }
  /// The text from the first token of `range` to its last.
  std::string_view textOf(TokenRange range) const;
};

} // namespace irscope
