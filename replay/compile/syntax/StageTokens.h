#pragma once

#include "core/ir/mlir/MlirOutline.h"

#include "replay/compile/TextLines.h"
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace irscope::syntax {

using Tokens = std::span<const Token>;

/// A stage's outline, whose tokens read the same whether or not the printer used aliases and
/// locations. The text must outlive it.
class StageTokens {
public:
  static Result<StageTokens> read(std::string_view text);

  const Outline &outline() const { return outline_; }
  /// The line of the stage that the operation is on, or was rewritten from.
  uint32_t lineOf(const Operation &op) const { return lines_.of(outline_.textOf(op.tokens)); }

  /// The tokens of `range`, with aliases replaced by their values and locations left out. Fails
  /// where aliases are circular or expand without measure.
  Result<std::vector<Token>> expand(TokenRange range) const;
  /// As expand(), for what follows the name of `op`, outside its regions.
  Result<std::vector<Token>> headerOf(const Operation &op) const;
  /// For each parameter of a function in custom form, the `x` of its `loc("x")`; else empty.
  std::vector<std::string> locationNamesOf(const Operation &function) const;

private:
  Result<void> append(TokenRange range, int aliasDepth, std::vector<Token> &out) const;

  Outline outline_;
  TextLines lines_;
  std::unordered_map<std::string_view, TokenRange> aliases_;
};

/// `gpu` for `gpu.return` and for `#gpu.address_space`.
std::string_view dialectOf(std::string_view name);

/// The tokens as text, touching wherever they touched in the stage.
std::string spell(Tokens tokens);

/// The index of the first such word or punctuation outside all brackets, or the size.
size_t findOutsideBrackets(Tokens tokens, std::string_view spelling);

/// The parts of `tokens` between the commas that are outside all brackets.
std::vector<Tokens> splitAtCommas(Tokens tokens);

/// The parts of the first list in parentheses, which in a function's header are its parameters.
std::vector<Tokens> parametersIn(Tokens header);

/// The SSA values among `tokens`, each with its `#N`.
std::vector<std::string> valuesIn(Tokens tokens);

std::string commaSeparated(const std::vector<std::string> &items);
/// `item`, `count` times over and separated by commas.
std::string repeated(std::string_view item, size_t count);

/// The last symbol before any angle bracket, with its `@`: the function in `@module::@f[%n]`.
std::string symbolIn(Tokens tokens);

/// The value of a decimal Number, which saturates.
std::optional<int64_t> numberOf(const Token &token);

/// N in the first `key(N)` or `key = N`.
std::optional<int64_t> numberAfter(Tokens tokens, std::string_view key);

} // namespace irscope::syntax
