#pragma once

#include "core/trace/Trace.h"

namespace irscope {

/// An LLVM program at one moment, as its last module dump and the later dumps of its functions.
struct LlvmProgram {
  struct Function {
    UnitPtr unit;
    /// Its dump in the module; null where that lacks it.
    UnitPtr inModule;
    /// Greater for a later dump; 0 for the module's.
    size_t age = 0;
    /// Its loops that were dumped since it was.
    std::vector<UnitPtr> loops;
  };

  /// Null where no dump has shown it yet.
  UnitPtr module;
  /// In the module's order, then in that of their dumps.
  std::vector<Function> functions;
  std::vector<UnitPtr> machineFunctions;
  /// Loops that follow a dump of the module, which leaves open whose they are.
  std::vector<UnitPtr> unplacedLoops;
  /// Some pass's result is shown only as changed lines.
  bool hasGaps = false;

  /// Costs a row for each dump since the module's last.
  static Result<LlvmProgram> at(const Trace &trace, const Snapshot &snapshot);
};

} // namespace irscope
