#include "replay/compile/syntax/Types.h"

#include <algorithm>

namespace irscope::iree {
namespace {

/// `gpu` has this many linear mapping dimensions.
constexpr int64_t mappingDimensions = 10;

/// What replaces some tokens.
struct Replacement {
  size_t length = 0;
  std::string text;
};

bool startsWith(Tokens tokens, std::initializer_list<std::string_view> spellings) {
  return spellings.size() <= tokens.size() &&
         std::ranges::equal(tokens.first(spellings.size()), spellings, {}, &Token::text);
}

/// What stands in the angle brackets after the first token, if it has any.
Tokens parametersOf(Tokens tokens) {
  if (tokens.size() < 2 || !tokens[1].is("<"))
    return {};
  const size_t close = findOutsideBrackets(tokens.subspan(2), ">");
  return close + 2 < tokens.size() ? tokens.subspan(2, close) : Tokens();
}

/// The length of a type or an attribute with its parameters.
size_t lengthOf(Tokens tokens) {
  const Tokens parameters = parametersOf(tokens);
  return parameters.empty() ? 1 : parameters.size() + 3;
}

/// The length of a leading `{%a, %b#1}`, or 0.
size_t lengthOfSizes(Tokens tokens) {
  if (tokens.size() < 3 || !tokens[0].is("{") || tokens[1].kind != TokenKind::Value)
    return 0;
  const auto end = std::ranges::find_if(tokens.subspan(1), [](const Token &token) {
    return token.kind != TokenKind::Value && token.kind != TokenKind::Attribute && !token.is(",");
  });
  return end != tokens.end() && end->is("}") ? end - tokens.begin() + 1 : 0;
}

/// A memory space that generic pointers reach, or an encoding, which leaves the values as they are.
bool isDispensable(Tokens attribute) {
  const Tokens parameters = parametersOf(attribute);
  return attribute[0].is("#hal.descriptor_type") ||
         attribute[0].text.starts_with("#iree_encoding.") ||
         (attribute[0].is("#gpu.address_space") && parameters.size() == 1 &&
          !parameters[0].is("workgroup"));
}

/// Numbers the dimensions `x`, `y`, `z`, `z:1`, ... from 0. A lane's is a number already.
std::optional<int64_t> mappingDimension(Tokens inside) {
  if (inside.size() == 1 && inside[0].kind == TokenKind::Number)
    return numberOf(inside[0]);
  if (inside.size() == 1 && (inside[0].is("x") || inside[0].is("y") || inside[0].is("z")))
    return inside[0].text[0] - 'x';
  if (inside.size() == 3 && startsWith(inside, {"z", ":"}) && numberOf(inside[2]))
    return 2 + std::min(*numberOf(inside[2]), mappingDimensions);
  return std::nullopt;
}

/// `parameters` are `readonly:tensor<4xf32>`, or for a scalar `readonly:f32`.
std::string memrefOfDispatchTensor(Tokens parameters) {
  Tokens type = parameters.subspan(std::min<size_t>(2, parameters.size()));
  if (startsWith(type, {"tensor", "<"})) {
    type = parametersOf(type);
    type = type.first(findOutsideBrackets(type, ","));
  }
  return "memref<" + spell(type) + ">";
}

std::optional<Replacement> replacementAt(Tokens tokens) {
  const Token &first = tokens[0];
  if (first.is(",") && tokens.size() > 1 && tokens[1].kind == TokenKind::Attribute) {
    const size_t length = 1 + lengthOf(tokens.subspan(1));
    if (isDispensable(tokens.subspan(1)) && length < tokens.size() && tokens[length].is(">"))
      return Replacement{length, ""};
  }
  if (const size_t length = lengthOfSizes(tokens))
    return Replacement{length, ""};
  if (first.is("scf.foreach_thread"))
    return Replacement{1, "scf.forall"};
  if (first.is("scf.foreach_thread.perform_concurrently"))
    return Replacement{1, "scf.forall.in_parallel"};
  if (first.is("#iree_codegen.workgroup_mapping") || first.is("#iree_gpu.lane_id")) {
    if (const auto dimension = mappingDimension(parametersOf(tokens)))
      return Replacement{lengthOf(tokens),
                         fmt::format("#gpu.{}<linear_dim_{}>",
                                     first.is("#iree_gpu.lane_id") ? "lane" : "block", *dimension)};
  }
  if (first.kind != TokenKind::Type)
    return std::nullopt;
  if (first.text.ends_with(".dispatch.tensor"))
    return Replacement{lengthOf(tokens), memrefOfDispatchTensor(parametersOf(tokens))};
  if (first.is("!stream.resource") || first.is("!stream.binding") || first.is("!stream.file") ||
      first.is("!util.buffer"))
    return Replacement{lengthOf(tokens), std::string(bytesType)};
  if (first.is("!stream.timepoint") || first.is("!hal.fence") || first.is("!hal.device"))
    return Replacement{1, "i1"};
  return std::nullopt;
}

} // namespace

std::string spellUpstream(Tokens tokens) {
  std::string text;
  size_t copied = 0;
  for (size_t i = 0; i < tokens.size(); i = std::max(i + 1, copied)) {
    if (const auto replacement = replacementAt(tokens.subspan(i))) {
      text += spell(tokens.subspan(copied, i - copied));
      if (!replacement->text.empty())
        text += (text.empty() ? "" : " ") + replacement->text + " ";
      copied = i + replacement->length;
    }
  }
  text += spell(tokens.subspan(copied));
  if (text.ends_with(' '))
    text.pop_back();
  return text;
}

std::vector<std::string> dynamicSizesOf(Tokens type) {
  const Tokens rest = type.subspan(findOutsideBrackets(type, "{"));
  return valuesIn(rest.first(lengthOfSizes(rest)));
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

std::string Shape::spell(std::string_view kind, std::string_view layout) const {
  std::string text;
  for (const std::string &size : sizes)
    text += size + "x";
  return fmt::format("{}<{}{}{}{}>", kind, text, element, layout.empty() ? "" : ", ", layout);
}

std::string Shape::spellStrided() const {
  return spell("memref", fmt::format("strided<[{}], offset: ?>", repeated("?", sizes.size())));
}

} // namespace irscope::iree
