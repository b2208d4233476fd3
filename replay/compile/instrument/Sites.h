#pragma once

#include "replay/compile/instrument/Instrument.h"
#include "replay/run/ptx/ShadowProtocol.h"

#include <llvm/IR/ModuleSlotTracker.h>

#include <map>

namespace llvm {
class Value;
}

namespace irscope {

/// The texts of a module's operations that a message may name, under their numbers.
class Sites {
public:
  Sites(const llvm::Module &module, CodeSide side) : slots_(&module, false), side_(side) {}

  /// Fixes the numbers of the function's values, so it must come before any is added.
  void enter(const llvm::Function &function);
  /// "`br i1 %c` in @f", for an instruction or an argument of that function.
  std::string describe(const llvm::Value &value);

  /// The number depends on the text alone, but for collisions, since modules share one table.
  /// `line` is that of the stage, for an operation that makes undefined bits.
  shadow::Cause add(const std::string &text, shadow::Cause flags = 0, uint32_t line = 0);
  /// As lines for the end of the PTX.
  std::string table() const;

private:
  llvm::ModuleSlotTracker slots_;
  CodeSide side_;
  /// By the number without its flags.
  std::map<shadow::Cause, std::pair<shadow::Cause, std::string>> sites_;
};

} // namespace irscope
