#pragma once

#include "replay/run/ptx/PtxType.h"

#include <cstdint>
#include <span>

/// The arithmetic of float matrix products, which `mma`, `wgmma` and `tcgen05.mma` share.
namespace irscope::emulator {

enum class FactorFormat : uint8_t { F16, Bf16, Tf32, E4m3, E5m2, E3m2, E2m3, E2m1 };

/// The element in the low bits. A tf32 loses its low 13 bits, which are dropped and not rounded.
float factorValue(FactorFormat format, uint32_t bits);

enum class ScaleFormat : uint8_t { Ue8m0, Ue4m3 };

float scaleValue(ScaleFormat format, uint8_t bits);

enum class ProductInstruction : uint8_t { Mma, Wgmma, Tcgen05, Wmma };

/// What one instruction multiplies. Matrices are row-major.
struct FloatProduct {
  /// Whose tensor cores sum it: 90 for `sm_90a`. See productArchitecture().
  unsigned architecture = 0;
  ProductInstruction instruction = ProductInstruction::Mma;
  FactorFormat aFormat{}, bFormat{};
  /// F16 or F32.
  ptx::Type accumulator = ptx::Type::F32;
  /// `m` is a multiple of 4, and `n` one of 8, up to 512.
  unsigned m = 0, n = 0, k = 0;
  /// m by k, or m by k / 2 if it is sparse.
  std::span<const float> a;
  /// k by n.
  std::span<const float> b;
  /// For each element of a sparse A, the column that it stands in. Empty for a dense one.
  std::span<const uint8_t> columns;
  /// Those of a block-scaled product, m by blocks and n by blocks. Empty for any other.
  std::span<const float> aScales, bScales;
  ScaleFormat scaleFormat{};
};

/// Adds the product to `sums`, m by n, which hold values of the accumulator's type. It rounds as
/// docs/internals/arithmetic.md describes, and needs the host's default rounding.
void accumulateProduct(const FloatProduct &product, std::span<float> sums);

} // namespace irscope::emulator
