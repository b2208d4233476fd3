#pragma once

#include "core/ir/Token.h"

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Splits MLIR of any dialect and version into tokens. It accepts any bytes and never fails.
/// No token spans a line end, so a single line lexes as it does within its file.
class MlirLexer {
public:
  /// `text` must outlive the lexer and its tokens.
  explicit MlirLexer(std::string_view text) : text_(text) {}

  /// Gives End, for ever, once the text is used up.
  Token next();
  /// As next(), passing over comments.
  Token nextCode();

private:
  TokenKind scanToken();
  void scanString();
  void scanNumber();

  std::string_view text_;
  size_t position_ = 0;
  bool atLineStart_ = true;
};

/// All tokens of `text` but comments and End.
std::vector<Token> lexMlir(std::string_view text);

/// What a String or Symbol token stands for: no `@`, no quotes, escapes resolved.
std::string unquote(std::string_view token);

} // namespace irscope
