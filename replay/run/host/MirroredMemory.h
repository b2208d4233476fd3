#pragma once

#include "replay/run/devices/Device.h"
#include "replay/run/emulator/HostThread.h"
#include "replay/run/emulator/monitor/Monitor.h"
#include "replay/run/host/StridedView.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace irscope {

/// Where an allocation came from, which decides who may touch it and what frees it.
enum class Origin {
  Fixed,      ///< An argument or a global: never freed.
  Heap,       ///< malloc and its kin.
  Gpu,        ///< gpu.alloc: out of the host code's reach.
  HostShared, ///< gpu.alloc host_shared.
};

/// Who touches memory: the host code itself, or the GPU runtime on its behalf.
enum class Actor { Host, Runtime };

/// An argument of the entry, within its allocation.
struct PlacedArgument {
  uint32_t number = 0;
  /// Empty where it has only a number.
  std::string name;
  ElementType type = ElementType::I8;
  uint64_t byteOffset = 0;
};

/// The host part's memory. Each allocation lives on the device and has that address. A host copy is
/// made when the host first touches it, and whole allocations are copied only when the other side
/// needs them. Spans stay valid until the allocation is freed or a kernel runs.
class MirroredMemory {
public:
  /// Both must outlive this.
  MirroredMemory(Device &device, emulator::Monitor &monitor);
  ~MirroredMemory();
  MirroredMemory(const MirroredMemory &) = delete;
  MirroredMemory &operator=(const MirroredMemory &) = delete;

  /// Poisoned memory. `label` names it in faults: `argument 1`.
  Result<uint64_t> allocate(Origin origin, std::string label, uint64_t bytes,
                            uint64_t alignment = 1);
  /// A Fixed allocation with these contents. It costs no steps.
  Result<uint64_t> adopt(std::string label, std::vector<std::byte> contents);
  /// Frees a Fixed allocation and gives its contents.
  Result<std::vector<std::byte>> take(uint64_t address);

  /// The size of the allocation at `address`. Fails with Fault unless `actor` may free it: the host
  /// frees what malloc gave, the runtime what gpu.alloc gave.
  Result<uint64_t> sizeToFree(uint64_t address, Actor actor);
  Result<void> release(uint64_t address, Actor actor);

  /// Has faults name an argument that lies in the allocation at `address`.
  void addArgument(uint64_t address, PlacedArgument argument);
  /// The argument that `address` is in, or nearest to; null for none.
  const PlacedArgument *argumentNear(uint64_t address) const;

  bool holds(uint64_t address) const;
  /// Whether `word` points to the stack, to a function, or into or just past an allocation,
  /// counting those freed since rememberFreed(). Such a word differs from stage to stage.
  bool isAddress(uint64_t word) const;
  void rememberFreed() { remembersFreed_ = true; }
  /// The whole allocation that holds `address`, for the host code.
  Result<MemoryWindow> window(uint64_t address, Access access);
  /// Fails with Fault unless one allocation holds the whole range.
  Result<std::span<std::byte>> range(uint64_t address, uint64_t bytes, Access access, Actor actor);

  /// The elements in row-major order. Fails as range() does.
  Result<std::vector<std::byte>> gather(const StridedView &view, Actor actor);

  /// Uploads what the host has written, and marks every host copy stale.
  Result<void> handToDevice();

private:
  struct Allocation {
    Origin origin = Origin::Fixed;
    std::string label;
    uint64_t bytes = 0;
    /// Below the address where that needed more alignment than the device gives.
    DeviceAddress deviceAllocation = 0;
    std::vector<std::byte> hostCopy;
    /// The host copy is current while this equals `epoch_`, so a launch need not visit it.
    uint64_t epoch = 0;
    std::vector<PlacedArgument> arguments;
  };
  using Entry = std::pair<const uint64_t, Allocation>;

  Result<uint64_t> reserve(Origin origin, std::string label, uint64_t bytes, uint64_t alignment);
  const Entry *nearest(uint64_t address) const;
  std::string describe(uint64_t address) const;
  Result<Entry *> find(uint64_t address, uint64_t bytes, Access access, Actor actor);
  Result<std::span<std::byte>> hostCopy(Entry &entry, Access access);
  Result<void> erase(uint64_t address);

  Device &device_;
  emulator::Monitor &monitor_;
  std::map<uint64_t, Allocation> allocations_;
  std::set<uint64_t> written_;
  uint64_t epoch_ = 0;
  bool remembersFreed_ = false;
  /// Sizes by address.
  std::map<uint64_t, uint64_t> freed_;
};

} // namespace irscope
