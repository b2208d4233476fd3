#include "core/support/Text.h"
#include "parser/split/Header.h"

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

/// Takes ` ('func.func' operation: @f)`. The symbol is not quoted and may hold anything.
void takeScope(std::string_view &text, HeaderText &header) {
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

/// Takes the newest form's `: cse{options}`.
void takePipeline(std::string_view &text, HeaderText &header) {
  const size_t colon = text.find(": ");
  if (colon == none)
    return;
  std::string_view pipeline = text.substr(colon + 2);
  header.argument = pipeline.substr(0, pipeline.find('{'));
  pipeline.remove_prefix(header.argument.size());
  if (takePrefix(pipeline, "{") && takeSuffix(pipeline, "}"))
    header.options = trim(pipeline);
  text = text.substr(0, colon);
}

} // namespace

std::optional<HeaderMatch> findMlirHeader(std::string_view line) {
  std::string_view text = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  // Until MLIR 14 the markers were stars, and the scope stood after them.
  const bool starred = !takeSuffix(text, " //----- //");
  const std::string_view opening = starred ? "// *** IR Dump " : "// -----// IR Dump ";
  HeaderMatch match{text.rfind(opening), line.size()};
  if (match.column == none)
    return std::nullopt;
  text.remove_prefix(match.column + opening.size());

  HeaderText &header = match.header;
  takeScope(text, header);
  if (starred && !takeSuffix(text, " ***"))
    return std::nullopt;
  if (takePrefix(text, "Before "))
    header.phase = Phase::Before;
  else if (!takePrefix(text, "After "))
    return std::nullopt;
  if (const auto argument = takeArgument(text))
    header.argument = *argument;
  else
    takePipeline(text, header);
  header.failed = header.phase == Phase::After && takeSuffix(text, " Failed");
  header.pass = trim(text);
  return match;
}

} // namespace irscope
