#pragma once

#include "replay/run/emulator/instructions/TensorCore.h"
#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"

namespace irscope::emulator {

/// The elements of A or B, in `wgmma` and `tcgen05.mma`.
struct FactorType {
  /// None for an integer.
  std::optional<FactorFormat> format;
  unsigned bits = 0;
  /// In a chunk of shared memory, whose rest is padding.
  unsigned perChunk = 0;
  bool isSigned = false;

  float valueOf(uint32_t element) const {
    return format ? factorValue(*format, element)
                  : static_cast<float>(static_cast<int64_t>(extend(element, bits, isSigned)));
  }
};

/// Each product takes this many chunks of each row of A and each column of B. A sparse one takes
/// twice as many of B.
inline constexpr unsigned chunksOfK = 2;

/// Some rows of A, or columns of B, as values.
class Factor {
public:
  enum Side : uint8_t { A, B };

  Factor(Side side, const FactorType &type, unsigned lines, bool negated, bool sparse)
      : type_(type), lines_(lines), k_((sparse && side == B ? 2 : 1) * chunksOfK * type.perChunk),
        lineStep_(side == A ? k() : 1), kStep_(side == A ? 1 : lines), sign_(negated ? -1 : 1),
        values_(lines * k()), undefined_(lines),
        columns_(sparse && side == A ? values_.size() : 0) {}

  const FactorType &type() const { return type_; }
  unsigned lines() const { return lines_; }
  /// The elements that a line holds.
  unsigned k() const { return k_; }
  /// As in FloatProduct.
  std::span<const float> values() const { return values_; }
  std::span<const uint8_t> columns() const { return columns_; }
  std::span<uint8_t> columns() { return columns_; }
  /// The read that a line's undefined bits go back to, if it has any.
  const std::optional<Taint::Source> &undefined(unsigned line) const { return undefined_[line]; }

  /// Bits above the element's are ignored.
  void set(unsigned line, unsigned k, uint32_t bits) {
    values_[line * lineStep_ + k * kStep_] = sign_ * type_.valueOf(bits & lowBits(type_.bits));
  }
  void setUndefined(unsigned line, const Taint::Source &source) { undefined_[line] = source; }

private:
  FactorType type_;
  unsigned lines_;
  unsigned k_;
  unsigned lineStep_;
  unsigned kStep_;
  float sign_;
  std::vector<float> values_;
  std::vector<std::optional<Taint::Source>> undefined_;
  std::vector<uint8_t> columns_;
};

/// A matrix in shared memory, as a descriptor gives it.
struct SharedMatrix {
  uint32_t start = 0;
  uint32_t leadingBytes = 0;
  uint32_t strideBytes = 0;
  Swizzle swizzle;
  /// Neighbours in memory are of different lines, and not of the same.
  bool transposed = false;

  /// All but the swizzle's size, which `wgmma` and `tcgen05` encode differently.
  static SharedMatrix from(uint64_t descriptor, unsigned rowBytes, unsigned pieceBytes,
                           bool transposed);

  /// Of the chunk that lies `along` chunks into a row of memory. That is a line of the matrix, or
  /// if it is transposed one k.
  uint32_t chunkAddress(unsigned row, unsigned along) const;
  /// Reads the lines from `firstLine` on, in the block of that rank.
  void read(AsynchronousPort &port, unsigned rank, unsigned firstLine, Factor &factor) const;
};

/// Adds A times B to `sums`, which hold the bits of `product.accumulator`. That may be S32 too.
/// `product` need not say what the factors do.
void addProduct(FloatProduct product, const Factor &a, const Factor &b, bool saturates,
                std::span<uint32_t> sums);

} // namespace irscope::emulator
