#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

inline bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

/// The lines of `text`, without their line ends. A final line end starts no further line.
std::vector<std::string_view> splitLines(std::string_view text);

/// The first line of `text`, with its line end if it has one.
inline std::string_view firstLineOf(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// `text` without the white space at either end.
std::string_view trim(std::string_view text);

/// Each removes the given text from that end of `text`, and says whether it was there.
bool takePrefix(std::string_view &text, std::string_view prefix);
bool takeSuffix(std::string_view &text, std::string_view suffix);

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words);

/// No start may be empty.
inline bool startsWithAny(std::string_view line, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) {
    return line.starts_with(start.front()) && line.starts_with(start);
  });
}

/// `text` with every control character but tab and line end spelled as `\xNN`, so that a log cannot
/// drive the terminal that shows it.
std::string printable(std::string_view text);

} // namespace irscope
