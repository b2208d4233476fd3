#pragma once

#include <string_view>
#include <vector>

namespace irscope {

/// A run of the text between dumps: one diagnostic or crash report, or anything else.
struct OutputRun {
  std::string_view text;
  /// Empty for what is not a diagnostic.
  std::string_view severity;
  std::string_view location;
  std::string_view message;
};

/// Cuts text into diagnostics, each with the source or operation that it quotes, and the rest. The
/// runs point into `text`, and joined they give it back.
std::vector<OutputRun> splitDiagnostics(std::string_view text);

} // namespace irscope
