#include "core/support/Text.h"

#include <fmt/core.h>

#include <algorithm>

namespace irscope {

std::vector<std::string_view> splitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = text.find('\n');
    std::string_view line = text.substr(0, end);
    if (line.ends_with('\r'))
      line.remove_suffix(1);
    lines.push_back(line);
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  return lines;
}

std::string_view trim(std::string_view text) {
  const auto isSpace = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && isSpace(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back()))
    text.remove_suffix(1);
  return text;
}

bool takePrefix(std::string_view &text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

bool takeSuffix(std::string_view &text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string printable(std::string_view text) {
  const auto at = [&](size_t i) -> unsigned char { return i < text.size() ? text[i] : 0; };
  // The loop is written to vectorize.
  uint8_t mayBeControl = 0;
  for (const unsigned char byte : text)
    mayBeControl |= uint8_t{byte < 0x20 && byte != '\n' && byte != '\t'} | uint8_t{byte >= 0x7F};
  if (mayBeControl == 0)
    return std::string(text);
  std::string out;
  out.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const unsigned char byte = at(i);
    const bool endsLine = byte == '\n' || (byte == '\r' && at(i + 1) == '\n');
    // U+0080 to U+009F are controls too: some terminals take U+009B for "ESC [".
    if (byte == 0xC2 && at(i + 1) >= 0x80 && at(i + 1) <= 0x9F)
      out += fmt::format("\\x{:02x}", at(++i));
    else if ((byte < 0x20 || byte == 0x7F) && byte != '\t' && !endsLine)
      out += fmt::format("\\x{:02x}", byte);
    else
      out += text[i];
  }
  return out;
}

} // namespace irscope
