#pragma once

#include <cstdint>

namespace mlir {
class DialectRegistry;
class ImplicitLocOpBuilder;
class Operation;
class Value;
} // namespace mlir

// `irscope.probe` notes a value of any type, or with none that control came by. It stays one
// operation until the translation to LLVM IR, and changes no decision of a lowering on the way: it
// reads a tensor in place, and has no effect that would keep a loop from being parallel.
namespace irscope {

void registerProbeOp(mlir::DialectRegistry &registry);

/// `value` is null for a counter.
void makeProbe(mlir::ImplicitLocOpBuilder &builder, uint32_t site, mlir::Value value);

bool isProbe(mlir::Operation *op);
uint32_t siteOf(mlir::Operation *probe);

} // namespace irscope
