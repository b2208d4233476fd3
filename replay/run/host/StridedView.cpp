#include "replay/run/host/StridedView.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace irscope {
namespace {

/// Low enough that a double holds every byte count exactly, so that nothing overflows unnoticed.
constexpr double maximumBytes = 0x1p40;

} // namespace

Result<StridedView> StridedView::make(uint64_t first, uint64_t elementBytes,
                                      std::vector<int64_t> sizes, std::vector<int64_t> strides) {
  StridedView view;
  view.first_ = first;
  view.elementBytes_ = elementBytes;
  view.sizes_ = std::move(sizes);
  view.strides_ = std::move(strides);

  for (const int64_t size : view.sizes_)
    if (size < 0)
      return fail(ErrorKind::Fault, "a memref has a dimension of size {}", size);
  if (std::ranges::count(view.sizes_, 0) != 0)
    return view;

  const double element = elementBytes;
  double count = 1;
  double before = 0;
  double after = 0;
  for (size_t axis = 0; axis < view.sizes_.size(); ++axis) {
    const double size = view.sizes_[axis];
    const double reach = (size - 1) * view.strides_[axis] * element;
    (reach < 0 ? before : after) += std::abs(reach);
    count *= size;
  }
  if (elementBytes == 0 || std::max(count * element, before + after) >= maximumBytes)
    return fail(ErrorKind::Fault, "a memref has sizes or strides that no memory could hold");
  view.elementCount_ = count;
  view.bytesBeforeFirst_ = before;
  view.spannedBytes_ = before + after + element;
  return view;
}

uint64_t StridedView::addressOf(uint64_t position) const {
  uint64_t address = first_;
  for (size_t axis = sizes_.size(); axis-- > 0; position /= sizes_[axis])
    address += position % sizes_[axis] * strides_[axis] * elementBytes_;
  return address;
}

StridedView StridedView::widened(uint64_t factor) const {
  StridedView view = *this;
  view.elementBytes_ *= factor;
  view.bytesBeforeFirst_ *= factor;
  view.spannedBytes_ *= factor;
  return view;
}

/// Calls `visit(denseOffset, spannedOffset, bytes)` for each run of adjacent elements.
template <typename Visit> void StridedView::forEachRun(const Visit &visit) const {
  if (elementCount_ == 0)
    return;
  size_t outerRank = sizes_.size();
  int64_t runElements = 1;
  while (outerRank > 0 && (sizes_[outerRank - 1] == 1 || strides_[outerRank - 1] == runElements))
    runElements *= sizes_[--outerRank];

  const uint64_t runBytes = runElements * elementBytes_;
  std::vector<int64_t> index(outerRank);
  uint64_t offset = bytesBeforeFirst_;
  for (uint64_t dense = 0; dense < elementCount_ * elementBytes_; dense += runBytes) {
    visit(dense, offset, runBytes);
    for (size_t axis = outerRank; axis-- > 0;) {
      // Unsigned arithmetic wraps, which steps backwards for a negative stride.
      const uint64_t step = strides_[axis] * elementBytes_;
      offset += step;
      if (++index[axis] < sizes_[axis])
        break;
      offset -= step * sizes_[axis];
      index[axis] = 0;
    }
  }
}

std::vector<std::byte> StridedView::gather(std::span<const std::byte> spanned) const {
  std::vector<std::byte> dense(elementCount_ * elementBytes_);
  forEachRun([&](uint64_t denseOffset, uint64_t spannedOffset, uint64_t bytes) {
    std::memcpy(&dense[denseOffset], &spanned[spannedOffset], bytes);
  });
  return dense;
}

void StridedView::scatter(std::span<const std::byte> dense, std::span<std::byte> spanned) const {
  forEachRun([&](uint64_t denseOffset, uint64_t spannedOffset, uint64_t bytes) {
    std::memcpy(&spanned[spannedOffset], &dense[denseOffset], bytes);
  });
}

} // namespace irscope
