#pragma once

#include "parser/split/LoggedDump.h"

#include <optional>
#include <string_view>

namespace irscope {

/// It points into its line.
using HeaderText = HeaderOf<std::string_view>;

struct HeaderMatch {
  /// Where the header starts. Other output can precede it on its line.
  size_t column = 0;
  /// Where the IR starts: after the line, but for LLVM's legacy pass manager.
  size_t end = 0;
  HeaderText header;
};

/// Finds `// -----// IR Dump After CSE (cse) //----- //`, in any of its forms, at the end of a
/// line.
std::optional<HeaderMatch> findMlirHeader(std::string_view line);

/// Finds `; *** IR Dump After SROAPass on f ***`, in any of its forms.
std::optional<HeaderMatch> findLlvmHeader(std::string_view line);

/// What is left of a header that has lost its end, or that other text has run into.
std::optional<HeaderMatch> findBrokenHeader(std::string_view line);

/// Whether a line holds the words that every header has, outside a string, and is not one of the
/// lines that have them and stand for no run of a pass.
bool mayBeHeader(std::string_view line);

/// Takes a final ` (cse)` from a pass's name, and gives what stands in it.
std::optional<std::string_view> takeArgument(std::string_view &name);

} // namespace irscope
