#include "replay/compile/syntax/ProducerSyntax.h"

#include "replay/compile/syntax/GenericDrift.h"

#include <algorithm>

namespace irscope::syntax {

std::string ProducerSyntax::spellUpstream(Tokens tokens) const {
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

std::string ProducerSyntax::genericName(std::string_view operation) const {
  return fmt::format("\"{}\"", operation);
}

std::vector<const Rules *> ProducerSyntax::ruleSetsFor(const Operation &op) const {
  if (!op.regions.empty())
    return {};
  return {op.generic ? &genericDriftRules() : &driftRules()};
}

Result<GenericForm> ProducerSyntax::spellGeneric(std::string_view /*operation*/,
                                                 Tokens /*header*/) const {
  return fail(ErrorKind::Unsupported, "it has no counterpart in upstream MLIR");
}

bool ProducerSyntax::isDispensable(Tokens tokens) const {
  // Generic pointers reach these memory spaces.
  const Tokens parameters = parametersOf(tokens);
  return tokens[0].is("#gpu.address_space") && parameters.size() == 1 &&
         !parameters[0].is("workgroup");
}

std::optional<Replacement> ProducerSyntax::replacementAt(Tokens tokens) const {
  const Token &first = tokens[0];
  if (first.is(",") && tokens.size() > 1 && tokens[1].kind == TokenKind::Attribute) {
    const size_t length = 1 + lengthWithParameters(tokens.subspan(1));
    if (isDispensable(tokens.subspan(1)) && length < tokens.size() && tokens[length].is(">"))
      return Replacement{length, ""};
  }
  if (const size_t length = lengthOfSizes(tokens))
    return Replacement{length, ""};
  if (first.is("scf.foreach_thread"))
    return Replacement{1, "scf.forall"};
  if (first.is("scf.foreach_thread.perform_concurrently"))
    return Replacement{1, "scf.forall.in_parallel"};
  return respellEnumAttribute(tokens);
}

} // namespace irscope::syntax
