#pragma once

#include "core/analysis/LoggedDump.h"

#include <optional>
#include <string_view>

namespace irscope {

struct HeaderMatch {
  /// Where the header starts. Other output can precede it on its line.
  size_t column = 0;
  DumpHeader header;
};

/// Finds `// -----// IR Dump After CSE (cse) //----- //`, in any of its forms, at the end of a
/// line.
std::optional<HeaderMatch> findMlirHeader(std::string_view line);

} // namespace irscope
