#pragma once

#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Result.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Regions nested deeper than this are refused.
inline constexpr size_t maxRegionDepth = 1000;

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

/// The structure of MLIR text, found from its brackets and line starts alone, so that it works for
/// any dialect. It relies on what every printer does: an operation starts a line, and a region's
/// `{` ends one. Views point into the text, which must outlive the outline.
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

/// Takes damaged text too: what is left open ends with the text. Fails only past maxRegionDepth.
Result<Outline> outlineMlir(std::string_view text);

} // namespace irscope
