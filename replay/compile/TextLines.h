#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// A comment, on a line of its own, which says that the MLIR from there to the next such comment
/// comes from that line of the stage, or from none for 0. Text that is rewritten from a stage has
/// these, as a preprocessor's output has `#line`.
std::string lineMarker(uint32_t stageLine);

/// The line of the stage that each part of a text comes from: its own line, unless the text has
/// markers. The text must outlive it.
class TextLines {
public:
  TextLines() = default;
  explicit TextLines(std::string_view text);

  /// `line` counts from 1. Gives 0 for none.
  uint32_t ofLine(size_t line) const;
  uint32_t at(size_t offset) const;
  /// `part` is a view into the text; any other gives 0.
  uint32_t of(std::string_view part) const;

private:
  std::string_view text_;
  std::vector<size_t> starts_;
  std::vector<uint32_t> stageLines_;
};

/// MLIR with blanks in the place of the `loc(...)` of each operation and argument, so that a parser
/// gives each its place in the text instead.
std::string withoutLocations(std::string_view text);

/// For MLIR that a tool has printed with its locations in place, and not as aliases: a marker for
/// each operation, and no locations. `input` is that of the text which the tool read.
std::string withMarkersForLocations(std::string_view printed, const TextLines &input);

} // namespace irscope
