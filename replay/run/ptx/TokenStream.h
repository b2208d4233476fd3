#pragma once

#include "core/support/Result.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace irscope::ptx {

struct Token {
  enum class Kind : uint8_t {
    End,
    Identifier,
    Directive, ///< `.reg`, or the `.f32` of `add.f32`. The text leaves out the dot.
    Number,
    String,
    Punctuation,
  };

  Kind kind = Kind::End;
  std::string_view text;
  uint32_t line = 1;
};

/// The tokens of PTX text, one ahead. After the first error it is at its end, so a parser needs no
/// checks but those that end its loops.
class TokenStream {
public:
  /// `text` must outlive the stream and its tokens.
  explicit TokenStream(std::string_view text);

  const Token &peek() const { return current_; }
  bool at(Token::Kind kind) const { return current_.kind == kind; }
  bool at(char punctuation) const {
    return at(Token::Kind::Punctuation) && current_.text[0] == punctuation;
  }
  bool atEnd() const { return at(Token::Kind::End); }

  Token next();
  bool take(char punctuation);
  bool takeDirective(std::string_view name);

  void expect(char punctuation);
  /// `wanted` describes the token for the message.
  std::string_view expect(Token::Kind kind, std::string_view wanted);

  /// Skips what is left of a line.
  void skipLine(uint32_t line);
  /// Skips from an opening bracket to after its partner.
  void skipBrackets(char open, char close);

  /// Records that the current token is not what was `wanted`.
  void unexpected(std::string_view wanted);
  void reject(std::string_view reason);
  const std::optional<Error> &error() const { return error_; }

private:
  void skipSpaceAndComments();
  void skipWord(bool withColons);
  void skipNumber();
  void skipString();
  Token lex();
  char charAt(size_t position) const { return position < text_.size() ? text_[position] : '\0'; }

  std::string_view text_;
  size_t position_ = 0;
  uint32_t line_ = 1;
  Token current_;
  std::optional<Error> error_;
};

} // namespace irscope::ptx
