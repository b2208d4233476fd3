#pragma once

#include "core/ir/SourceLocation.h"

#include <unordered_map>

namespace irscope {

/// The `!3` of a line's `!dbg !3`; empty where it has none.
std::string_view debugNodeIn(std::string_view line);

/// A switch, an invoke and a landing pad go on for more lines, and the last has the location.
inline bool continuesInstruction(std::string_view line) {
  return (line.starts_with("   ") && !line.starts_with("    #dbg_")) || line.starts_with("  ]");
}

/// The debug information that a text defines. The text must outlive it.
class LlvmDebugNodes {
public:
  explicit LlvmDebugNodes(std::string_view text);

  /// Of a DILocation, or of a DISubprogram; it has no frame where the text lacks the node.
  SourceLocation resolve(std::string_view node) const;

private:
  std::string_view fieldOf(std::string_view node, std::string_view field) const;
  std::string fileOf(std::string_view node) const;

  std::unordered_map<std::string_view, std::string_view> definitions_;
};

/// A function that was dumped alone has its spellings, but no locations.
TextLocations findLlvmLocations(std::string_view text);

/// From the comments of Machine IR: `debug-location !7; a.h:3:5 @[ a.c:24:7 ]`.
TextLocations findMachineLocations(std::string_view text);

} // namespace irscope
