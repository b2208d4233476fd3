#include "replay/compile/PassClasses.h"

#include "core/support/Text.h"

#include <llvm/Passes/PassBuilder.h>

namespace irscope {

std::string namePasses(std::string_view classes) {
  llvm::PassInstrumentationCallbacks registry;
  const llvm::PassBuilder builder(nullptr, {}, std::nullopt, &registry);
  std::string names;
  for (const std::string_view name : splitLines(classes))
    names.append(registry.getPassNameForClassName(name)) += '\n';
  return names;
}

} // namespace irscope
