#include "parser/input/TimeStamp.h"

#include "core/Text.h"

#include <cctype>

namespace irscope {
namespace {

/// Takes text that fits `pattern`, in which `9` is a digit, `*` any run of digits and `a` a letter.
bool take(std::string_view &text, std::string_view pattern) {
  size_t length = 0;
  const auto next = [&] {
    return length < text.size() ? static_cast<unsigned char>(text[length]) : 0;
  };
  for (const char wanted : pattern) {
    if (wanted == '*') {
      while (std::isdigit(next()) != 0)
        ++length;
      continue;
    }
    if (wanted == '9' ? std::isdigit(next()) == 0
                      : (wanted == 'a' ? std::isalpha(next()) == 0 : next() != wanted))
      return false;
    ++length;
  }
  text.remove_prefix(length);
  return true;
}

bool takeAny(std::string_view &text, std::initializer_list<std::string_view> patterns) {
  for (const std::string_view pattern : patterns)
    if (take(text, pattern))
      return true;
  return false;
}

bool takeStamp(std::string_view &text) {
  if (take(text, "#9* 9*.9*"))
    return true;
  const bool bracketed = takePrefix(text, "[");
  takeAny(text, {"9999-99-99T", "9999-99-99 ", "9999/99/99 ", "aaa 99 "});
  if (!take(text, "99:99:99"))
    return false;
  takeAny(text, {".9*", ",9*"});
  takeAny(text, {"Z", "+99:99", "-99:99", "+9999", "-9999", " UTC"});
  // GitLab numbers the stream.
  takeAny(text, {" 99O", " 99E"});
  return !bracketed || takePrefix(text, "]");
}

} // namespace

size_t timeStampLength(std::string_view line) {
  line = line.substr(0, line.find('\n'));
  std::string_view rest = line;
  if (!takeStamp(rest)) {
    // `gh run view --log` puts the job and the step first.
    const size_t tab = line.find('\t', line.find('\t') + 1);
    if (tab == std::string_view::npos || !takeStamp(rest = line.substr(tab + 1)))
      return 0;
  }
  return rest.empty() || takeAny(rest, {" ", "\t"}) ? line.size() - rest.size() : 0;
}

} // namespace irscope
