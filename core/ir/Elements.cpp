#include "core/ir/Elements.h"

#include "core/support/Hash.h"
#include "core/support/Text.h"

#include <array>
#include <cstring>
#include <utility>

namespace irscope {
namespace {

/// Lists that nest deeper are joined from within. It bounds how often a byte is looked at.
constexpr int maxDepth = 16;

using Byte = ListSyntax::Byte;

/// Only a type's name stands before one of LLVM's aggregates.
bool startsAggregate(std::string_view text) {
  return text.starts_with(" {") || text.starts_with(" <{") || text.starts_with(" zeroinitializer");
}

/// Reads elements for as long as they are constants.
class ElementScanner {
public:
  ElementScanner(std::string_view text, const ListSyntax &syntax) : text_(text), syntax_(syntax) {}

  ElementRun scan() {
    bool fits = true;
    while (fits && at_ < text_.size() && text_[at_] != '\n' && text_[at_] != '\r')
      fits = step();
    if (fits)
      endElement();
    const bool isLong = wholeLiterals_ >= fewestJoinedLiterals;
    return {isLong ? trim(text_.substr(0, wholeEnd_)) : std::string_view(),
            text_.data() + wholeEnd_};
  }

private:
  Byte byteAt(size_t at) const { return syntax_.bytes[static_cast<uint8_t>(text_[at])]; }

  void endElement() {
    if (depth_ == 0) {
      wholeEnd_ = at_;
      wholeLiterals_ = literals_;
    }
  }

  bool continuesWord() const {
    const bool isExponentSign = (text_[at_] == '+' || text_[at_] == '-') && text_[at_ - 1] == 'e';
    return byteAt(at_) == Byte::Digit || byteAt(at_) == Byte::Letter || isExponentSign;
  }

  bool takeWord() {
    const size_t begin = at_++;
    while (at_ < text_.size() && continuesWord())
      ++at_;
    const std::string_view word = text_.substr(begin, at_ - begin);
    if (byteAt(begin) == Byte::Digit || word == "true" || word == "false") {
      ++literals_;
      return true;
    }
    // A `loc` must stay in sight.
    const size_t last = text_.substr(0, begin).find_last_not_of(' ');
    return !syntax_.typesFollowColon || (last != std::string_view::npos && text_[last] == ':');
  }

  bool step() {
    switch (byteAt(at_)) {
    case Byte::Digit:
    case Byte::Letter:
      return takeWord();
    case Byte::Quote: {
      const size_t end = at_ + syntax_.firstTokenSize(text_.substr(at_));
      if (text_[end - 1] != '"')
        return false;
      ++literals_;
      at_ = end;
      return true;
    }
    case Byte::TypeSigil: {
      const size_t end = at_ + syntax_.firstTokenSize(text_.substr(at_));
      if (!startsAggregate(text_.substr(end)))
        return false;
      at_ = end;
      return true;
    }
    case Byte::Comma:
      endElement();
      break;
    case Byte::Open:
      if (++depth_ > maxDepth)
        return false;
      break;
    case Byte::Close:
      endElement();
      if (depth_-- == 0)
        return false;
      break;
    case Byte::Filler:
      break;
    case Byte::Other:
      return false;
    }
    ++at_;
    return true;
  }

  std::string_view text_;
  const ListSyntax &syntax_;
  size_t at_ = 0;
  int depth_ = 0;
  size_t literals_ = 0;
  /// Up to the end of the last whole element.
  size_t wholeEnd_ = 0;
  size_t wholeLiterals_ = 0;
};

} // namespace

[[gnu::flatten]] ElementRun findElements(std::string_view text, const ListSyntax &syntax) {
  // Most lines end too soon, and one look rules out several of them.
  constexpr size_t tooFewBytes = 2 * fewestJoinedLiterals - 2;
  if (text.size() <= tooFewBytes)
    return {{}, text.data() + text.size()};
  if (const void *lineEnd = memrchr(text.data(), '\n', tooFewBytes))
    return {{}, static_cast<const char *>(lineEnd)};
  return ElementScanner(text, syntax).scan();
}

uint64_t hashElements(std::string_view joined, const ListSyntax &syntax) {
  const auto isPunctuation = [&](char c) {
    const Byte kind = syntax.bytes[static_cast<uint8_t>(c)];
    return kind == Byte::Comma || kind == Byte::Open || kind == Byte::Close || c == ':';
  };
  constexpr size_t chunkBytes = 4096;
  std::array<char, chunkBytes> chunk{};
  size_t size = 0;
  uint64_t hash = 0;
  char last = ',';
  for (size_t at = 0, stringEnd = 0; at < joined.size(); ++at) {
    const char c = joined[at];
    if (c == '"' && at >= stringEnd)
      stringEnd = at + syntax.firstTokenSize(joined.substr(at));
    // Joined elements do not end in a space.
    if (c == ' ' && at >= stringEnd &&
        (isPunctuation(last) || joined[at + 1] == ' ' || isPunctuation(joined[at + 1])))
      continue;
    chunk[size++] = last = c;
    if (size == chunkBytes)
      hash = mixHash(hash, hashText({chunk.data(), std::exchange(size, 0)}));
  }
  return mixHash(hash, hashText({chunk.data(), size}));
}

} // namespace irscope
