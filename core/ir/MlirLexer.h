#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

enum class TokenKind : uint8_t {
  Word,        ///< `func.func`, `i32`, `to`
  Value,       ///< `%0`, `%arg1`; the `#1` of `%6#1` is an Attribute token of its own
  Block,       ///< `^bb0`
  Symbol,      ///< `@f`, `@"g h"`
  Attribute,   ///< `#map`, `#gpu.address_space`
  Type,        ///< `!llvm.ptr`, `!alias`
  String,      ///< with its quotes; an unclosed one ends with its line
  Number,      ///< `4`, `1.0e+00`, `0xFF`; `4x8xf32` is the Number `4` and the Word `x8xf32`
  Punctuation, ///< one character, or `->`, `{-#`, `#-}`
  Comment,     ///< from `//` to the end of the line
  End,
};

/// `text` points into the lexed text.
struct Token {
  TokenKind kind = TokenKind::End;
  /// No token precedes it on its line.
  bool startsLine = false;
  std::string_view text;

  /// Whether this is the given word or punctuation.
  bool is(std::string_view spelling) const { return text == spelling; }
  /// +1 for `(`, `[` and `{`, -1 for their partners, else 0. Angle brackets are left out, since
  /// `<` and `>` also compare.
  int nesting() const;
};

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

/// Where `part`, a view into `text`, starts in it.
inline size_t offsetIn(std::string_view text, std::string_view part) {
  return static_cast<size_t>(part.data() - text.data());
}

/// What a String or Symbol token stands for: no `@`, no quotes, escapes resolved.
std::string unquote(std::string_view token);

} // namespace irscope
