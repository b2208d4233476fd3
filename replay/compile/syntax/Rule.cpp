#include "replay/compile/syntax/Rule.h"

#include "replay/compile/syntax/ProducerSyntax.h"

namespace irscope::syntax {
namespace {

std::string describe(Tokens tokens, std::string_view aspect, const ProducerSyntax &producer) {
  std::string text = producer.spellUpstream(tokens);
  if (aspect.empty())
    return text;
  const Shape shape = Shape::read(text);
  return aspect == "element" ? shape.element : shape.spell(aspect);
}

} // namespace

std::optional<Match> Match::make(std::string_view pattern, Tokens tokens,
                                 const ProducerSyntax &producer, size_t &freshNames) {
  Match match;
  match.producer_ = &producer;
  match.freshNames_ = &freshNames;
  MlirLexer lexer(pattern);
  for (Token part = lexer.next(); part.kind != TokenKind::End;) {
    const Token next = lexer.next();
    size_t length = 1;
    if (part.kind == TokenKind::Value) {
      length = findOutsideBrackets(tokens, next.text);
      match.taken_[part.text.substr(1)] = tokens.first(length);
    } else if (tokens.empty() || !tokens[0].is(part.text)) {
      return std::nullopt;
    }
    tokens = tokens.subspan(length);
    part = next;
  }
  return tokens.empty() ? std::optional(match) : std::nullopt;
}

Tokens Match::operator[](std::string_view name) const {
  const auto taken = taken_.find(name);
  return taken == taken_.end() ? Tokens() : taken->second;
}

Result<std::string> Match::expand(std::string_view code) {
  std::string text;
  size_t copied = 0;
  for (const Token &token : lexMlir(code)) {
    if (token.kind != TokenKind::Value)
      continue;
    text += code.substr(copied, offsetIn(code, token.text) - copied);
    text += TRY(textOf(token.text.substr(1)));
    copied = offsetIn(code, token.text) + token.text.size();
  }
  return text.append(code.substr(copied));
}

Result<std::string> Match::textOf(std::string_view name) {
  if (const auto text = texts_.find(name); text != texts_.end())
    return text->second;
  const size_t dot = std::min(name.find('.'), name.size());
  if (const auto taken = taken_.find(name.substr(0, dot)); taken != taken_.end())
    return describe(taken->second, name.substr(std::min(dot + 1, name.size())), *producer_);
  return texts_[std::string(name)] = freshName();
}

bool isAmongNames(std::string_view operation, std::string_view names) {
  for (std::string_view rest = names; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    if (name == operation || (name.starts_with('*') && operation.ends_with(name.substr(1))) ||
        (name.ends_with('*') && operation.starts_with(name.substr(0, name.size() - 1))))
      return true;
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  }
  return false;
}

} // namespace irscope::syntax
