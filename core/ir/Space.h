#pragma once

#include <algorithm>
#include <string_view>

namespace irscope {

/// Moves `position` past the white space between two tokens, and says whether a line ends in it.
inline bool skipSpace(std::string_view text, size_t &position) {
  bool endsLine = false;
  size_t end = position;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    if (c == '\n')
      endsLine = true;
    else if (c != ' ' && c != '\t' && c != '\r')
      break;
  }
  position = end;
  return endsLine;
}

/// Room that spares most texts a move of their tokens.
inline size_t likelyTokens(std::string_view text) {
  return std::min<size_t>(text.size() / 2, 1 << 24);
}

} // namespace irscope
