#include "parser/source/LinePrefix.h"

#include "core/support/Text.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace irscope {
namespace {

constexpr size_t maxHeaders = 8;
constexpr size_t maxLeadBytes = 512;
/// A header's own further rows lack the prefix, where a terminal wrapped it.
constexpr size_t linesUnderHeader = 4;

/// What stands before the header on a line that has one.
std::optional<std::string_view> leadOf(std::string_view line) {
  static const RE2 start(R"((?:// -----//|// \*\*\*|[;#] \*\*\*|\*\*\*) IR )");
  re2::StringPiece header;
  if (!start.Match(line, 0, std::min(line.size(), maxLeadBytes), RE2::UNANCHORED, &header, 1))
    return std::nullopt;
  return line.substr(0, header.data() - line.data());
}

/// Matches the lead with other numbers in it. Beside a time of day, words vary too: the month, the
/// stream, the level, and the job and step that `gh run view --log` puts first.
std::string patternOf(std::string_view lead) {
  static const RE2 time(R"(\d\d:\d\d:\d\d)");
  static const RE2 fields(R"([^\t]*\t[^\t]*\t)");
  static const RE2 piece(R"(( *\d+)|([A-Za-z]+)|(.))");
  const bool isStamped = RE2::PartialMatch(lead, time);
  const size_t blanks = lead.size() - (lead.find_last_not_of(" \t") + 1);
  re2::StringPiece rest(lead.data(), lead.size() - blanks);
  std::string pattern;
  if (re2::StringPiece after = rest;
      RE2::Consume(&after, fields) && RE2::PartialMatch(after, time)) {
    pattern = fields.pattern();
    rest = after;
  }
  for (std::string number, word, other; RE2::Consume(&rest, piece, &number, &word, &other);)
    pattern += !number.empty()              ? " *\\d+"
               : !word.empty() && isStamped ? "[A-Za-z]+"
                                            : RE2::QuoteMeta(word + other);
  // A blank line may have lost the blanks that end the prefix.
  return pattern + "(?:" + std::string(lead.substr(lead.size() - blanks)) + "|[ \t]*$)";
}

} // namespace

LinePrefix::LinePrefix(std::span<const std::string_view> lines) {
  std::vector<size_t> headers;
  for (size_t i = 0; i < lines.size() && headers.size() < maxHeaders; ++i)
    if (leadOf(lines[i]))
      headers.push_back(i);
  const auto startsDump = [&](size_t header) {
    const auto under = lines.subspan(header + 1);
    return lengthIn(lines[header]) == leadOf(lines[header])->size() &&
           lengthIn(lines[header]) > 0 &&
           std::ranges::any_of(under.first(std::min(under.size(), linesUnderHeader)),
                               [&](std::string_view line) { return lengthIn(line) > 0; });
  };
  for (const size_t header : headers) {
    const std::string_view lead = *leadOf(lines[header]);
    if (lead.empty())
      continue;
    pattern_ = std::make_shared<RE2>(patternOf(lead), RE2::Quiet);
    // Half will do: a paste often loses the indent of its first line.
    if (2 * std::ranges::count_if(headers, startsDump) >= std::ssize(headers))
      return;
  }
  pattern_.reset();
}

size_t LinePrefix::lengthIn(std::string_view line) const {
  re2::StringPiece prefix;
  return pattern_ && pattern_->Match(line, 0, line.size(), RE2::ANCHOR_START, &prefix, 1)
             ? prefix.size()
             : 0;
}

} // namespace irscope
