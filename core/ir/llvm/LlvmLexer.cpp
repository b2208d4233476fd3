#include "core/ir/llvm/LlvmLexer.h"

#include "core/ir/Elements.h"
#include "core/ir/Space.h"
#include "core/support/Reserve.h"
#include "core/support/Text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace irscope {
namespace {

constexpr std::string_view oldLabel = "; <label>:";

constexpr std::array<bool, 256> nameParts = [] {
  std::array<bool, 256> parts{};
  for (int c = 0; c < 256; ++c)
    parts[c] = ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '.' ||
               c == '_' || c == '$' || c == '-' || c >= 0x80;
  return parts;
}();

bool isNamePart(char c) {
  return nameParts[static_cast<unsigned char>(c)];
}

} // namespace

Token LlvmLexer::next() {
  atLineStart_ |= skipSpace(text_, position_);
  const size_t start = position_;
  const TokenKind kind = start == text_.size() ? TokenKind::End : scanToken();
  const Token token{kind, atLineStart_, text_.substr(start, position_ - start)};
  atLineStart_ = atLineStart_ && kind == TokenKind::Comment;
  return token;
}

TokenKind LlvmLexer::scanToken() {
  const char first = text_[position_];
  const bool mayBeLabel = position_ == 0 || text_[position_ - 1] == '\n';
  const bool isLabel = std::exchange(labelFollows_, false);
  if (first == ';' || (atLineStart_ && text_.substr(position_).starts_with("# ")))
    return scanComment();
  if (first == '"' || isNamePart(first)) {
    scanName();
    if (isLabel || (mayBeLabel && text_.substr(position_).starts_with(':')))
      return TokenKind::Block;
    if (first == '"')
      return TokenKind::String;
    return isDigit(first) || first == '-' ? TokenKind::Number : TokenKind::Word;
  }
  ++position_;
  const char second = position_ < text_.size() ? text_[position_] : ' ';
  const bool names = first == '%' || first == '@';
  if (!(names && second == '"') && !((names || first == '!' || first == '#') && isNamePart(second)))
    return TokenKind::Punctuation;
  scanName();
  return first == '%' ? TokenKind::Value : first == '@' ? TokenKind::Symbol : TokenKind::Attribute;
}

TokenKind LlvmLexer::scanComment() {
  constexpr std::string_view attributes = "; Function Attrs:";
  const std::string_view rest = text_.substr(position_);
  labelFollows_ = rest.starts_with(oldLabel);
  if (labelFollows_)
    position_ += oldLabel.size();
  else if (rest.starts_with(attributes))
    position_ += attributes.size();
  else
    position_ += std::min(rest.find('\n'), rest.size());
  return TokenKind::Comment;
}

void LlvmLexer::scanName() {
  if (text_[position_] == '"') {
    // A quote within a string is always spelled `\22`.
    const size_t end = std::find_if(text_.begin() + position_ + 1, text_.end(),
                                    [](char c) { return c == '"' || c == '\n'; }) -
                       text_.begin();
    position_ = end + (end < text_.size() && text_[end] == '"' ? 1 : 0);
    return;
  }
  // The sign is that of an exponent: `1.0e+00`.
  size_t end = position_;
  while (end < text_.size() &&
         (isNamePart(text_[end]) || (text_[end] == '+' && text_[end - 1] == 'e')))
    ++end;
  position_ = end;
}

constinit const ListSyntax LlvmLexer::lists{
    .bytes = ListSyntax::classify(
        {.fillers = " +-<>", .openers = "[({", .closers = "])}", .typeSigil = "%"}),
    .typesFollowColon = false,
    .firstTokenSize = [](std::string_view text) { return LlvmLexer(text).next().text.size(); }};

[[gnu::flatten]] std::vector<Token> lexLlvm(std::string_view text) {
  std::vector<Token> tokens;
  reserveAtOnce(tokens, likelyTokens(text));
  appendTokens<LlvmLexer>(text, Comments::Drop, tokens);
  return tokens;
}

bool isLlvmLabel(std::string_view line) {
  return line.starts_with(oldLabel) ||
         (!line.starts_with(' ') && LlvmLexer(line).next().kind == TokenKind::Block);
}

std::string_view withoutSlotIndex(std::string_view line) {
  const size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  if (digits > 0 && line.substr(digits).starts_with("B\t"))
    return line.substr(digits + 2);
  return line.substr(line.starts_with('\t') ? 1 : 0);
}

} // namespace irscope
