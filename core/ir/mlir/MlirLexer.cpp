#include "core/ir/mlir/MlirLexer.h"

#include "core/ir/Elements.h"
#include "core/ir/Space.h"
#include "core/support/Reserve.h"

#include <array>
#include <charconv>
#include <span>

namespace irscope {
namespace {

enum CharClass : uint8_t { Digit = 1, Letter = 2, WordPart = 4, NamePart = 8, HexDigit = 16 };

constexpr std::array<uint8_t, 256> charClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (int c = 0; c < 256; ++c) {
    const int lower = c | 0x20;
    if (c >= '0' && c <= '9')
      classes[c] = Digit | HexDigit | WordPart | NamePart;
    // Bytes past ASCII count as letters, so that no token ends inside a UTF-8 character.
    else if ((lower >= 'a' && lower <= 'z') || c == '_' || c >= 0x80)
      classes[c] = Letter | WordPart | NamePart | (lower >= 'a' && lower <= 'f' ? HexDigit : 0);
    else if (c == '$' || c == '.')
      classes[c] = WordPart | NamePart;
    else if (c == '-')
      classes[c] = NamePart;
  }
  return classes;
}();

bool hasClass(std::string_view text, size_t position, uint8_t mask) {
  return position < text.size() && (charClasses[static_cast<uint8_t>(text[position])] & mask) != 0;
}

size_t skipClass(std::string_view text, size_t position, uint8_t mask) {
  while (hasClass(text, position, mask))
    ++position;
  return position;
}

bool isSpace(std::string_view text, size_t position) {
  return position >= text.size() || static_cast<uint8_t>(text[position]) <= ' ';
}

size_t depthAfter(std::string_view text, size_t position, size_t depth) {
  if (text[position] == '<' && !isComparison(text, position))
    return depth + 1;
  return text[position] == '>' && depth > 0 && !isComparison(text, position) ? depth - 1 : depth;
}

TokenKind kindOfSigil(char sigil) {
  switch (sigil) {
  case '%':
    return TokenKind::Value;
  case '^':
    return TokenKind::Block;
  case '#':
    return TokenKind::Attribute;
  case '!':
    return TokenKind::Type;
  case '@':
    return TokenKind::Symbol;
  default:
    return TokenKind::Punctuation;
  }
}

} // namespace

Token MlirLexer::next() {
  atLineStart_ |= skipSpace(text_, position_);
  const size_t start = position_;
  const TokenKind kind = start == text_.size() ? TokenKind::End : scanToken();
  const Token token{kind, atLineStart_, text_.substr(start, position_ - start)};
  atLineStart_ = false;
  return token;
}

Token MlirLexer::nextCode() {
  Token token = next();
  while (token.kind == TokenKind::Comment)
    token = next();
  return token;
}

TokenKind MlirLexer::scanToken() {
  const std::string_view rest = text_.substr(position_);
  if (hasClass(rest, 0, Letter)) {
    position_ += skipClass(rest, 1, WordPart);
    return TokenKind::Word;
  }
  if (hasClass(rest, 0, Digit)) {
    scanNumber();
    return TokenKind::Number;
  }
  if (rest[0] == '"' || rest.starts_with("@\"")) {
    position_ += rest[0] == '@' ? 1 : 0;
    scanString();
    return rest[0] == '@' ? TokenKind::Symbol : TokenKind::String;
  }
  if (rest.starts_with("//") && startsComment()) {
    position_ += std::min(rest.find('\n'), rest.size());
    return TokenKind::Comment;
  }
  if (rest.starts_with("->") || rest.starts_with("{-#") || rest.starts_with("#-}")) {
    position_ += rest[0] == '-' ? 2 : 3;
    return TokenKind::Punctuation;
  }
  const TokenKind kind = kindOfSigil(rest[0]);
  if (kind == TokenKind::Punctuation || !hasClass(rest, 1, NamePart)) {
    if (bodyDepth_ > 0 || position_ == nameEnd_)
      bodyDepth_ = depthAfter(text_, position_, bodyDepth_);
    ++position_;
    return TokenKind::Punctuation;
  }
  const bool numbered = hasClass(rest, 1, Digit) && kind != TokenKind::Symbol;
  size_t length = skipClass(rest, 1, numbered ? Digit : NamePart);
  if (length > 2 && rest.substr(length - 1).starts_with("->"))
    --length;
  position_ += length;
  if (!numbered && (kind == TokenKind::Attribute || kind == TokenKind::Type))
    nameEnd_ = position_;
  return kind;
}

