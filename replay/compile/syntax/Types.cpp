#include "replay/compile/syntax/Types.h"

#include <algorithm>

namespace irscope::syntax {

Tokens parametersOf(Tokens tokens) {
  if (tokens.size() < 2 || !tokens[1].is("<"))
    return {};
  const size_t close = findOutsideBrackets(tokens.subspan(2), ">");
  return close + 2 < tokens.size() ? tokens.subspan(2, close) : Tokens();
}

size_t lengthWithParameters(Tokens tokens) {
  const Tokens parameters = parametersOf(tokens);
  return parameters.empty() ? 1 : parameters.size() + 3;
}

size_t lengthOfSizes(Tokens tokens) {
  if (tokens.size() < 3 || !tokens[0].is("{") || tokens[1].kind != TokenKind::Value)
    return 0;
  const auto end = std::ranges::find_if(tokens.subspan(1), [](const Token &token) {
    return token.kind != TokenKind::Value && token.kind != TokenKind::Attribute && !token.is(",");
  });
  return end != tokens.end() && end->is("}") ? end - tokens.begin() + 1 : 0;
}

Shape Shape::read(std::string_view type) {
  const size_t open = type.find('<');
  if (open == std::string_view::npos)
    return {.element = std::string(type)};
  type = type.substr(open + 1, std::min(type.find(','), type.rfind('>')) - open - 1);
  Shape shape;
  for (size_t end = type.find_first_not_of("0123456789?");
       end != 0 && end != std::string_view::npos && type[end] == 'x';
       end = type.find_first_not_of("0123456789?")) {
    shape.sizes.emplace_back(type.substr(0, end));
    type.remove_prefix(end + 1);
  }
  shape.element = type;
  return shape;
}

std::string Shape::spell(std::string_view kind) const {
  std::string text;
  for (const std::string &size : sizes)
    text += size + "x";
  return fmt::format("{}<{}{}>", kind, text, element);
}

} // namespace irscope::syntax
