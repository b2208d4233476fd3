#pragma once

#include "replay/run/emulator/instructions/Matrix.h"

/// The operands of `mma.block_scale`.
namespace irscope::emulator {

/// Whether `.kind` puts two fp4 elements in a byte.
bool packsFactors(const StatementDecoder &decoder);

/// The operands that follow the usual ones: four, or none unless the product is block-scaled.
size_t scaleOperandCount(const StatementDecoder &decoder);

/// Gives `operation` those operands, and refuses modifiers that do not go together.
void bindScales(StatementDecoder &decoder, MatrixOperation &operation);

/// Room for the scales of A or of B.
using ScaleValues = std::array<float, 16 * 4>;

/// Sets the product's scales, which then point into `a` and `b`. Faults on an invalid selector.
void readScales(Warp &warp, const MatrixOperation &operation, FloatProduct &product, ScaleValues &a,
                ScaleValues &b);

} // namespace irscope::emulator
