#pragma once

#include <cstdint>
#include <vector>

namespace irscope {

/// How a TMA unit sees the tensor of a descriptor.
struct TensorMapLayout {
  /// Values of the driver's enumerations.
  uint32_t dataType = 0;
  uint32_t swizzle = 0;
  /// From the outermost dimension.
  std::vector<int64_t> box;
  /// The map's elements in one of the tensor's.
  uint32_t packing = 1;
};

/// What a producer's runtime adds to the launch of a bare kernel.
///
/// A descriptor is a Pointer with a shape. These arguments follow it: its sizes, its strides,
/// whether it pads with NaN, and whether it rounds to tf32.
struct LaunchConvention {
  /// One for each descriptor, where the kernel takes a tensor map in the place of all those.
  std::vector<TensorMapLayout> tensorMaps;
  /// Each cell of the grid is a cluster of so many blocks, along x.
  uint32_t blocksPerCell = 1;
  /// For each of the last parameters, the memory that it points to for every block.
  std::vector<uint64_t> scratchBytes;
};

} // namespace irscope
