#include "core/ir/llvm/LlvmLocations.h"

#include "core/ir/LeadingNumber.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmMeanings.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"

#include <filesystem>
#include <unordered_set>
#include <utility>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr std::string_view attachment = " !dbg ";

/// `!3` and what it stands for, of `!3 = distinct !{}`. Both are empty for any other line.
std::pair<std::string_view, std::string_view> splitDefinition(std::string_view line) {
  const size_t equals =
      line.size() > 1 && line[0] == '!' && isDigit(line[1]) ? line.find(" = ") : none;
  if (equals == none)
    return {};
  std::string_view value = line.substr(equals + 3);
  takePrefix(value, "distinct ");
  return {line.substr(0, equals), value};
}

/// Whether a tuple lists only debug information, as a subprogram's retained nodes do.
bool listsOnly(std::string_view value, const std::unordered_set<std::string_view> &nodes) {
  return takePrefix(value, "!{") && value.find('!') != none &&
         std::ranges::all_of(lexLlvm(value), [&](const Token &token) {
           return token.kind == TokenKind::Punctuation || token.is("null") ||
                  nodes.contains(token.text);
         });
}

/// Of `a.c:24:7` or `a.c:24`.
SourceFrame parseFrame(std::string_view text) {
  SourceFrame frame;
  for (int part = 0; part < 2; ++part) {
    const size_t colon = text.find_last_not_of("0123456789");
    if (colon == none || colon + 1 == text.size() || text[colon] != ':')
      break;
    frame.column = std::exchange(frame.line, leadingNumber(text.substr(colon + 1)));
    text = text.substr(0, colon);
  }
  frame.file = text;
  return frame;
}

} // namespace

std::string_view debugNodeIn(std::string_view line) {
  const size_t start = line.rfind(attachment);
  if (start == none)
    return {};
  const std::string_view rest = line.substr(start + attachment.size());
  const Token node = LlvmLexer(rest).next();
  return isNumbered(node) && rest.find('"') == none ? node.text : std::string_view();
}

LlvmDebugNodes::LlvmDebugNodes(std::string_view text) {
  for (const std::string_view line : splitLines(text))
    if (const auto [node, value] = splitDefinition(line); value.starts_with("!DI"))
      definitions_.emplace(node, value);
}

std::string_view LlvmDebugNodes::fieldOf(std::string_view node, std::string_view field) const {
  const auto found = definitions_.find(node);
  LlvmLexer lexer(found == definitions_.end() ? "" : found->second);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next())
    if (token.is(field) && lexer.next().is(":"))
      return lexer.next().text;
  return {};
}

std::string LlvmDebugNodes::fileOf(std::string_view node) const {
  // A location's scope names its file. Only damaged text needs more steps.
  for (int step = 0; step < 16 && !node.empty(); ++step) {
    if (const std::string_view file = fieldOf(node, "file"); !file.empty())
      return (std::filesystem::path(unquote(fieldOf(file, "directory"))) /
              unquote(fieldOf(file, "filename")))
          .string();
    node = fieldOf(node, "scope");
  }
  return {};
}

SourceLocation LlvmDebugNodes::resolve(std::string_view node) const {
  SourceLocation location;
  for (size_t step = 0; step < SourceLocation::maxFrames && !node.empty(); ++step) {
    // Line 0 stands for code that no one line made.
    SourceFrame frame{fileOf(node), leadingNumber(fieldOf(node, "line")),
                      leadingNumber(fieldOf(node, "column"))};
    if (frame.line > 0 && !frame.file.empty())
      location.frames.push_back(std::move(frame));
    node = fieldOf(node, "inlinedAt");
  }
  return location;
}

TextLocations findLlvmLocations(std::string_view text) {
  TextLocations found;
  if (text.find(attachment) == none && text.find("!DI") == none)
    return found;
  const LlvmDebugNodes nodes(text.starts_with(splicedNote) ? "" : text);
  std::unordered_map<std::string_view, int> places;
  std::unordered_set<std::string_view> debugNodes;
  const std::vector<std::string_view> lines = splitLines(text);
  for (const std::string_view line : lines)
    if (const auto [node, value] = splitDefinition(line); value.starts_with("!DI"))
      debugNodes.insert(node);

  int instructionStart = 0;
  for (int number = 0; const std::string_view line : lines) {
    ++number;
    if (const auto [node, value] = splitDefinition(line); !node.empty()) {
      if (debugNodes.contains(node) || listsOnly(value, debugNodes))
        found.tableLines.push_back(number);
      continue;
    }
    if (!continuesInstruction(line))
      instructionStart = number;
    const std::string_view node = debugNodeIn(line);
    if (node.empty())
      continue;
    const size_t begin = offsetIn(line, node) - attachment.size();
    found.spellings.push_back({number, begin - (begin > 0 && line[begin - 1] == ',' ? 1 : 0),
                               offsetIn(line, node) + node.size()});
    const auto [place, isNew] = places.try_emplace(node);
    if (isNew)
      place->second = found.add(nodes.resolve(node));
    for (int own = instructionStart > 0 ? instructionStart : number; own <= number; ++own)
      found.assign(own, place->second);
    instructionStart = 0;
  }
  return found;
}

TextLocations findMachineLocations(std::string_view text) {
  TextLocations found;
  for (int number = 0; const std::string_view line : splitLines(text)) {
    ++number;
    const size_t start = line.find(" debug-location ");
    const size_t comment = start == none ? none : line.find("; ", start);
    if (comment == none)
      continue;
    SourceLocation location;
    std::string_view rest = line.substr(comment + 2);
    rest = rest.substr(0, std::min(rest.find(" ]"), rest.find(" line no:")));
    for (size_t end = 0; end != none && location.frames.size() < SourceLocation::maxFrames;) {
      end = rest.find(" @[ ");
      if (SourceFrame frame = parseFrame(trim(rest.substr(0, end))); frame.line > 0)
        location.frames.push_back(std::move(frame));
      rest.remove_prefix(end == none ? 0 : end + 4);
    }
    found.assign(number, found.add(std::move(location)));
    // What accesses memory is described between the number and the comment.
    const size_t begin = start - (start > 0 && line[start - 1] == ',' ? 1 : 0);
    const size_t memory = line.find(" :: ", start);
    if (memory < comment)
      found.spellings.push_back({number, begin, memory});
    found.spellings.push_back({number, memory < comment ? comment : begin, line.size()});
  }
  return found;
}

} // namespace irscope