bool MlirLexer::startsComment() {
  if (bodyDepth_ == 0)
    return true;
  if (position_ < bodyEnd_ || (!isSpace(text_, position_ - 1) && !isSpace(text_, position_ + 2)))
    return false;
  bodyEnd_ = endOfBodyInLine();
  return bodyEnd_ == 0;
}

/// 0 where the body is still open at the end of the line.
size_t MlirLexer::endOfBodyInLine() const {
  MlirLexer ahead = *this;
  ahead.bodyEnd_ = text_.size();
  while (ahead.bodyDepth_ > 0)
    if (skipSpace(text_, ahead.position_) || ahead.next().kind == TokenKind::End)
      return 0;
  return ahead.position_;
}

void MlirLexer::scanString() {
  // A constant can be megabytes of plain digits.
  constexpr size_t stride = 64;
  const auto isPlain = [&](size_t start) {
    uint8_t stops = 0;
    for (const char c : std::span<const char, stride>(text_.data() + start, stride))
      stops |= static_cast<uint8_t>((c == '"') | (c == '\\') | (c == '\n'));
    return stops == 0;
  };
  ++position_;
  while (position_ + stride <= text_.size() && isPlain(position_))
    position_ += stride;
  for (; position_ < text_.size() && text_[position_] != '\n'; ++position_) {
    if (text_[position_] == '"') {
      ++position_;
      return;
    }
    if (text_[position_] == '\\' && position_ + 1 < text_.size() && text_[position_ + 1] != '\n')
      ++position_;
  }
}

void MlirLexer::scanNumber() {
  const std::string_view rest = text_.substr(position_);
  if (rest.starts_with("0x") && hasClass(rest, 2, HexDigit)) {
    position_ += skipClass(rest, 2, HexDigit);
    return;
  }
  size_t length = skipClass(rest, 0, Digit);
  if (rest.substr(length).starts_with('.')) {
    length = skipClass(rest, length + 1, Digit);
    if (length < rest.size() && (rest[length] | 0x20) == 'e') {
      const std::string_view sign = rest.substr(length + 1, 1);
      const size_t digits = length + (sign == "+" || sign == "-" ? 2 : 1);
      if (hasClass(rest, digits, Digit))
        length = skipClass(rest, digits, Digit);
    }
  }
  position_ += length;
}

// Braces and angle brackets hold more than constants.
constinit const ListSyntax MlirLexer::lists{
    .bytes = ListSyntax::classify({.fillers = " +-:", .openers = "[(", .closers = "])"}),
    .typesFollowColon = true,
    .firstTokenSize = [](std::string_view text) { return MlirLexer(text).next().text.size(); }};

[[gnu::flatten]] std::vector<Token> lexMlir(std::string_view text) {
  std::vector<Token> tokens;
  reserveAtOnce(tokens, likelyTokens(text));
  appendTokens<MlirLexer>(text, Comments::Drop, tokens);
  return tokens;
}

bool isComparison(std::string_view text, size_t offset) {
  return text.substr(offset + 1).starts_with('=') && offset > 0 && text[offset - 1] == ' ';
}

std::string unquote(std::string_view token) {
  if (token.starts_with('@'))
    token.remove_prefix(1);
  if (!token.starts_with('"'))
    return std::string(token);
  std::string out;
  for (size_t i = 1; i < token.size() && token[i] != '"'; ++i) {
    if (token[i] != '\\' || i + 1 == token.size()) {
      out += token[i];
    } else if (hasClass(token, i + 1, HexDigit) && hasClass(token, i + 2, HexDigit)) {
      uint8_t byte = 0;
      std::from_chars(&token[i + 1], &token[i + 2] + 1, byte, 16);
      out += static_cast<char>(byte);
      i += 2;
    } else {
      const char escaped = token[++i];
      out += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
    }
  }
  return out;
}

} // namespace irscope
