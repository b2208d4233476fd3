#pragma once

#include <string_view>

namespace irscope {

/// One line of progress on standard error, where that is a terminal. It is erased at the end.
class StatusLine {
public:
  StatusLine() = default;
  StatusLine(const StatusLine &) = delete;
  StatusLine &operator=(const StatusLine &) = delete;
  ~StatusLine();

  /// Replaces the line, escaped and cut to the terminal's width.
  void show(std::string_view text);

private:
  bool isShown_ = false;
};

} // namespace irscope
