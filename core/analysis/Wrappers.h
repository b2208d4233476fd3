#pragma once

#include <set>
#include <string>
#include <string_view>

namespace irscope {

/// The passes that run other passes. A log of After dumps alone shows no nesting, so it takes a
/// table to know them.
class WrapperTable {
public:
  /// The known wrappers, and those in `extra`: one pass name or argument a line, with `#` comments.
  explicit WrapperTable(std::string_view extra = {});

  bool contains(std::string_view pass, std::string_view argument) const;

private:
  std::set<std::string, std::less<>> names_;
};

} // namespace irscope
