#include "core/ir/SourceName.h"

#include "core/ir/Demangle.h"
#include "core/support/Text.h"

#include <algorithm>
#include <array>

namespace irscope {

std::string withoutTemplateArguments(const std::string &name) {
  return name.substr(0, name.find('<'));
}

std::string sourceNameOf(const std::string &symbol) {
  const std::string demangled = demangle(symbol);
  if (demangled == symbol)
    return symbol;
  std::string_view name = std::string_view(demangled).substr(0, demangled.rfind('('));
  takePrefix(name, "void ");
  return std::string(name);
}

bool hasSourceName(const std::string &symbol, const std::string &name) {
  const std::string full = ' ' + sourceNameOf(symbol);
  return symbol.starts_with("_Z") &&
         std::ranges::any_of(std::array{full, withoutTemplateArguments(full)}, [&](auto &form) {
           return form.ends_with(' ' + name) || form.ends_with("::" + name);
         });
}

} // namespace irscope
