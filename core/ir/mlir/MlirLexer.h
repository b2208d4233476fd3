#pragma once

#include "core/ir/Elements.h"
#include "core/ir/Token.h"

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Splits MLIR of any dialect and version into tokens. It accepts any bytes and never fails.
/// No token spans a line end.
///
/// MLIR takes the body of a dialect's type or attribute as it stands, so the `//` in `!d.t<a//b>`
/// is two tokens. In a body that goes on past its line, `//` beside a space still starts a comment.
class MlirLexer {
public:
  static const ListSyntax lists;

  /// `text` must outlive the lexer and its tokens.
  explicit MlirLexer(std::string_view text) : text_(text) {}

  /// Gives End, for ever, once the text is used up.
  Token next();
  /// As next(), passing over comments.
  Token nextCode();
  /// Goes on after `elements`, a later part of the line at hand.
  void skip(std::string_view elements) { position_ = offsetIn(text_, elements) + elements.size(); }

private:
  TokenKind scanToken();
  void scanString();
  void scanNumber();
  bool startsComment();
  size_t endOfBodyInLine() const;

  std::string_view text_;
  size_t position_ = 0;
  bool atLineStart_ = true;
  /// The angle brackets that are open in the body of a dialect's type or attribute.
  size_t bodyDepth_ = 0;
  /// Where the last type's or attribute's name ended; a `<` just there opens its body.
  size_t nameEnd_ = std::string_view::npos;
  /// No comment starts before this.
  size_t bodyEnd_ = 0;
};

/// All tokens of `text` but comments and End. The elements of a long list of constants are one.
std::vector<Token> lexMlir(std::string_view text);

/// Whether the `<` or `>` at this offset is no bracket, as in an affine set's `d0 >= 0`.
bool isComparison(std::string_view text, size_t offset);

/// What a String or Symbol token stands for: no `@`, no quotes, escapes resolved.
std::string unquote(std::string_view token);

} // namespace irscope
