#include "core/ir/llvm/LlvmOutline.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

std::string firstSymbolOf(std::string_view line) {
  LlvmLexer lexer(line);
  Token token = lexer.next();
  while (token.kind != TokenKind::Symbol && token.kind != TokenKind::End)
    token = lexer.next();
  return unquote(token.text);
}

/// The first that starts a line, from `lineStart` on; or the end of the text.
size_t closingBrace(std::string_view text, size_t lineStart) {
  size_t brace = text.find('}', lineStart);
  while (brace != std::string_view::npos && text[brace - 1] != '\n')
    brace = text.find('}', brace + 1);
  return std::min(brace, text.size());
}

} // namespace

LlvmOutline outlineLlvm(std::string_view text) {
  constexpr size_t none = std::string_view::npos;
  LlvmOutline outline;
  std::vector<size_t> starts;
  size_t commentStart = none;
  size_t functionsEnd = 0;
  const auto endOfLine = [&](size_t within) {
    return std::min(text.find('\n', within), text.size() - 1) + 1;
  };
  for (size_t offset = 0, end = 0; offset < text.size(); offset = end) {
    end = endOfLine(offset);
    std::string_view line = text.substr(offset, end - offset);
    takeSuffix(line, "\n");
    takeSuffix(line, "\r");
    if (line.empty() && offset == functionsEnd) {
      functionsEnd = end;
    } else if (line.starts_with("define ") || line.starts_with("declare ")) {
      const bool hasBody = line.starts_with("define ");
      starts.push_back(std::min(commentStart, offset));
      outline.functions.push_back({.name = firstSymbolOf(line), .hasBody = hasBody});
      if (hasBody && !line.ends_with('}'))
        end = endOfLine(closingBrace(text, end));
      functionsEnd = end;
    }
    const bool isComment = line.starts_with(';') && !line.starts_with("; ModuleID");
    commentStart = isComment ? std::min(commentStart, offset) : none;
  }
  if (starts.empty())
    return {.head = text};
  starts.push_back(functionsEnd);
  outline.head = text.substr(0, starts.front());
  for (size_t i = 0; i < outline.functions.size(); ++i)
    outline.functions[i].text = text.substr(starts[i], starts[i + 1] - starts[i]);
  outline.tail = text.substr(functionsEnd);
  return outline;
}

std::vector<std::string_view> splitBlocks(std::string_view text) {
  std::vector<std::string_view> blocks;
  for (const std::string_view line : splitLines(text)) {
    const bool isInstruction = line.starts_with("  ");
    if (isLlvmLabel(line) || (isInstruction && blocks.empty()))
      blocks.push_back(line);
    else if (isInstruction)
      blocks.back() = {blocks.back().data(), line.data() + line.size()};
  }
  return blocks;
}

bool startsLlvmModule(std::string_view text) {
  text = trim(text);
  return text.starts_with("; ModuleID") || text.starts_with("source_filename") ||
         text.starts_with("target ");
}

std::string_view machineFunctionName(std::string_view text) {
  text = trim(text);
  if (!takePrefix(text, "# Machine code for function "))
    return {};
  text = text.substr(0, text.find('\n'));
  return text.substr(0, text.rfind(':'));
}

} // namespace irscope
