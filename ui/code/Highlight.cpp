#include "ui/code/Highlight.h"

#include "core/ir/IrLanguage.h"

#include <algorithm>

namespace irscope::ui {
namespace {

constexpr size_t farthestColoredByte = 32 << 10;
/// Enough of the text after a part to classify the token that its end cuts.
constexpr size_t lookaheadBytes = 64;

QColor Colors::*colorOf(WordRole role) {
  switch (role) {
  case WordRole::Operation:
    return &Colors::operation;
  case WordRole::Type:
    return &Colors::type;
  case WordRole::Symbol:
    return &Colors::symbol;
  case WordRole::Value:
    return &Colors::value;
  case WordRole::Other:
    break;
  }
  return nullptr;
}

/// `last` is the token before; `previous` and `following` are the characters that touch this one.
QColor Colors::*colorOf(const Token &token, const Token &last, char previous, char following,
                        const IrLanguage &language) {
  switch (token.kind) {
  case TokenKind::Word:
    return colorOf(language.roleOf(token, last, previous));
  case TokenKind::Value:
    return &Colors::value;
  case TokenKind::Block:
  case TokenKind::Symbol:
    return &Colors::symbol;
  case TokenKind::Attribute:
    return &Colors::attribute;
  case TokenKind::Type:
    return &Colors::type;
  case TokenKind::String:
    return following == '(' ? &Colors::operation : &Colors::string;
  case TokenKind::Number:
    return following == 'x' ? &Colors::type : &Colors::number;
  case TokenKind::Comment:
    return &Colors::muted;
  case TokenKind::Punctuation:
  case TokenKind::Elements:
  case TokenKind::End:
    break;
  }
  return nullptr;
}

} // namespace

std::vector<Span> highlight(std::string_view line, ByteRange part, Language language) {
  if (language == Language::Plain || part.begin > farthestColoredByte)
    return {{part}};

  std::vector<Span> spans;
  size_t covered = part.begin;
  const auto coverTo = [&](size_t end, QColor Colors::*color) {
    end = std::min(end, part.end);
    if (end > covered)
      spans.push_back({{std::exchange(covered, end), end}, color});
  };
  const IrLanguage &syntax = irLanguage(language);
  Token last;
  syntax.scan(line.substr(0, part.end + lookaheadBytes), [&](const Token &token) {
    const size_t begin = offsetIn(line, token.text);
    const size_t end = begin + token.text.size();
    const char previous = begin > 0 ? line[begin - 1] : ' ';
    const char following = end < line.size() ? line[end] : ' ';
    if (const auto color =
            end > part.begin ? colorOf(token, last, previous, following, syntax) : nullptr) {
      coverTo(begin, nullptr);
      coverTo(end, color);
    }
    last = token;
    return true;
  });
  coverTo(part.end, nullptr);
  return spans;
}

} // namespace irscope::ui
