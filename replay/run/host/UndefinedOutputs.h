#pragma once

#include "replay/bundle/Job.h"
#include "replay/run/emulator/shadow/ShadowMemory.h"
#include "replay/run/host/StridedView.h"

namespace irscope {

/// The shadow of a view's elements, in row-major order. `spanned` is that of its whole range; where
/// it is empty, so is this.
std::vector<emulator::ShadowCell> gatherCells(const StridedView &view,
                                              std::span<const emulator::ShadowCell> spanned);

/// Makes defined each element of `values` that is a NaN whatever its undefined bits hold.
void excuseNans(const Array &values, emulator::ShadowCells cells);

/// Collects Outcome::undefined while the outputs are read.
class UndefinedOutputs {
public:
  /// `shadow` must outlive this.
  explicit UndefinedOutputs(const emulator::ShadowMemory &shadow) : shadow_(shadow) {}

  const emulator::ShadowMemory &shadow() const { return shadow_; }
  /// `cells` is the shadow of `values`, or empty.
  void add(std::string name, const Array &values, emulator::ShadowCells cells);
  /// `values` has been gathered from `view`.
  void add(std::string name, const Array &values, const StridedView &view);
  std::vector<UndefinedOutput> take() { return std::move(found_); }

private:
  const emulator::ShadowMemory &shadow_;
  std::vector<UndefinedOutput> found_;
};

} // namespace irscope
