#include "replay/compile/ArgumentNames.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace irscope {
namespace {

bool isUsable(llvm::StringRef name) {
  const auto isPlain = [](char c) { return llvm::isPrint(c) && c != ' ' && c != '='; };
  if (name.empty() || llvm::isDigit(name.front()) || !llvm::all_of(name, isPlain))
    return false;
  return !name.consume_front("arg") || name.empty() || !llvm::all_of(name, llvm::isDigit);
}

} // namespace

void keepUsableNames(std::vector<Parameter> &arguments) {
  llvm::StringMap<size_t> counts;
  for (const Parameter &argument : arguments)
    ++counts[argument.name];
  for (Parameter &argument : arguments)
    if (counts[argument.name] > 1 || !isUsable(argument.name))
      argument.name.clear();
}

} // namespace irscope
