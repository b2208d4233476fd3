#include "replay/compile/TextLines.h"

#include "core/ir/LeadingNumber.h"
#include "core/ir/mlir/MlirOutline.h"
#include "core/support/Text.h"

#include <map>

namespace irscope {
namespace {

constexpr std::string_view markerStart = "//@line ";

/// The line in the first `"<stdin>":LINE` of the location that ends the operation, or 0.
uint32_t inputLineOf(std::span<const Token> op) {
  size_t open = op.size();
  for (int depth = 0; open > 0 && (depth += op[--open].nesting()) < 0;) {
  }
  if (open == 0 || !op[open - 1].is("loc"))
    return 0;
  for (size_t i = open; i + 2 < op.size(); ++i)
    if (op[i].is("\"<stdin>\"") && op[i + 1].is(":"))
      return leadingNumber(op[i + 2].text);
  return 0;
}

} // namespace

std::string lineMarker(uint32_t stageLine) {
  return fmt::format("\n{}{}\n", markerStart, stageLine);
}

TextLines::TextLines(std::string_view text) : text_(text) {
  const bool hasMarkers = text.find(fmt::format("\n{}", markerStart)) != std::string_view::npos;
  uint32_t current = 0;
  for (std::string_view line : splitLines(text)) {
    starts_.push_back(offsetIn(text, line));
    if (!hasMarkers)
      ++current;
    else if (takePrefix(line, markerStart))
      current = leadingNumber(line);
    stageLines_.push_back(current);
  }
}

uint32_t TextLines::ofLine(size_t line) const {
  return line >= 1 && line <= stageLines_.size() ? stageLines_[line - 1] : 0;
}

uint32_t TextLines::at(size_t offset) const {
  return ofLine(std::ranges::upper_bound(starts_, offset) - starts_.begin());
}

uint32_t TextLines::of(std::string_view part) const {
  const std::less<const char *> precedes;
  return precedes(part.data(), text_.data()) || precedes(text_.data() + text_.size(), part.data())
             ? 0
             : at(offsetIn(text_, part));
}

std::string withoutLocations(std::string_view text) {
  std::string blanked(text);
  if (text.find("loc(") == std::string_view::npos)
    return blanked;
  MlirLexer lexer(text);
  Token last;
  for (Token token = lexer.nextCode(); token.kind != TokenKind::End;
       last = std::exchange(token, lexer.nextCode())) {
    if (!token.is("loc") || !text.substr(offsetIn(text, token.text)).starts_with("loc("))
      continue;
    // After these, a location is the value of an alias or of an attribute.
    const bool isValue = isAnyOf(last.text, {"=", "<", "[", "(", ","});
    const size_t start = offsetIn(text, token.text);
    int depth = 0;
    do
      token = lexer.nextCode();
    while (token.kind != TokenKind::End && (depth += token.nesting()) > 0);
    if (!isValue && token.kind != TokenKind::End)
      std::replace_if(
          blanked.begin() + start, blanked.begin() + offsetIn(text, token.text) + 1,
          [](char c) { return c != '\n'; }, ' ');
  }
  return blanked;
}

std::string withMarkersForLocations(std::string_view printed, const TextLines &input) {
  std::map<size_t, uint32_t> markers;
  if (const Result<Outline> outline = outlineMlir(printed)) {
    const auto mark = [&](const auto &self, const std::vector<Operation> &operations) -> void {
      for (const Operation &op : operations) {
        markers[offsetIn(printed, outline->textOf(op.tokens))] =
            input.ofLine(inputLineOf(outline->tokensOf(op.tokens)));
        for (const Region &region : op.regions)
          self(self, region.operations);
      }
    };
    mark(mark, outline->operations);
  }
  const std::string blanked = withoutLocations(printed);
  std::string text = lineMarker(0);
  size_t copied = 0;
  for (const auto &[offset, line] : markers) {
    text.append(blanked, copied, offset - copied) += lineMarker(line);
    copied = offset;
  }
  return text.append(blanked, copied) + lineMarker(0);
}

} // namespace irscope
