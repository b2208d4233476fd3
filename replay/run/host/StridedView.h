#pragma once

#include "core/support/Result.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace irscope {

/// The elements of a memref, whose sizes and strides come from the replayed code.
class StridedView {
public:
  /// `first` is the address of the element at index zero; strides count elements. Fails with Fault
  /// on a negative size, or on a view too large for any memory.
  static Result<StridedView> make(uint64_t first, uint64_t elementBytes, std::vector<int64_t> sizes,
                                  std::vector<int64_t> strides);

  const std::vector<int64_t> &sizes() const { return sizes_; }
  const std::vector<int64_t> &strides() const { return strides_; }
  uint64_t elementCount() const { return elementCount_; }
  /// Strides of zero can make this far more than spannedBytes().
  uint64_t denseBytes() const { return elementCount_ * elementBytes_; }

  /// The smallest range of memory that holds every element.
  uint64_t lowestAddress() const { return first_ - bytesBeforeFirst_; }
  uint64_t spannedBytes() const { return spannedBytes_; }

  /// Of the element at a row-major position.
  uint64_t addressOf(uint64_t position) const;

  /// The same layout with elements `factor` times as wide, for gather() and scatter().
  StridedView widened(uint64_t factor) const;
  /// The elements in row-major order. `spanned` is the contents of that range.
  std::vector<std::byte> gather(std::span<const std::byte> spanned) const;
  void scatter(std::span<const std::byte> dense, std::span<std::byte> spanned) const;

private:
  template <typename Visit> void forEachRun(const Visit &visit) const;

  uint64_t first_ = 0;
  uint64_t elementBytes_ = 0;
  std::vector<int64_t> sizes_;
  std::vector<int64_t> strides_;
  uint64_t elementCount_ = 0;
  uint64_t bytesBeforeFirst_ = 0;
  uint64_t spannedBytes_ = 0;
};

} // namespace irscope
