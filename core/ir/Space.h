#pragma once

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

} // namespace irscope
