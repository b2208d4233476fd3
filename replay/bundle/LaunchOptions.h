#pragma once

#include "replay/bundle/Job.h"

#include <optional>
#include <string>
#include <string_view>

namespace irscope {

/// How to launch what the stage does not launch itself: a bare kernel, or parallel loops.
struct LaunchOptions {
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  /// Dynamic shared memory.
  std::optional<uint32_t> sharedBytes;
  /// Whether a size that matters and is unknown is an error. Where only the PTX is wanted, any
  /// size will do.
  bool required = true;
  /// Otherwise parallel loops run in order on the host, and only the stage's own kernels are
  /// launched. That checks the mapping.
  bool mapsLoops = true;
};

/// `irscope_take_grid(sizes)`, for host code whose launch depends on its grid. Where the job has a
/// grid, that replaces the three words at `sizes`, and no longer the grid of a launch. Gives
/// `sizes`.
inline constexpr std::string_view takeGridName = "irscope_take_grid";

/// Reads the values of `--grid`, `--block` and `--shared-bytes`; each is empty where the option was
/// not given. Fails with BadInput.
Result<LaunchOptions> parseLaunchOptions(std::string_view grid, std::string_view block,
                                         std::string_view sharedBytes);

/// `4,1,1`.
std::string formatDim3(const Dim3 &sizes);

} // namespace irscope
