#include "core/ir/mlir/LongAttributes.h"

#include "core/support/Text.h"

#include <set>
#include <utility>

namespace irscope {
namespace {

bool opensList(std::string_view line) {
  return !line.empty() && std::string_view("[{<").find(line.back()) != std::string_view::npos;
}

bool closesList(std::string_view line) {
  return trim(line).find_first_of("]}>") == 0;
}

/// Aliases come first, and only theirs of all lines can start with a space or a bracket.
void findFirstLines(std::string_view text, std::set<std::string, std::less<>> &firstLines) {
  while (text.find_first_of("#! ]}>\n") == 0) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (const size_t value = line.find(" = #");
        value != std::string_view::npos && line.starts_with('#') && opensList(line))
      firstLines.emplace(line.substr(value + 3));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

std::string join(std::string_view text, const std::set<std::string, std::less<>> &firstLines) {
  std::string joined;
  size_t depth = 0;
  size_t lineEnds = 0;
  for (const std::string_view line : splitLines(text)) {
    joined += depth > 0 ? trim(line) : line;
    ++lineEnds;
    const size_t attribute = line.rfind('#');
    if (depth > 0)
      depth = depth + (opensList(line) ? 1 : 0) - (closesList(line) ? 1 : 0);
    else if (attribute != std::string_view::npos && !line.starts_with('#'))
      depth = firstLines.count(line.substr(attribute));
    if (depth == 0)
      joined.append(std::exchange(lineEnds, 0), '\n');
  }
  return joined.append(lineEnds, '\n');
}

} // namespace

void joinLongAttributes(std::string &before, std::string &after) {
  std::set<std::string, std::less<>> firstLines;
  findFirstLines(before, firstLines);
  findFirstLines(after, firstLines);
  if (firstLines.empty())
    return;
  before = join(before, firstLines);
  after = join(after, firstLines);
}

} // namespace irscope
