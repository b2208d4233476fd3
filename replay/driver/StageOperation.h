#pragma once

#include "core/ir/SourceLocation.h"

#include <cstdint>
#include <optional>

namespace irscope {

/// An operation that a report points at.
struct StageOperation {
  /// In what `show` prints of the stage; 0 where it lies in a function that the dump does not show.
  uint32_t line = 0;
  /// That line, without its location.
  std::string text;
  /// None where the log gives none.
  std::optional<SourceFrame> source;
  /// That line of the file as it is today, where a report has looked it up.
  std::string sourceText;
};

} // namespace irscope
