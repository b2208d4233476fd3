#pragma once

#include <span>

namespace irscope::test {

/// One generation of tensor cores, as Khattak and Mikaitis and Xie et al. describe it.
struct SumRule {
  /// The products that one addition takes, and the bits of fraction that their alignment keeps.
  unsigned block;
  int alignedBits;
  /// The least normal exponent of the factors.
  int leastExponent;
  /// Terms are aligned to no exponent below this.
  int floorExponent;
  /// Of the result: 10 for an f16, which rounds to nearest. The others are cut.
  int fractionBits = 23;
};

/// `c` plus the inner product, one number at a time and in integers. All must be finite. Each
/// product is scaled by 2 to `scaleExponent`.
double sumByRule(const SumRule &rule, std::span<const double> a, std::span<const double> b,
                 double c, int scaleExponent = 0);

} // namespace irscope::test
