#include "replay/run/ptx/TokenStream.h"

#include <algorithm>

namespace irscope::ptx {
namespace {

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

bool isWordCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$';
}

std::string describe(const Token &token) {
  if (token.kind == Token::Kind::End)
    return "the end of the text";
  const auto first = static_cast<unsigned char>(token.text[0]);
  if (first < ' ' || first > '~')
    return fmt::format("the byte {:#04x}", first);
  return fmt::format("`{}{}`", token.kind == Token::Kind::Directive ? "." : "",
                     token.text.substr(0, 60));
}

} // namespace

// PTX that was stored for the driver ends in a NUL.
TokenStream::TokenStream(std::string_view text)
    : text_(text.substr(0, text.find_last_not_of('\0') + 1)) {
  next();
}

Token TokenStream::next() {
  const Token taken = current_;
  current_ = lex();
  if (error_)
    current_ = {Token::Kind::End, {}, line_};
  return taken;
}

bool TokenStream::take(char punctuation) {
  if (!at(punctuation))
    return false;
  next();
  return true;
}

bool TokenStream::takeDirective(std::string_view name) {
  if (!at(Token::Kind::Directive) || current_.text != name)
    return false;
  next();
  return true;
}

void TokenStream::expect(char punctuation) {
  if (!take(punctuation))
    unexpected(fmt::format("`{}`", punctuation));
}

std::string_view TokenStream::expect(Token::Kind kind, std::string_view wanted) {
  if (!at(kind))
    unexpected(wanted);
  return next().text;
}

void TokenStream::skipLine(uint32_t line) {
  while (!atEnd() && current_.line == line)
    next();
}

void TokenStream::skipBrackets(char open, char close) {
  expect(open);
  for (size_t depth = 1; depth > 0; next()) {
    if (atEnd())
      return expect(close);
    if (at(open))
      ++depth;
    else if (at(close))
      --depth;
  }
}

void TokenStream::unexpected(std::string_view wanted) {
  reject(fmt::format("expected {} but found {}", wanted, describe(current_)));
}

void TokenStream::reject(std::string_view reason) {
  if (!error_)
    error_ = Error{ErrorKind::Unsupported, fmt::format("PTX line {}: {}", current_.line, reason)};
  position_ = text_.size();
  current_ = {Token::Kind::End, {}, line_};
}

void TokenStream::skipSpaceAndComments() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      line_ += c == '\n';
      ++position_;
    } else if (c == '/' && charAt(position_ + 1) == '/') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == '/' && charAt(position_ + 1) == '*') {
      const size_t end = text_.find("*/", position_ + 2);
      if (end == std::string_view::npos)
        return reject("a comment is never closed");
      line_ += std::count(text_.begin() + position_, text_.begin() + end, '\n');
      position_ = end + 2;
    } else {
      return;
    }
  }
}

void TokenStream::skipWord(bool withColons) {
  while (true) {
    if (isWordCharacter(charAt(position_)))
      ++position_;
    else if (withColons && charAt(position_) == ':' && charAt(position_ + 1) == ':')
      position_ += 2;
    else
      return;
  }
}

void TokenStream::skipNumber() {
  // After `0x` or `0f`, an `e` is a digit and no exponent.
  const bool decimal = text_[position_ - 1] != '0' || !isWordCharacter(charAt(position_)) ||
                       charAt(position_) == 'e';
  while (true) {
    const char c = charAt(position_);
    const bool exponentSign =
        decimal && (c == '+' || c == '-') && (text_[position_ - 1] | 0x20) == 'e';
    if (!isWordCharacter(c) && c != '.' && !exponentSign)
      return;
    ++position_;
  }
}

void TokenStream::skipString() {
  while (position_ < text_.size() && text_[position_] != '"' && text_[position_] != '\n')
    position_ += text_[position_] == '\\' ? 2 : 1;
  if (charAt(position_) != '"')
    return reject("a string is never closed");
  ++position_;
}

Token TokenStream::lex() {
  skipSpaceAndComments();
  if (position_ >= text_.size())
    return {Token::Kind::End, {}, line_};

  size_t start = position_;
  const char first = text_[position_++];
  Token::Kind kind = Token::Kind::Punctuation;
  if (isDigit(first)) {
    kind = Token::Kind::Number;
    skipNumber();
  } else if (isWordCharacter(first) || first == '%') {
    kind = Token::Kind::Identifier;
    skipWord(false);
  } else if (first == '.' && isWordCharacter(charAt(position_))) {
    kind = Token::Kind::Directive;
    ++start;
    skipWord(true);
  } else if (first == '"') {
    kind = Token::Kind::String;
    skipString();
  }
  return {kind, text_.substr(start, position_ - start), line_};
}

} // namespace irscope::ptx
