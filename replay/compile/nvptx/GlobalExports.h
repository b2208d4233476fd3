#pragma once

#include "replay/bundle/ExportedGlobals.h"

#include <llvm/IR/ValueHandle.h>

namespace llvm {
class Function;
}

namespace irscope {

/// The variables of a host module that other modules can read once the entry has returned.
class ExportedGlobals {
public:
  /// Finds them, while they have their own names and linkage. There are none for `main`.
  ExportedGlobals(llvm::Function &entry, Bundle &bundle);

  /// Drops what the host's main does not reach, and has it show the runner the variables. One that
  /// the entry does not use stays too, since a pass may have lost the only store to it.
  void watchAndDropUnreached();

  /// Whether one may have bit-fields or padding that its type does not show.
  bool includeStructures() const { return includeStructures_; }

private:
  struct Variable {
    llvm::WeakVH handle;
    std::vector<GlobalPart> parts;
    /// Its initial value needs nothing else, and the back end can print it.
    bool standsAlone = false;
  };

  llvm::Function &entry_;
  Bundle &bundle_;
  std::vector<Variable> variables_;
  bool includeStructures_ = false;
};

} // namespace irscope
