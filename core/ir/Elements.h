#pragma once

#include "core/ir/Language.h"
#include "core/ir/Token.h"

#include <vector>

namespace irscope {

/// A token takes 24 bytes and its atom twice that, which a dense constant cannot afford. So where a
/// list has this many literals on one line, its elements are one token of the kind Elements. They
/// name no value, symbol or alias, and their brackets are balanced.
inline constexpr size_t fewestJoinedLiterals = 256;

struct ElementRun {
  /// Empty where there are too few literals.
  std::string_view joined;
  /// No other run starts before this.
  const char *end = nullptr;
};

/// The whole elements at the start of `text`, which follows a `[` or a comma.
ElementRun findElements(std::string_view text, Language language);

/// A hash of joined elements of MLIR that forgets the spaces beside their punctuation.
uint64_t hashElements(std::string_view joined);

enum class Comments { Drop, Keep };

/// Appends the tokens of `text`, with the elements of each long list of constants joined.
template <typename Lexer>
void appendTokens(std::string_view text, Comments comments, std::vector<Token> &tokens) {
  Lexer lexer(text);
  const char *plainEnd = text.data();
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.kind == TokenKind::Comment && comments == Comments::Drop)
      continue;
    tokens.push_back(token);
    if (token.text.data() < plainEnd || !(token.is("[") || token.is(",")))
      continue;
    const auto [joined, end] =
        findElements(text.substr(offsetIn(text, token.text) + 1), Lexer::language);
    plainEnd = end;
    if (!joined.empty()) {
      tokens.push_back({TokenKind::Elements, false, joined});
      lexer.skip(joined);
    }
  }
}

} // namespace irscope
