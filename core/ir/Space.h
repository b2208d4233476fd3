#pragma once

#include <algorithm>
#include <string_view>

namespace irscope {

/// Moves `position` past the white space between two tokens, and says whether a line ends in it.
inline bool skipSpace(std::string_view text, size_t &position) {
  bool endsLine = false;
  for (; position < text.size(); ++position) {
    const char c = text[position];
    if (c == '\n')
      endsLine = true;
    else if (c != ' ' && c != '\t' && c != '\r')
      break;
  }
  return endsLine;
}

/// Room that spares most texts a move of their tokens. What stays unused costs no memory.
inline size_t likelyTokens(std::string_view text) {
  return std::min<size_t>(text.size() / 3, 1 << 24);
}

} // namespace irscope
