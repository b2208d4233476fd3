#include "core/query/module/llvm/Unnumbered.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/support/Text.h"

#include <fmt/core.h>

#include <algorithm>

namespace irscope {
namespace {

std::string_view signatureOf(std::string_view function) {
  for (const std::string_view line : splitLines(function))
    if (line.starts_with("define ") || line.starts_with("declare "))
      return line;
  return {};
}

/// `line` without its attachments, and with `attributes` for its attribute group. Empty where it
/// only carries metadata, as debug records and scope declarations do.
std::string stripLine(std::string_view line, std::string_view attributes) {
  const std::vector<Token> tokens = lexLlvm(line);
  std::string stripped;
  size_t copied = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text.starts_with("#dbg_"))
      return {};
    if (!isNumbered(tokens[i]))
      continue;
    size_t first = i;
    if (tokens[i].text.starts_with('!')) {
      if (i == 0 || tokens[i - 1].kind != TokenKind::Attribute)
        return {};
      first -= i >= 2 && tokens[i - 2].is(",") ? 2 : 1;
    }
    stripped += line.substr(copied, std::max(copied, offsetIn(line, tokens[first].text)) - copied);
    stripped += tokens[i].text.starts_with('#') ? attributes : "";
    copied = offsetIn(line, tokens[i].text) + tokens[i].text.size();
  }
  return stripped.append(line.substr(copied)) += '\n';
}

} // namespace

std::string withoutNumbers(std::string_view text, std::string_view stringAttributes) {
  std::string attributes(stringAttributes);
  std::string stripped;
  for (std::string_view line : splitLines(trim(text))) {
    if (takePrefix(line, "; Function Attrs: "))
      attributes = trim(fmt::format("{} {}", line, stringAttributes));
    else
      stripped += stripLine(line, line.starts_with("de") ? attributes : std::string_view());
  }
  return stripped;
}

std::string stringAttributesOf(std::string_view function, std::string_view moduleTail) {
  for (const Token &token : lexLlvm(signatureOf(function))) {
    if (!isNumbered(token) || !token.text.starts_with('#'))
      continue;
    const size_t start = moduleTail.find(fmt::format("attributes {} = {{", token.text));
    if (start == std::string_view::npos)
      continue;
    const std::string_view group = moduleTail.substr(start, moduleTail.find('\n', start) - start);
    const size_t first = group.find('"');
    if (first != std::string_view::npos)
      return std::string(group.substr(first, group.rfind('"') + 1 - first));
  }
  return {};
}

std::vector<std::string> parameterTypesOf(std::string_view function) {
  const std::vector<Token> tokens = lexLlvm(signatureOf(function));
  std::vector<std::string> types;
  int depth = 0;
  for (auto token = std::ranges::find(tokens, TokenKind::Symbol, &Token::kind);
       token != tokens.end() && ++token != tokens.end();) {
    if (depth == 1 && (token[-1].is("(") || token[-1].is(",")))
      types.emplace_back(token->text);
    depth += token->nesting();
    if (depth == 0)
      break;
  }
  return types;
}

} // namespace irscope
