#pragma once

#include <string>
#include <string_view>

namespace irscope {

/// What a CI system, a test runner or a quotation has put before every line of a log.
class LinePrefix {
public:
  /// No prefix.
  LinePrefix() = default;

  /// Learns it from a line and the next that is not blank. The first must start with a time stamp
  /// of GitHub, GitLab, Azure, Jenkins, Docker or `ts`; or be a header whose lead, numbers aside,
  /// also starts the second.
  LinePrefix(std::string_view line, std::string_view next);

  explicit operator bool() const { return timeStamp_ || !pattern_.empty(); }

  /// 0 for a line that lacks it.
  size_t lengthIn(std::string_view line) const;

private:
  bool timeStamp_ = false;
  std::string pattern_;
};

} // namespace irscope
