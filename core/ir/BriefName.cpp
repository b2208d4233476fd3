#include "core/ir/BriefName.h"

#include "core/ir/Demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>

namespace irscope {
namespace {

std::string takeText(char *text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text ? text : "";
}

/// `vector`, of `std::vector<std::pair<int, int>>`.
std::string innermostScope(std::string_view scopes) {
  std::string name;
  int depth = 0;
  for (const char c : scopes) {
    depth += c == '<' || c == '(' ? 1 : 0;
    if (depth == 0 && c == ':')
      name.clear();
    else if (depth == 0)
      name += c;
    depth -= depth > 0 && (c == '>' || c == ')') ? 1 : 0;
  }
  return name;
}

} // namespace

std::string briefName(const std::string &symbol) {
  std::string full = demangle(symbol);
  llvm::ItaniumPartialDemangler parts;
  // Rust's names have no parameters, and are brief enough.
  if (full == symbol || full.find('(') == std::string::npos ||
      parts.partialDemangle(symbol.c_str()) || !parts.isFunction())
    return full;
  const std::string scope =
      innermostScope(takeText(parts.getFunctionDeclContextName(nullptr, nullptr)));
  return (scope.empty() ? "" : scope + "::") +
         takeText(parts.getFunctionBaseName(nullptr, nullptr));
}

} // namespace irscope
