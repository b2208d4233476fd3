#include "ui/code/Highlight.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/mlir/MlirLexer.h"

#include <algorithm>

namespace irscope::ui {
namespace {

constexpr size_t farthestColoredByte = 32 << 10;
/// Enough of the text after a part to classify the token that its end cuts.
constexpr size_t lookaheadBytes = 64;

bool isBuiltinType(std::string_view word) {
  for (const std::string_view name : {"index", "memref", "tensor", "vector", "complex", "tuple"}) {
    if (word == name)
      return true;
  }
  // `x` begins the rest of a shape, as in `4x8xf32`.
  for (const std::string_view prefix : {"i", "si", "ui", "f", "bf", "tf", "x", "xi", "xf", "xbf"}) {
    if (word.size() > prefix.size() && word.starts_with(prefix) && word[prefix.size()] >= '0' &&
        word[prefix.size()] <= '9')
      return true;
  }
  return word == "xindex";
}

bool isLlvm(Language language) {
  return language == Language::Llvm || language == Language::Machine;
}

QColor Colors::*colorOfLlvmWord(const Token &word, const Token &last) {
  if (word.text.starts_with('$'))
    return &Colors::value;
  for (const std::string_view name :
       {"ptr", "void", "half", "bfloat", "float", "double", "label"}) {
    if (word.is(name))
      return &Colors::type;
  }
  if (isBuiltinType(word.text))
    return &Colors::type;
  return word.startsLine || last.is("=") || last.is("tail") ? &Colors::operation : nullptr;
}

/// `last` is the token before; `previous` and `following` are the characters that touch this one.
QColor Colors::*colorOf(const Token &token, const Token &last, char previous, char following,
                        Language language) {
  switch (token.kind) {
  case TokenKind::Word:
    if (isLlvm(language))
      return colorOfLlvmWord(token, last);
    if (language == Language::Ptx && (previous == '.' || previous == '$'))
      return previous == '.' ? &Colors::type : &Colors::symbol;
    if (language == Language::Mlir && isBuiltinType(token.text))
      return &Colors::type;
    return token.startsLine || token.text.find('.') != std::string_view::npos ? &Colors::operation
                                                                              : nullptr;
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
  MlirLexer mlir(line.substr(0, part.end + lookaheadBytes));
  LlvmLexer llvm(line.substr(0, part.end + lookaheadBytes));
  const auto next = [&] { return isLlvm(language) ? llvm.next() : mlir.next(); };
  for (Token token = next(), last; token.kind != TokenKind::End;
       last = std::exchange(token, next())) {
    const size_t begin = offsetIn(line, token.text);
    const size_t end = begin + token.text.size();
    if (end <= part.begin)
      continue;
    const char previous = begin > 0 ? line[begin - 1] : ' ';
    if (const auto color =
            colorOf(token, last, previous, end < line.size() ? line[end] : ' ', language)) {
      coverTo(begin, nullptr);
      coverTo(end, color);
    }
  }
  coverTo(part.end, nullptr);
  return spans;
}

} // namespace irscope::ui
