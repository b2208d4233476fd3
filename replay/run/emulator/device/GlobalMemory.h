#pragma once

#include "replay/run/emulator/HostThread.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>

namespace irscope::emulator {

/// The device's allocations. Each lies in the middle of 128 GiB of addresses that are never used
/// again. So an address gives its allocation by a shift, a stray index cannot land in a neighbour,
/// and a stale pointer is known for what it is. Kernels may use it from several threads.
class GlobalMemory {
public:
  /// Filled with poisonByte.
  Result<uint64_t> allocate(size_t bytes);
  Result<void> release(uint64_t address);

  /// The allocation that holds `address`. Fails with Fault, naming the nearest one.
  Result<MemoryWindow> window(uint64_t address) const;
  /// Fails with Fault unless all of them lie in one allocation.
  Result<std::span<std::byte>> bytesAt(uint64_t address, size_t count) const;

private:
  struct Free {
    void operator()(std::byte *bytes) const { std::free(bytes); }
  };

  struct Allocation {
    /// Null once released.
    std::unique_ptr<std::byte, Free> data;
    size_t size = 0;
  };

  /// Entries never move, so that lookups need no lock.
  static constexpr size_t pageSize = 4096;
  using Page = std::array<Allocation, pageSize>;

  /// Null where no allocation is or was near.
  Allocation *nearest(uint64_t address) const;
  std::string describeMiss(uint64_t address) const;

  std::array<std::unique_ptr<Page>, 8192> pages_;
  std::atomic<size_t> count_ = 0;
  std::mutex changing_;
};

} // namespace irscope::emulator
