#pragma once

#include <string_view>

namespace llvm {
class Module;
}

namespace irscope {

/// Adds the probes of the current ProbeScope to a module that is fresh from its text.
void addProbes(llvm::Module &module);

/// A probe of MLIR reaches LLVM IR as a call of a function whose name is this, the site, a dot and
/// anything. It takes the value, or the descriptor of a memref.
inline constexpr std::string_view probePrefix = "irscope.probe.";

/// Turns those calls into the emulator's instructions.
void lowerProbeCalls(llvm::Module &module);

} // namespace irscope
