#include "replay/compile/iree/syntax/IreeSyntax.h"

#include "core/support/Text.h"
#include "replay/bundle/SuppliedConstants.h"
#include "replay/compile/iree/hip/AmdSyntax.h"
#include "replay/compile/iree/syntax/CustomForm.h"
#include "replay/compile/iree/syntax/Omissions.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace irscope::iree {
namespace {

/// `gpu` has this many linear mapping dimensions.
constexpr int64_t mappingDimensions = 10;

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
  if (startsWith(type, {"tensor", "<"}))
    type = parametersOf(type);
  if (const size_t comma = findOutsideBrackets(type, ","); comma < type.size())
    return fmt::format("memref<{}, {{encoding = {}}}>", spell(type.first(comma)),
                       spell(type.subspan(comma + 1)));
  return "memref<" + spell(type) + ">";
}

/// `#stream.parameter.named<"scope"::"key">` names data that lies in a file.
std::optional<std::string> resourceOfParameter(Tokens name) {
  const bool hasScope = name.size() == 4 && name[1].is(":");
  if ((name.size() != 1 && !hasScope) || name.back().kind != TokenKind::String)
    return std::nullopt;
  const auto inner = [](const Token &string) {
    return llvm::StringRef(string.text).trim('"').str();
  };
  return fmt::format("dense_resource<\"{}\">",
                     parameterName(hasScope ? inner(name[0]) : "", inner(name.back())));
}

/// Of `[a, b, ]`.
std::vector<Token> withoutLastComma(Tokens list) {
  std::vector<Token> kept(list.begin(), list.end());
  if (kept.size() > 2 && kept.end()[-2].is(","))
    kept.erase(kept.end() - 2);
  return kept;
}

class IreeSyntax final : public ProducerSyntax {
public:
  bool owns(std::string_view dialect) const override {
    return isIreeDialect(dialect) || isAmdDialect(dialect);
  }

  std::string genericName(std::string_view operation) const override {
    return ProducerSyntax::genericName(hiddenIfAmds(operation));
  }

  std::vector<const Rules *> ruleSetsFor(const Operation &op) const override {
    static const Rules function{{"util.func", "%head", "func.func %head {\n%body\n}"}};
    if (op.name == "util.func" && !op.generic)
      return {&function};
    if (isAmdDialect(dialectOf(op.name)) && !op.generic)
      return {&amdRules()};
    if (op.name == "gpu.ballot")
      return concatenate<const Rules *>({{&amdRules()}, ProducerSyntax::ruleSetsFor(op)});
    return owns(dialectOf(op.name)) ? std::vector<const Rules *>()
                                    : ProducerSyntax::ruleSetsFor(op);
  }

  /// These print lists between braces and over several lines.
  bool holdsCode(const Operation &op) const override {
    return !op.regions.empty() &&
           !isAmongNames(op.name, "stream.cmd.dispatch stream.resource.pack stream.parameter.* "
                                  "stream.cmd.parameter.* io_parameters.*");
  }

  Result<GenericForm> spellGeneric(std::string_view operation, Tokens header) const override {
    const std::vector<const Definition *> definitions = definitionsOf(operation);
    if (definitions.empty())
      return ProducerSyntax::spellGeneric(operation, header);
    for (const Definition *definition : definitions)
      for (const std::string &form : definition->forms)
        if (std::optional<GenericForm> generic = iree::spellGeneric(*definition, form, header))
          return std::move(*generic);
    return fail(ErrorKind::Unsupported, "irscope does not know this spelling of it; with iree-opt "
                                        "on PATH it would read the generic form");
  }

  void noteOmissions(std::string_view name, Caveats &caveats) const override {
    iree::noteOmissions(name, caveats);
  }

protected:
  /// Of the encodings on tensors, only those that state a layout bear on a replay.
  bool isDispensable(Tokens tokens) const override {
    return tokens[0].is("#hal.descriptor_type") ||
           (tokens[0].text.starts_with("#iree_encoding.") &&
            !isAnyOf(tokens[0].text, {"#iree_encoding.layout", "#iree_encoding.padding"})) ||
           isBufferAddressSpace(tokens) || ProducerSyntax::isDispensable(tokens);
  }

  std::optional<Replacement> replacementAt(Tokens tokens) const override {
    if (std::optional<Replacement> common = ProducerSyntax::replacementAt(tokens))
      return common;
    if (std::optional<Replacement> amds = respellAmdName(tokens))
      return amds;
    const Token &first = tokens[0];
    if (first.is("#iree_codegen.workgroup_mapping") || first.is("#iree_gpu.lane_id")) {
      if (const auto dimension = mappingDimension(parametersOf(tokens)))
        return Replacement{lengthWithParameters(tokens),
                           fmt::format("#gpu.{}<linear_dim_{}>",
                                       first.is("#iree_gpu.lane_id") ? "lane" : "block",
                                       *dimension)};
    }
    if (first.is("#iree_codegen.workgroup_local"))
      return Replacement{1, "#gpu.address_space<workgroup>"};
    if (first.is("#flow.parameter.named") || first.is("#stream.parameter.named")) {
      if (const auto resource = resourceOfParameter(parametersOf(tokens)))
        return Replacement{lengthWithParameters(tokens), *resource};
    }
    // Its parts lie one after the other.
    if (const Tokens inside = first.is("#util.composite") ? parametersOf(tokens) : Tokens();
        findOutsideBrackets(inside, ",") < inside.size())
      return Replacement{
          inside.size() + 3,
          spellUpstream(withoutLastComma(inside.subspan(findOutsideBrackets(inside, ",") + 1)))};
    if (first.kind != TokenKind::Type)
      return std::nullopt;
    if (first.text.ends_with(".dispatch.tensor"))
      return Replacement{lengthWithParameters(tokens),
                         memrefOfDispatchTensor(parametersOf(tokens))};
    if (isAnyOf(first.text, {"!stream.resource", "!stream.binding", "!stream.file", "!util.buffer",
                             "!hal.buffer", "!hal.file"}))
      return Replacement{lengthWithParameters(tokens), std::string(bytesType)};
    if (first.is("!stream.timepoint") || first.is("!hal.fence"))
      return Replacement{1, "i1"};
    if (isAnyOf(first.text,
                {"!hal.device", "!hal.allocator", "!hal.executable", "!hal.command_buffer"}))
      return Replacement{1, "i64"};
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
         dialect == "vm" || dialect == "io_parameters" || dialect.starts_with("iree_");
}

} // namespace irscope::iree
