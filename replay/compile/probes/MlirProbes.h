#pragma once

namespace mlir {
class Operation;
}

namespace irscope {

/// Adds the probes of the current ProbeScope to a module that is fresh from its text, unless an
/// earlier front end has.
void addProbes(mlir::Operation *module);

/// The same for a front end that rewrites the stage in parts, and hands the result on to another.
void addProbesBeforeRewriting(mlir::Operation *module);

/// Turns the probes within a module, which is otherwise in the LLVM dialect, into the calls of
/// LlvmProbes.h.
void lowerProbes(mlir::Operation *module);

} // namespace irscope
