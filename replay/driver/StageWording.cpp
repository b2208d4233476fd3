#include "replay/driver/StageWording.h"

#include "core/query/source/StageLocations.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"
#include "replay/bundle/LineMentions.h"
#include "replay/bundle/PtxLines.h"
#include "replay/driver/StageCompiler.h"

#include <fmt/ranges.h>

namespace irscope {
namespace {

constexpr size_t longestTextBytes = 2000;
constexpr size_t longestQuoteBytes = 120;

/// With one space for each run of white space, and none of the types and attributes that end it.
std::string quoteOf(std::string_view operation) {
  for (const std::string_view rest : {" : ", " {", ", !", ", label ", ";"})
    if (const size_t start = operation.find(rest); start != 0)
      operation = operation.substr(0, start);
  std::string quote;
  for (const char c : trim(operation))
    if (c != ' ' && c != '\t')
      quote += c;
    else if (!quote.ends_with(' '))
      quote += ' ';
  return shortened(quote, longestQuoteBytes);
}

/// A message may quote an operation without its results.
bool quotes(std::string_view message, std::string_view quote) {
  const size_t results = quote.find(" = ");
  return message.find(results == std::string_view::npos ? quote : quote.substr(results + 3)) !=
         std::string_view::npos;
}

} // namespace

StageWording::StageWording(const Trace &trace, int stage, Side side, StageLines lines)
    : lines_(std::move(lines)),
      inModule_(locationsIn(trace, stage, side, lines_.moduleText()).value_or(TextLocations())),
      inShown_(
          lines_.shownText() == lines_.moduleText()
              ? inModule_
              : locationsIn(trace, stage, side, lines_.shownText()).value_or(TextLocations())) {}

Result<StageWording> StageWording::of(const Trace &trace, const CompileRequest &request,
                                      const std::string &entry) {
  return StageWording(trace, request.stage, request.side,
                      TRY(StageCompiler(trace, request).lines(entry)));
}

Bundle StageWording::withShownLines(Bundle bundle) const {
  return renumbered(std::move(bundle), [&](uint32_t line) { return lines_.shownLine(line); });
}

std::optional<StageOperation> StageWording::operationAt(uint32_t moduleLine) const {
  StageOperation operation{lines_.shownLine(moduleLine)};
  const bool isShown = operation.line != 0;
  const int line = static_cast<int>(isShown ? operation.line : moduleLine);
  const TextLocations &locations = isShown ? inShown_ : inModule_;
  std::string text(lines_.wholeLineAt(moduleLine));
  if (trim(text).empty())
    return std::nullopt;
  const auto spellings =
      std::ranges::equal_range(locations.spellings, line, {}, &TextLocations::Spelling::line);
  for (auto spelling = spellings.end(); spelling != spellings.begin();)
    if (--spelling; spelling->begin <= text.size())
      text.erase(spelling->begin, spelling->end - spelling->begin);
  operation.text = shortened(trim(text), longestTextBytes);
  if (const SourceLocation *location = locations.ofLine(line))
    operation.source = location->place();
  return operation;
}

std::string StageWording::reword(std::string_view message, Numbers numbers) const {
  std::vector<std::string> lastFacts;
  return replaceMentions(message, [&](const LineMention &mention) {
    const std::optional<StageOperation> operation = operationAt(mention.line);
    if (!operation)
      return withoutMentions(spell(mention));
    const std::string quote = quoteOf(operation->text);
    const bool isAside = mention.statement.empty();
    std::vector<std::string> facts;
    if (isAside && !quotes(message, quote))
      facts.push_back(fmt::format("`{}`", quote));
    if (numbers == Numbers::Shown && operation->line != 0)
      facts.push_back(fmt::format("line {}", operation->line));
    if (operation->source)
      facts.push_back(SourceFrame{operation->source->file, operation->source->line}.brief());
    // Two operations of a message may come from one line of the source.
    if (std::exchange(lastFacts, facts) == facts)
      facts.clear();
    return (isAside ? "" : fmt::format("`{}`", quote)) +
           (facts.empty() ? "" : fmt::format(" ({})", fmt::join(facts, ", ")));
  });
}

} // namespace irscope
