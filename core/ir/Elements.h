#pragma once

#include "core/ir/Token.h"

#include <cstring>
#include <vector>

namespace irscope {

/// A token takes 24 bytes and its atom twice that, which a dense constant cannot afford. So where a
/// list has this many literals on one line, its elements are one token of the kind Elements.
inline constexpr size_t fewestJoinedLiterals = 256;

namespace elements {

/// Lists that nest deeper are joined from within. It bounds how often a token is looked at.
inline constexpr int maxDepth = 16;

inline bool isLiteral(const Token &token) {
  return token.kind == TokenKind::Number || token.kind == TokenKind::String || token.is("true") ||
         token.is("false");
}

inline const char *endOf(std::string_view text) {
  return text.data() + text.size();
}

/// Where the lexer's next tokens are whole elements with enough literals, takes them as one. Gives
/// the place before which no other such run can start.
template <typename Lexer>
[[gnu::flatten, gnu::noinline]] const char *join(Lexer &lexer, std::vector<Token> &tokens) {
  Lexer ahead = lexer;
  Lexer afterWhole = lexer;
  Token last = tokens.back();
  Token token = ahead.next();
  const char *const begin = token.text.data();
  const char *wholeEnd = begin;
  size_t literals = 0;
  size_t wholeLiterals = 0;
  for (int depth = 0; !token.startsLine && ahead.fitsInConstant(token, last);) {
    depth += token.nesting();
    if (depth < 0 || depth > maxDepth)
      break;
    literals += isLiteral(token) ? 1 : 0;
    const Lexer afterToken = ahead;
    last = token;
    token = ahead.next();
    if (depth == 0 && (token.is(",") || token.nesting() < 0 || token.startsLine ||
                       token.kind == TokenKind::End)) {
      afterWhole = afterToken;
      wholeEnd = endOf(last.text);
      wholeLiterals = literals;
    }
  }
  if (wholeLiterals >= fewestJoinedLiterals) {
    tokens.push_back({TokenKind::Elements, false, {begin, wholeEnd}});
    lexer = afterWhole;
  }
  return wholeEnd;
}

} // namespace elements

enum class Comments { Drop, Keep };

/// Appends the tokens of `text`, with the elements of each long list of constants joined.
template <typename Lexer>
void appendTokens(std::string_view text, Comments comments, std::vector<Token> &tokens) {
  // The least that such a run takes, but for one byte.
  constexpr size_t tooFewBytes = 2 * fewestJoinedLiterals - 2;
  Lexer lexer(text);
  const char *plainEnd = text.data();
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.kind == TokenKind::Comment && comments == Comments::Drop)
      continue;
    tokens.push_back(token);
    if (token.text.data() < plainEnd || !(token.is("[") || token.is(",")))
      continue;
    const std::string_view near = text.substr(offsetIn(text, token.text), tooFewBytes);
    const void *const lineEnd =
        near.size() < tooFewBytes ? elements::endOf(near) : memrchr(near.data(), '\n', near.size());
    plainEnd =
        lineEnd != nullptr ? static_cast<const char *>(lineEnd) : elements::join(lexer, tokens);
  }
}

} // namespace irscope
