#pragma once

#include "core/ir/Token.h"

#include <array>
#include <vector>

namespace irscope {

/// A token takes 24 bytes and its atom twice that, which a dense constant cannot afford. So where a
/// list has this many literals on one line, its elements are one token of the kind Elements. They
/// name no value, symbol or alias, and their brackets are balanced.
inline constexpr size_t fewestJoinedLiterals = 256;

/// What may stand in a language's list of constants.
struct ListSyntax {
  enum class Byte : uint8_t { Other, Digit, Letter, Filler, Comma, Open, Close, Quote, TypeSigil };
  struct Marks {
    std::string_view fillers;
    std::string_view openers;
    std::string_view closers;
    /// Starts the name of a type, before an aggregate.
    std::string_view typeSigil;
  };

  static constexpr std::array<Byte, 256> classify(const Marks &marks) {
    std::array<Byte, 256> kinds{};
    const auto set = [&](std::string_view members, Byte kind) {
      for (const char member : members)
        kinds[member] = kind;
    };
    set("0123456789", Byte::Digit);
    set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._", Byte::Letter);
    set(marks.fillers, Byte::Filler);
    set(marks.openers, Byte::Open);
    set(marks.closers, Byte::Close);
    set(marks.typeSigil, Byte::TypeSigil);
    set(",", Byte::Comma);
    set("\"", Byte::Quote);
    return kinds;
  }

  std::array<Byte, 256> bytes;
  /// No word belongs but a literal, and a type after its colon, as in `1 : i32`.
  bool typesFollowColon = false;
  size_t (*firstTokenSize)(std::string_view text) = nullptr;
};

struct ElementRun {
  /// Empty where there are too few literals.
  std::string_view joined;
  /// No other run starts before this.
  const char *end = nullptr;
};

/// The whole elements at the start of `text`, which follows a `[` or a comma.
ElementRun findElements(std::string_view text, const ListSyntax &syntax);

/// A hash of joined elements that forgets the spaces beside their punctuation.
uint64_t hashElements(std::string_view joined, const ListSyntax &syntax);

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
        findElements(text.substr(offsetIn(text, token.text) + 1), Lexer::lists);
    plainEnd = end;
    if (!joined.empty()) {
      tokens.push_back({TokenKind::Elements, false, joined});
      lexer.skip(joined);
    }
  }
}

} // namespace irscope
