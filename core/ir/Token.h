#pragma once

#include <cstdint>
#include <string_view>

namespace irscope {

enum class TokenKind : uint8_t {
  Word,        ///< `func.func`, `i32`, `to`
  Value,       ///< `%0`, `%arg1`; the `#1` of `%6#1` is an Attribute token of its own
  Block,       ///< `^bb0`; in LLVM IR, a label where it is defined
  Symbol,      ///< `@f`, `@"g h"`
  Attribute,   ///< `#map`, `#gpu.address_space`
  Type,        ///< `!llvm.ptr`, `!alias`
  String,      ///< with its quotes; an unclosed one ends with its line
  Number,      ///< `4`, `1.0e+00`, `0xFF`; `4x8xf32` is the Number `4` and the Word `x8xf32`
  Punctuation, ///< one character, or `->`, `{-#`, `#-}`
  Comment,     ///< from `//`, or LLVM's `;`, to the end of the line
  Elements,    ///< the elements of a long list of constants, with their commas; see Elements.h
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
  bool isLocalName() const { return kind == TokenKind::Value || kind == TokenKind::Block; }
  /// +1 for `(`, `[` and `{`, -1 for their partners, else 0. Angle brackets are left out, since
  /// `<` and `>` also compare.
  int nesting() const {
    if (kind != TokenKind::Punctuation || text.size() != 1)
      return 0;
    const char c = text[0];
    if (c == '(' || c == '[' || c == '{')
      return 1;
    return c == ')' || c == ']' || c == '}' ? -1 : 0;
  }
};

/// Where `part`, a view into `text`, starts in it.
inline size_t offsetIn(std::string_view text, std::string_view part) {
  return static_cast<size_t>(part.data() - text.data());
}

} // namespace irscope
