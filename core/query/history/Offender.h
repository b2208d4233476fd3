#pragma once

#include "core/query/history/Explanation.h"

namespace irscope {

struct Namesake {
  int firstLine = 0;
  /// The first line and name of each operation around it that is not around the offender.
  std::map<int, std::string> apartIn;
};

struct LocatedOffender {
  /// With its name, lines, text, enclosing operations and lookalikes.
  Offender offender;
  /// All other operations of its name.
  std::vector<Namesake> namesakes;
};

/// Finds, in a text of MLIR, the operation that the first error which names one points at.
Result<std::optional<LocatedOffender>> locateOffender(std::string_view text,
                                                      std::span<const Diagnostic> diagnostics);

} // namespace irscope
