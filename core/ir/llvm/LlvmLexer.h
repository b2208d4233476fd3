#pragma once

#include "core/ir/Elements.h"
#include "core/ir/Token.h"

#include <vector>

namespace irscope {

/// Splits LLVM IR or Machine IR of any version into tokens. It accepts any bytes and never fails,
/// and no token spans a line end. `#0`, `!0` and `!tbaa` are Attributes.
///
/// Two comments carry code. The attributes after `; Function Attrs:` are tokens of their own, and
/// the label in an old `; <label>:6` is a Block.
class LlvmLexer {
public:
  static const ListSyntax lists;

  /// `text` must outlive the lexer and its tokens.
  explicit LlvmLexer(std::string_view text) : text_(text) {}

  /// Gives End, for ever, once the text is used up.
  Token next();
  /// Goes on after `elements`, a later part of the line at hand.
  void skip(std::string_view elements) { position_ = offsetIn(text_, elements) + elements.size(); }

private:
  TokenKind scanToken();
  TokenKind scanComment();
  void scanName();

  std::string_view text_;
  size_t position_ = 0;
  bool atLineStart_ = true;
  bool labelFollows_ = false;
};

/// All tokens of `text` but comments and End. The elements of a long list of constants are one.
std::vector<Token> lexLlvm(std::string_view text);

/// Whether the token is a `#3` or a `!3`.
inline bool isNumbered(const Token &token) {
  return token.kind == TokenKind::Attribute && token.text[1] >= '0' && token.text[1] <= '9';
}

/// Whether a line starts a basic block.
bool isLlvmLabel(std::string_view line);

/// A line of Machine IR without the slot index, which comes and goes with an analysis.
std::string_view withoutSlotIndex(std::string_view line);

} // namespace irscope
