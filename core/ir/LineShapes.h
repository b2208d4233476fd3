#pragma once

#include <string_view>

// What one line shows by itself, in any of the IR languages and with no knowledge of dialects.

namespace irscope {

/// Ends a line that has lost its rest. No printer of IR writes it: they escape all but ASCII.
inline constexpr std::string_view cutMark = "\u2026";

inline bool isCut(std::string_view line) {
  line.remove_suffix(line.ends_with('\n') ? 1 : 0);
  return line.ends_with(cutMark.back()) && line.ends_with(cutMark);
}

/// Follows the strings and brackets of one line, which may come in parts.
class OpenBrackets {
public:
  void feed(std::string_view part);

  bool inString() const { return inString_; }
  bool any() const { return inString_ || depth_ > 0; }
  bool closedTooMany() const { return closedTooMany_; }
  /// Whether the line stops where no printer ends one. They do so after an opener or a comma.
  bool stopsShort() const;

private:
  int depth_ = 0;
  int angles_ = 0;
  char last_ = ' ';
  bool inString_ = false;
  bool inComment_ = false;
  bool closedTooMany_ = false;
};

/// Whether a line is surely another program's: neither IR nor the rest of a broken line of it.
bool isProse(std::string_view line);

/// Whether a line is several words with none of the punctuation that operands bring.
bool isSentence(std::string_view line);

/// Whether a line that starts as IR goes on as another program's.
bool endsInProse(std::string_view line);

/// Whether a line says that others were left out, or points into a quoted one. Either way, the
/// lines around it are not those of a whole dump.
bool marksExcerpt(std::string_view line);

/// Whether a line starts as an instruction of LLVM IR, or as a further line of one.
bool isLlvmInstruction(std::string_view line);

} // namespace irscope
