#pragma once

#include "core/producers/Producer.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace irscope {

/// The passes that run other passes. A log of After dumps alone shows no nesting, and only some
/// wrappers leave a sign in it, so it takes a table too.
class WrapperTable {
public:
  /// The producers' wrappers, and those in `extra`: one pass name or argument a line, with `#`
  /// comments.
  explicit WrapperTable(std::string_view extra = {});

  std::optional<WrapperKind> find(std::string_view pass, std::string_view argument) const;

private:
  std::map<std::string, WrapperKind, std::less<>> kinds_;
};

} // namespace irscope
