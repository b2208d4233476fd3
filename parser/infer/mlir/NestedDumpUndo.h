#pragma once

#include "core/trace/ProgramState.h"
#include "core/trace/TraceWriter.h"

#include <set>

namespace irscope {

/// Recovers the result of a pass on a container that has only a Before dump. The next dump of the
/// container also holds the work of the nested passes that ran in between; their own Before dumps
/// show what they started from.
class NestedDumpUndo {
public:
  /// Takes each dump of something within the container, once it is spliced into `state`.
  void note(const ProgramState &state, const UnitPath &path, bool isBefore);

  bool empty() const { return firstDumps_.empty(); }

  /// `container` with those parts put back as they were first seen. Null where some cannot be.
  Result<UnitPtr> undoIn(const UnitPtr &container, TraceWriter &writer) const;

private:
  struct FirstDump {
    /// The key of the unit that holds it; empty where no dump has shown that.
    std::string parent;
    UnitPtr unit;
  };

  std::vector<FirstDump> firstDumps_;
  std::set<UnitPath> seen_;
  /// False once a nested pass has run with no Before dump.
  bool complete_ = true;
};

} // namespace irscope
