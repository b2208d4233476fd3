#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace re2 {
class RE2;
}

namespace irscope {

/// What a CI system, a test runner, a quotation or an indent has put before every line of a log.
class LinePrefix {
public:
  /// Learns it from a log's first lines: what leads most headers, and the lines under them too.
  explicit LinePrefix(std::span<const std::string_view> lines);

  explicit operator bool() const { return pattern_ != nullptr; }

  /// 0 for a line that lacks it. The line has no line end.
  size_t lengthIn(std::string_view line) const;

private:
  std::shared_ptr<const re2::RE2> pattern_;
};

} // namespace irscope
