#pragma once

#include "core/query/history/Explanation.h"

namespace irscope {

struct SameNamedOp {
  int firstLine = 0;
  /// The first line and name of each operation around it that is not around the target.
  std::map<int, std::string> apartIn;
};

struct LocatedTarget {
  /// With its name, lines, text, enclosing operations and lookalikes.
  DiagnosticTarget target;
  /// All other operations of its name.
  std::vector<SameNamedOp> sameNamed;
};

/// Finds, in a text of MLIR, the operation that the first error which names one points at.
Result<std::optional<LocatedTarget>> locateTarget(std::string_view text,
                                                  std::span<const Diagnostic> diagnostics);

} // namespace irscope
