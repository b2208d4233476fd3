#include "replay/bundle/LineMentions.h"

#include <fmt/format.h>

#include <charconv>

namespace irscope {
namespace {

constexpr std::string_view afterStatement = "` (from line ";
constexpr std::string_view asideStart = " (at line ";
constexpr std::string_view ending = " of the stage)";

} // namespace

std::string spell(const LineMention &mention) {
  if (!mention.statement.empty())
    return fmt::format("`{}{}{}{}", mention.statement, afterStatement, mention.line, ending);
  return mention.line == 0 ? "" : fmt::format("{}{}{}", asideStart, mention.line, ending);
}

std::string replaceMentions(std::string_view message,
                            const std::function<std::string(const LineMention &)> &replacementOf) {
  std::string text;
  for (size_t end = 0; (end = message.find(ending)) != std::string_view::npos;) {
    const size_t digits = message.substr(0, end).find_last_not_of("0123456789") + 1;
    std::string_view before = message.substr(0, digits);
    LineMention mention;
    std::from_chars(message.data() + digits, message.data() + end, mention.line);
    if (before.ends_with(afterStatement)) {
      before.remove_suffix(afterStatement.size());
      mention.statement = before.substr(before.rfind('`') + 1);
      before.remove_suffix(std::min(mention.statement.size() + 1, before.size()));
    } else if (before.ends_with(asideStart)) {
      before.remove_suffix(asideStart.size());
    } else {
      mention.line = 0;
    }
    text += mention.line != 0 ? std::string(before) + replacementOf(mention)
                              : std::string(message.substr(0, end + ending.size()));
    message.remove_prefix(end + ending.size());
  }
  return text.append(message);
}

std::string withoutMentions(std::string_view message) {
  return replaceMentions(message, [](const LineMention &mention) {
    return mention.statement.empty() ? "" : fmt::format("`{}`", mention.statement);
  });
}

uint32_t firstLineMentionedIn(std::string_view message) {
  uint32_t first = 0;
  replaceMentions(message, [&](const LineMention &mention) {
    first = first != 0 ? first : mention.line;
    return std::string();
  });
  return first;
}

} // namespace irscope
