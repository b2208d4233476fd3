#pragma once

#include "core/ir/Token.h"
#include "core/support/Text.h"

namespace irscope {

/// Finds the line that holds a part of a text, which must outlive this.
class LineIndex {
public:
  explicit LineIndex(std::string_view text) : lines_(splitLines(text)) {}

  /// From 1.
  int lineOf(std::string_view part) const {
    const auto start = [](std::string_view line) { return line.data(); };
    return static_cast<int>(std::ranges::upper_bound(lines_, part.data(), {}, start) -
                            lines_.begin());
  }
  std::string_view textOf(int line) const { return lines_[line - 1]; }

private:
  std::vector<std::string_view> lines_;
};

} // namespace irscope
