#pragma once

#include "replay/run/ptx/Syntax.h"

namespace irscope::emulator {

struct BasicBlock {
  /// Where its statements lie in the PTX text.
  size_t beginOffset = 0;
  size_t endOffset = 0;
  /// As BlockCoverage::hash.
  uint64_t hash = 0;
};

/// The blocks of the program's own functions, in the order of `text`, from which `module` was
/// parsed. A block that only jumps is left out, since the emulator does not run it.
std::vector<BasicBlock> basicBlocksOf(const ptx::Module &module, std::string_view text);

} // namespace irscope::emulator
