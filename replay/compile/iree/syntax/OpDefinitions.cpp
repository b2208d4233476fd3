#include "replay/compile/iree/syntax/OpDefinitions.h"

#include "replay/compile/syntax/Rule.h"

#include <llvm/ADT/StringExtras.h>

namespace irscope::iree {

std::vector<OperandGroup> groupsOf(const Definition &definition) {
  std::vector<OperandGroup> groups;
  for (llvm::StringRef word : llvm::split(definition.operands, ' ')) {
    const bool isOptional = word.consume_back("?");
    const bool isList = word.consume_back("*");
    if (const auto [name, kind] = word.split(':'); !name.empty())
      groups.push_back({name, kind.empty() ? "index" : kind, isOptional, isList});
  }
  return groups;
}

std::vector<std::string> parameterForms(std::string_view before, std::string_view each,
                                        std::string_view after) {
  std::vector<std::string> forms;
  // Older releases name a parameter by attributes.
  for (const char *name : {"?(%scope ::) %keys", "?(#source_scope ::) #source_keys"})
    forms.push_back(fmt::format("{} {{*({}[%from] {})}} {}", before, name, each, after));
  return forms;
}

std::vector<const Definition *> definitionsOf(std::string_view operation) {
  std::vector<const Definition *> found;
  for (const Definitions *table : {&dispatchDefinitions(), &flowDefinitions(), &streamDefinitions(),
                                   &halDefinitions(), &amdDefinitions()})
    for (const Definition &definition : *table)
      if (syntax::isAmongNames(operation, definition.operations))
        found.push_back(&definition);
  return found;
}

} // namespace irscope::iree
