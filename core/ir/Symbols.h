#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// A module, function, global or the like, where a text defines it.
struct SymbolEntry {
  /// From 1.
  int line = 0;
  /// How many entries enclose it.
  int depth = 0;
  std::string operation;
  /// Empty for a module with no name.
  std::string symbol;
};

/// In the order of the text, which may be damaged or in any dialect.
Result<std::vector<SymbolEntry>> listSymbols(std::string_view text, Language language);

} // namespace irscope
