#include "parser/MlirHeader.h"

#include "core/Text.h"

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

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

/// Takes ` ('func.func' operation: @f)`. The symbol is not quoted and may hold anything.
void takeScope(std::string_view &text, DumpHeader &header) {
  constexpr std::string_view marker = "' operation";
  const size_t nameEnd = text.find(marker);
  const size_t start = text.rfind(" ('", nameEnd);
  if (nameEnd == none || start == none || start + 3 > nameEnd || !text.ends_with(')'))
    return;
  header.operation = text.substr(start + 3, nameEnd - start - 3);
  std::string_view symbol = text.substr(nameEnd + marker.size());
  if (takePrefix(symbol, ": @") && takeSuffix(symbol, ")"))
    header.symbol = symbol;
  text = text.substr(0, start);
}

/// Takes ` (cse)`, or the newer `: cse{options}`.
void takeArgument(std::string_view &text, DumpHeader &header) {
  const size_t open = text.rfind(" (");
  if (open != none && text.ends_with(')') &&
      text.find_first_of(" ()", open + 2) == text.size() - 1) {
    header.argument = text.substr(open + 2, text.size() - open - 3);
    text = text.substr(0, open);
  } else if (const size_t colon = text.find(": "); colon != none) {
    const std::string_view pipeline = text.substr(colon + 2);
    header.argument = pipeline.substr(0, pipeline.find('{'));
    text = text.substr(0, colon);
  }
}

} // namespace

std::optional<HeaderMatch> findMlirHeader(std::string_view line) {
  constexpr std::string_view opening = "// -----// IR Dump ";
  std::string_view text = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  // Header text within a string constant is followed at least by the closing quote.
  if (!takeSuffix(text, " //----- //"))
    return std::nullopt;
  HeaderMatch match{text.find(opening)};
  if (match.column == none)
    return std::nullopt;
  text.remove_prefix(match.column + opening.size());

  DumpHeader &header = match.header;
  if (takePrefix(text, "Before "))
    header.phase = Phase::Before;
  else if (!takePrefix(text, "After "))
    return std::nullopt;
  takeScope(text, header);
  takeArgument(text, header);
  header.failed = header.phase == Phase::After && takeSuffix(text, " Failed");
  header.pass = trim(text);
  return match;
}

} // namespace irscope
