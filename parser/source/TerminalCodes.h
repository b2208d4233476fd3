#pragma once

#include "parser/source/TextFilter.h"

namespace irscope {

/// Drops a terminal's escape sequences, and makes every kind of line end a line feed. A lone
/// carriage return ends a line too, which puts a progress bar on one of its own.
class TerminalCodes : public TextFilter {
public:
  std::string_view apply(std::string_view text, bool atEnd) override;

private:
  void endLines(std::string_view text);

  /// What may be the start of an escape sequence.
  std::string held_;
  std::string plain_;
  /// Carriage returns, whose meaning depends on what follows them.
  size_t returns_ = 0;
  bool followsLineFeed_ = true;
  bool inBar_ = false;
  bool hasCrLf_ = false;
};

} // namespace irscope
