#pragma once

#include "actions/text/DiffFormat.h"

#include <deque>

namespace irscope {

enum class Tone { Context, Removed, Added };

/// One line of a diff on its way to a terminal: escaped, shortened, marked, and taken a screen
/// row at a time. Each character counts as one column.
class StyledLine {
public:
  StyledLine(const DiffLine &line, Tone tone, const DiffStyle &style);

  void prepend(std::string text);
  /// Ends the line with `…` within `columns`, if it is longer.
  void clip(size_t columns);

  bool empty() const { return spans_.empty(); }
  /// Removes and gives the next `columns`, padded with spaces.
  std::string take(size_t columns);
  std::string takeAll();

private:
  struct Span {
    std::string text;
    bool marked = false;
  };

  std::string paint(std::string_view text, bool marked) const;

  std::deque<Span> spans_;
  /// Bytes of the first span that are already taken.
  size_t taken_ = 0;
  Tone tone_;
  bool colour_;
};

} // namespace irscope
