#pragma once

#include "core/history/Explanation.h"

namespace irscope {

struct LocatedOffender {
  /// With its name, lines, text, enclosing operations and lookalikes.
  Offender offender;
  /// The first lines of all other operations of its name.
  std::vector<int> namesakes;
};

/// Finds, in a text of MLIR, the operation that the first error which names one points at.
Result<std::optional<LocatedOffender>> locateOffender(std::string_view text,
                                                      std::span<const Diagnostic> diagnostics);

} // namespace irscope
