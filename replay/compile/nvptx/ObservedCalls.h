#pragma once

#include "replay/bundle/Bundle.h"

#include <string_view>

namespace llvm {
class Function;
class Module;
} // namespace llvm

// The runner records a call of a function that it does not serve if the bundle describes that
// function, as in ObservedFunction.h, and otherwise ends the run as unsupported.
namespace irscope {

/// Whether C, C++, CUDA or one of MLIR's runtimes has a function of this name. To skip a call of
/// one would give wrong results.
bool isLibraryFunction(std::string_view name);

/// What a pointer in LLVM IR stands for. Where it comes from MLIR, it may be part of a memref,
/// whose element type is gone: its record could not match that of the stages before.
enum class Pointers : bool { Unknown, Plain };

/// Describes the program's own declared functions that return, and whose results nothing uses.
/// Call it before the allocas are placed.
void observeDeclaredCalls(llvm::Module &module, Pointers pointers, Bundle &bundle);

/// Where memory is recorded, padding and other undefined bits would be too. LLVM's passes make them
/// zero where they make them anything, so this makes them zero from the start.
void zeroUndefined(llvm::Function &function);

} // namespace irscope
