#include "parser/source/Decorations.h"

#include "core/support/Text.h"

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

bool isFence(std::string_view line) {
  line = trim(line);
  return line.starts_with("```") && line.find_first_of("` ", line.find_first_not_of('`')) == none;
}

} // namespace

std::string_view Decorations::apply(std::string_view lines, bool /*atEnd*/) {
  if (!inPowerShellNote_ && lines.find('`') == none && lines.find('\xef') == none &&
      !anyLineStartsWith(lines, 'A'))
    return lines;
  kept_.clear();
  while (!lines.empty()) {
    std::string_view line = firstLineOf(lines);
    lines.remove_prefix(line.size());
    takePrefix(line, "\ufeff");
    kept_ += isDecoration(line) ? "" : line;
  }
  return kept_;
}

bool Decorations::isDecoration(std::string_view line) {
  // Windows PowerShell puts its note after the first line that a program writes to standard error.
  inPowerShellNote_ = (line.starts_with("At ") && line.find(" char:") != none) ||
                      (inPowerShellNote_ && (trim(line).starts_with("+ ") || line == " \n"));
  return inPowerShellNote_ || isFence(line);
}

} // namespace irscope
