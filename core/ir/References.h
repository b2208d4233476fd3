#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Where a name stands: its line, from 1, and its byte within that line.
struct Mention {
  int line = 0;
  size_t column = 0;
  bool operator==(const Mention &) const = default;
};

struct References {
  /// With its sigil; empty where there is no name at the place asked for.
  std::string name;
  /// In the order of the text, the definition included.
  std::vector<Mention> mentions;
  /// Which of the mentions defines the name, where the text shows that.
  std::optional<size_t> definition;
};

/// The mentions of the value, block, symbol, alias or metadata whose name covers `place`. A value
/// or block of the same name in another scope is not among them. Reads the whole text.
Result<References> findReferences(std::string_view text, Language language, Mention place);

} // namespace irscope
