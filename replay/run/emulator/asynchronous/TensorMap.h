#pragma once

#include "replay/run/devices/Device.h"
#include "replay/run/emulator/asynchronous/Swizzle.h"
#include "replay/run/ptx/PtxType.h"

namespace irscope::emulator {

/// The 128 bytes of a tensor map. Their layout is opaque in PTX, so this one is the emulator's own.
/// The fields hold what `tensormap.replace` gives them. Dimensions run from the innermost.
struct TensorMap {
  static constexpr unsigned rankLimit = 5;

  struct Element {
    ptx::Type type = ptx::Type::None;
    unsigned bits = 0;
    /// In shared memory, each 16 elements fill a chunk.
    bool padded = false;
    bool flushesSubnormals = false;
  };

  uint64_t address = 0;
  /// Of all dimensions but the innermost.
  std::array<uint64_t, rankLimit - 1> strideBytes{};
  std::array<uint32_t, rankLimit> sizes{};
  std::array<uint32_t, rankLimit> box{};
  std::array<uint32_t, rankLimit> steps{};
  uint32_t lastDimension = 0;
  uint32_t elementType = 0;
  uint32_t interleave = 0;
  uint32_t swizzleMode = 0;
  uint32_t swizzleAtomicity = 0;
  uint32_t fillsWithNan = 0;
  uint32_t unused = 0;

  /// Fails with Fault where the hardware could not use it, and with Unsupported where the emulator
  /// cannot. The rest may be called only after it has passed.
  Result<void> check() const;
  unsigned rank() const { return lastDimension + 1; }
  const Element &element() const;
  Swizzle swizzle() const;
  /// Of the box, in shared memory.
  unsigned rowBytes() const;
};

static_assert(sizeof(TensorMap) == 128);

/// As cuTensorMapEncodeTiled.
Result<std::vector<std::byte>> encodeTensorMap(const TensorMapRequest &request);

} // namespace irscope::emulator
