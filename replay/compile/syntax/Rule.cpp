#include "replay/compile/syntax/Rule.h"

#include "replay/bundle/Array.h"
#include "replay/compile/syntax/ProducerSyntax.h"

namespace irscope::syntax {
namespace {

Result<std::string> countBytes(const Shape &shape, const std::string &dynamicSizes) {
  const auto element = parseElementType(shape.element);
  if (!element)
    return fail(ErrorKind::Unsupported, "irscope has no arrays of {}", shape.element);
  std::string product = std::to_string(sizeInBytes(*element));
  std::vector<std::string> symbols;
  for (const std::string &size : shape.sizes)
    product +=
        " * " + (size == "?" ? symbols.emplace_back(fmt::format("s{}", symbols.size())) : size);
  return fmt::format("affine.apply affine_map<()[{}] -> ({})>()[{}]", commaSeparated(symbols),
                     product, dynamicSizes);
}

std::string listExtents(Shape shape, const std::vector<std::string> &dynamicSizes) {
  size_t next = 0;
  for (std::string &size : shape.sizes) {
    if (size == "?" && next < dynamicSizes.size())
      size = dynamicSizes[next++];
  }
  return commaSeparated(shape.sizes);
}

Result<std::string> describe(Tokens tokens, std::string_view aspect,
                             const ProducerSyntax &producer) {
  if (aspect.empty())
    return producer.spellUpstream(tokens);
  const std::vector<std::string> dynamicSizes = dynamicSizesOf(tokens);
  const Shape shape = Shape::read(producer.spellUpstream(tokens));
  if (aspect == "sizes")
    return commaSeparated(dynamicSizes);
  if (aspect == "extents")
    return listExtents(shape, dynamicSizes);
  if (aspect == "element")
    return shape.element;
  if (aspect == "ones")
    return repeated("1", shape.sizes.size());
  if (aspect == "bytes")
    return countBytes(shape, commaSeparated(dynamicSizes));
  if (aspect == "strided")
    return shape.spellStrided();
  return shape.spell(aspect);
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

Result<Match> Match::part(std::string_view pattern, Tokens tokens) const {
  if (std::optional<Match> match = make(pattern, tokens, *producer_, *freshNames_))
    return std::move(*match);
  return fail(ErrorKind::Unsupported, "irscope does not know this spelling of it");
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

bool Rule::covers(std::string_view operation) const {
  for (std::string_view rest = operations; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    if (name == operation || (name.starts_with('*') && operation.ends_with(name.substr(1))) ||
        (name.ends_with('*') && operation.starts_with(name.substr(0, name.size() - 1))))
      return true;
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  }
  return false;
}

Rules concatenate(std::initializer_list<Rules> lists) {
  Rules all;
  for (const Rules &rules : lists)
    all.insert(all.end(), rules.begin(), rules.end());
  return all;
}

Tokens withoutParentheses(Tokens tokens) {
  const bool enclosed = tokens.size() >= 2 && tokens.front().is("(") && tokens.back().is(")");
  return enclosed ? tokens.subspan(1, tokens.size() - 2) : tokens;
}

} // namespace irscope::syntax
