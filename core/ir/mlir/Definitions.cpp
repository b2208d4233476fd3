#include "core/ir/mlir/Definitions.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace irscope {

Definitions::Definitions(const Outline &outline) : outline_(outline) {
  for (size_t number = 0; const AliasDefinition &definition : outline.aliases)
    aliases_.emplace(definition.name, number++);

  const std::span<const Token> trailer = outline.tokensOf(outline.resources);
  std::string_view group;
  for (size_t i = 0; i + 2 < trailer.size(); ++i) {
    if (!trailer[i + 1].is(":"))
      continue;
    if (trailer[i + 2].is("{"))
      group = trailer[i].text;
    else
      resources_.emplace(fmt::format("{}:{}", group, trailer[i].text), trailer[i + 2].text);
  }
}

std::span<const Token> Definitions::alias(const Token &token) const {
  if (token.kind != TokenKind::Attribute && token.kind != TokenKind::Type)
    return {};
  const auto found = aliases_.find(token.text);
  return found == aliases_.end() ? std::span<const Token>()
                                 : outline_.tokensOf(outline_.aliases[found->second].value);
}

std::string Definitions::aliasesNeededBy(std::string_view text) const {
  std::set<size_t> needed;
  const std::vector<Token> tokens = lexMlir(text);
  std::vector<std::span<const Token>> pending{tokens};
  while (!pending.empty()) {
    const std::span<const Token> users = pending.back();
    pending.pop_back();
    for (const Token &token : users)
      if (!alias(token).empty() && needed.insert(aliases_.at(token.text)).second)
        pending.push_back(alias(token));
  }
  std::string lines;
  for (const size_t number : needed) {
    const AliasDefinition &definition = outline_.aliases[number];
    lines += fmt::format("{} = {}\n", definition.name, outline_.textOf(definition.value));
  }
  return lines;
}

std::string Definitions::resourcesNeededBy(std::string_view text) const {
  std::string entries;
  std::set<std::string_view> seen;
  MlirLexer lexer(text);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::End; token = lexer.nextCode()) {
    if (!token.is("dense_resource") || !lexer.nextCode().is("<"))
      continue;
    const std::string_view name = lexer.nextCode().text;
    const auto found = resources_.find(fmt::format("builtin:{}", name));
    if (found != resources_.end() && seen.insert(name).second)
      entries += fmt::format("{}      {}: {}", entries.empty() ? "" : ",\n", name, found->second);
  }
  if (entries.empty())
    return {};
  return fmt::format("{{-#\n  dialect_resources: {{\n    builtin: {{\n{}\n    }}\n  }}\n#-}}\n",
                     entries);
}

bool Definitions::resourcesConflict(const Definitions &other) const {
  return std::ranges::any_of(resources_, [&](const auto &resource) {
    const auto found = other.resources_.find(resource.first);
    return found != other.resources_.end() && found->second != resource.second;
  });
}

bool looksLikeAlias(const Token &token, const Token &next) {
  return (token.kind == TokenKind::Attribute || token.kind == TokenKind::Type) && !next.is("<") &&
         token.text.find('.') == std::string_view::npos &&
         std::isdigit(static_cast<unsigned char>(token.text[1])) == 0;
}

} // namespace irscope
