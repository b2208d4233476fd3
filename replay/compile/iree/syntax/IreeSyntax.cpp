#include "replay/compile/iree/syntax/IreeSyntax.h"

#include "core/support/Text.h"
#include "replay/compile/iree/syntax/Omissions.h"

#include <algorithm>

namespace irscope::iree {
namespace {

/// `gpu` has this many linear mapping dimensions.
constexpr int64_t mappingDimensions = 10;

/// The length of the brackets that `tokens` start with, and of what they hold.
size_t lengthOfGroup(Tokens tokens) {
  const std::string_view close = tokens[0].is("(")   ? ")"
                                 : tokens[0].is("{") ? "}"
                                 : tokens[0].is("[") ? "]"
                                                     : ">";
  return std::min(findOutsideBrackets(tokens.subspan(1), close) + 2, tokens.size());
}

/// The length of a leading clause that says only where, when or under what name work is done.
size_t lengthOfAside(Tokens tokens) {
  const auto is = [&](size_t at, std::string_view spelling) {
    return at < tokens.size() && tokens[at].is(spelling);
  };
  if (tokens[0].kind == TokenKind::String ||
      isAnyOf(tokens[0].text,
              {"once", "sync", "uninitialized", "immutable", "consume", "attributes"}))
    return 1;
  if (is(0, "=") && is(1, ">") && is(2, "!stream.timepoint"))
    return 3;
  if (is(0, "{") && tokens.size() > 2 && tokens[1].kind == TokenKind::Word &&
      tokens[2].kind == TokenKind::Punctuation)
    return lengthOfGroup(tokens);
  if (!isAnyOf(tokens[0].text, {"on", "from", "to", "await", "wait"}) || !is(1, "("))
    return 0;
  const size_t length = 1 + lengthOfGroup(tokens.subspan(1));
  return length + (is(length, "=") && is(length + 1, ">") ? 2 : 0);
}

std::vector<Token> withoutAsides(Tokens tokens) {
  std::vector<Token> kept;
  while (!tokens.empty()) {
    size_t length = lengthOfAside(tokens);
    if (length == 0) {
      length = isAnyOf(tokens[0].text, {"(", "[", "{", "<"}) ? lengthOfGroup(tokens) : 1;
      kept.insert(kept.end(), tokens.begin(), tokens.begin() + length);
    }
    tokens = tokens.subspan(length);
  }
  return kept;
}

bool startsWith(Tokens tokens, std::initializer_list<std::string_view> spellings) {
  return spellings.size() <= tokens.size() &&
         std::ranges::equal(tokens.first(spellings.size()), spellings, {}, &Token::text);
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

class IreeSyntax final : public ProducerSyntax {
public:
  bool owns(std::string_view dialect) const override { return isIreeDialect(dialect); }

  std::vector<const Rules *> ruleSetsFor(const Operation &op) const override {
    if (!owns(dialectOf(op.name)))
      return ProducerSyntax::ruleSetsFor(op);
    if (op.generic)
      return {&interfaceRules()};
    return {&interfaceRules(), &dispatchRules(), &linalgExtRules(), &flowRules(), &streamRules()};
  }

  /// These print lists between braces and over several lines.
  bool holdsCode(const Operation &op) const override {
    return !op.regions.empty() && op.name != "stream.cmd.dispatch" &&
           op.name != "stream.resource.pack";
  }

  /// A `stream.yield` of nothing is not printed.
  std::string_view impliedTerminator(const Operation &op) const override {
    const std::vector<Operation> &body = op.regions.front().operations;
    const bool isOpen =
        dialectOf(op.name) == "stream" && (body.empty() || body.back().name != "stream.yield");
    return isOpen ? "scf.yield" : "";
  }

  void dropAsides(const Operation &op, std::vector<Token> &header) const override {
    if (!op.generic && isAnyOf(dialectOf(op.name), {"flow", "stream", "hal", "util"}))
      header = withoutAsides(header);
  }

  void noteOmissions(std::string_view operation, Tokens tokens, Caveats &caveats) const override {
    iree::noteOmissions(operation, tokens, caveats);
  }

protected:
  /// An encoding leaves the values as they are.
  bool isDispensable(Tokens tokens) const override {
    return tokens[0].is("#hal.descriptor_type") || tokens[0].text.starts_with("#iree_encoding.") ||
           ProducerSyntax::isDispensable(tokens);
  }

  std::optional<Replacement> replacementAt(Tokens tokens) const override {
    if (std::optional<Replacement> common = ProducerSyntax::replacementAt(tokens))
      return common;
    const Token &first = tokens[0];
    if (first.is("#iree_codegen.workgroup_mapping") || first.is("#iree_gpu.lane_id")) {
      if (const auto dimension = mappingDimension(parametersOf(tokens)))
        return Replacement{lengthWithParameters(tokens),
                           fmt::format("#gpu.{}<linear_dim_{}>",
                                       first.is("#iree_gpu.lane_id") ? "lane" : "block",
                                       *dimension)};
    }
    if (first.kind != TokenKind::Type)
      return std::nullopt;
    if (first.text.ends_with(".dispatch.tensor"))
      return Replacement{lengthWithParameters(tokens),
                         memrefOfDispatchTensor(parametersOf(tokens))};
    if (first.is("!stream.resource") || first.is("!stream.binding") || first.is("!stream.file") ||
        first.is("!util.buffer"))
      return Replacement{lengthWithParameters(tokens), std::string(bytesType)};
    if (first.is("!stream.timepoint") || first.is("!hal.fence") || first.is("!hal.device"))
      return Replacement{1, "i1"};
    return std::nullopt;
  }
};

} // namespace

const ProducerSyntax &ireeSyntax() {
  static const IreeSyntax instance;
  return instance;
}

bool isIreeDialect(std::string_view dialect) {
  return dialect == "hal" || dialect == "flow" || dialect == "stream" || dialect == "util" ||
         dialect == "vm" || dialect.starts_with("iree_");
}

} // namespace irscope::iree
