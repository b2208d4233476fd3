#include "replay/debug/StageCode.h"

#include "core/query/source/StageLocations.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t longestText = 400;
/// Each costs a pass over its function.
constexpr size_t useLimit = 16;

} // namespace

Result<std::unique_ptr<StageCode>> StageCode::of(const Trace &trace, int stage, Side side,
                                                 std::string module) {
  auto code = std::make_unique<StageCode>();
  code->lines_ = TRY(StageLines::of(trace, stage, side, std::move(module)));
  const std::string &text = code->lines_.moduleText();
  code->texts_ = splitLines(text);
  code->outline_ = TRY(irLanguage(code->lines_.language()).outline(text));
  code->locations_ = locationsIn(trace, stage, side, text).value_or(TextLocations());
  return code;
}

uint32_t StageCode::lineOf(const Token &token) const {
  return std::ranges::upper_bound(texts_, token.text.data(), {}, &std::string_view::data) -
         texts_.begin();
}

std::span<const Token> StageCode::tokensOn(uint32_t line) const {
  return std::ranges::equal_range(outline_.tokens, line, {},
                                  [&](const Token &token) { return lineOf(token); });
}

std::vector<StageCode::Use> StageCode::usesOn(uint32_t line) const {
  std::vector<Use> uses;
  const std::span tokens = tokensOn(line);
  for (size_t at = 0; at < tokens.size() && uses.size() < useLimit; ++at) {
    const Token &token = tokens[at];
    // In LLVM IR a label is spelled as a value.
    if (token.kind != TokenKind::Value || (at > 0 && tokens[at - 1].is("label")))
      continue;
    const size_t number = &token - outline_.tokens.data();
    const auto mentions = irLanguage(lines_.language()).findLocalMentions(outline_, number);
    const auto definition = std::ranges::find(mentions, true, &LocalMention::defines);
    if (definition == mentions.end())
      uses.push_back({std::string(token.text)});
    else if (const Token &name = outline_.tokens[definition->token];
             definition->token != number && name.kind == TokenKind::Value)
      uses.push_back({std::string(token.text), lineOf(name)});
  }
  return uses;
}

std::string StageCode::constantOn(uint32_t line) const {
  const std::span tokens = tokensOn(line);
  const auto word = std::ranges::find_if(tokens, [](const Token &token) {
    return token.text.ends_with(".constant") || token.text.ends_with(".constant\"");
  });
  const auto number = std::find_if(word, tokens.end(), [](const Token &token) {
    return token.kind == TokenKind::Number || token.is("true") || token.is("false") ||
           token.is(":") || token.is("[");
  });
  if (number == tokens.end() || number->is(":") || number->is("["))
    return {};
  return (number[-1].is("-") ? "-" : "") + std::string(number->text);
}

Execution StageCode::operationOn(uint32_t line) const {
  std::string text = lines_.textAt(line);
  for (const std::string_view start : {" loc(", ", !dbg "})
    text = text.substr(0, text.rfind(start));
  const SourceLocation *location = locations_.ofLine(static_cast<int>(line));
  return {static_cast<int>(lines_.shownLine(line)), shortened(text, longestText),
          location != nullptr ? location->place().fileAndLine() : ""};
}

} // namespace irscope
