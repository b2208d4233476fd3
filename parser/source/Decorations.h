#pragma once

#include "parser/source/TextFilter.h"

namespace irscope {

/// Drops Markdown's fences, PowerShell's note on standard error, and the byte order marks of files
/// that were joined. It takes whole lines.
class Decorations : public TextFilter {
public:
  std::string_view apply(std::string_view lines, bool atEnd) override;

private:
  bool isDecoration(std::string_view line);

  std::string kept_;
  bool inPowerShellNote_ = false;
};

} // namespace irscope
