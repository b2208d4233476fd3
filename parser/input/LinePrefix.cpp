#include "parser/input/LinePrefix.h"

#include "core/Text.h"

#include <algorithm>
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

size_t timeStampLength(std::string_view line) {
  line = line.substr(0, line.find('\n'));
  std::string_view rest = line;
  if (!takeStamp(rest)) {
    // `gh run view --log` puts the job and the step first.
    const size_t tab = line.find('\t', line.find('\t') + 1);
    rest = line.substr(tab + 1);
    if (tab == std::string_view::npos || !takeStamp(rest))
      return 0;
  }
  return rest.empty() || takeAny(rest, {" ", "\t"}) ? line.size() - rest.size() : 0;
}

/// The length of a number at the start of `text`, with the spaces that pad it; else 0.
size_t numberLength(std::string_view text) {
  const size_t start = std::min(text.find_first_not_of(' '), text.size());
  const size_t end = std::min(text.find_first_not_of("0123456789", start), text.size());
  return end > start ? end : 0;
}

/// Stands for a number in a learnt pattern.
constexpr char anyNumber = '\n';

} // namespace

LinePrefix::LinePrefix(std::string_view line, std::string_view next) {
  size_t header = line.size();
  for (const std::string_view start :
       {"// -----// IR", "// *** IR", "; *** IR", "# *** IR", "*** IR"})
    header = std::min(header, line.find(start));
  for (std::string_view lead = line.substr(0, header == line.size() ? 0 : header); !lead.empty();) {
    const size_t number = numberLength(lead);
    pattern_ += number > 0 ? anyNumber : lead.front();
    lead.remove_prefix(std::max<size_t>(number, 1));
  }
  // A stamp may be followed by more, such as the name of a stream.
  const size_t stamp = timeStampLength(line);
  if (lengthIn(next) == 0 || (stamp > 0 && stamp >= header))
    pattern_.clear();
  timeStamp_ = stamp > 0 && pattern_.empty();
}

size_t LinePrefix::lengthIn(std::string_view line) const {
  if (timeStamp_)
    return timeStampLength(line);
  line = line.substr(0, line.find('\n'));
  size_t length = 0;
  for (size_t i = 0; i < pattern_.size(); ++i) {
    const std::string_view rest = line.substr(length);
    // A blank line may have lost the spaces that end the prefix.
    if (rest.empty() && trim(std::string_view(pattern_).substr(i)).empty())
      break;
    const size_t taken =
        pattern_[i] == anyNumber ? numberLength(rest) : (rest.starts_with(pattern_[i]) ? 1 : 0);
    if (taken == 0)
      return 0;
    length += taken;
  }
  return length;
}

} // namespace irscope
