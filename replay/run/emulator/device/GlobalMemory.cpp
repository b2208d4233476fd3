#include "replay/run/emulator/device/GlobalMemory.h"

#include "replay/bundle/Array.h"
#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

constexpr uint64_t stride = allocationStride;
/// Above every address that a process of the host has.
constexpr uint64_t firstAddress = uint64_t{1} << 48;
constexpr uint64_t allocationByteLimit = stride / 4;

/// The start of the allocation nearest to `address`.
uint64_t startOf(uint64_t address) {
  return (address & -stride) + stride / 2;
}

} // namespace

Result<uint64_t> GlobalMemory::allocate(size_t bytes) {
  if (bytes > allocationByteLimit)
    return fail(ErrorKind::Unsupported, "cannot allocate {} bytes: the emulator's limit is {}",
                bytes, allocationByteLimit);
  std::unique_ptr<std::byte, Free> data(
      static_cast<std::byte *>(std::malloc(std::max<size_t>(bytes, 1))));
  if (!data)
    return fail(ErrorKind::Environment, "out of memory for an allocation of {} bytes", bytes);
  std::fill_n(data.get(), bytes, poisonByte);

  const std::lock_guard lock(changing_);
  const size_t index = count_;
  if (index == pages_.size() * pageSize)
    return fail(ErrorKind::Unsupported, "the emulator makes at most {} allocations", index);
  std::unique_ptr<Page> &page = pages_[index / pageSize];
  if (!page)
    page = std::make_unique<Page>();
  (*page)[index % pageSize] = {std::move(data), bytes};
  ++count_;
  return startOf(firstAddress + index * stride);
}

Result<void> GlobalMemory::release(uint64_t address) {
  const std::lock_guard lock(changing_);
  Allocation *allocation = nearest(address);
  if (allocation == nullptr || address != startOf(address))
    return fail(ErrorKind::Fault, "cannot release {:#x}: no allocation starts there", address);
  if (!allocation->data)
    return fail(ErrorKind::Fault, "the {}-byte allocation at {:#x} was released twice",
                allocation->size, address);
  allocation->data.reset();
  return {};
}

GlobalMemory::Allocation *GlobalMemory::nearest(uint64_t address) const {
  const uint64_t index = (address - firstAddress) / stride;
  return index < count_ ? &(*pages_[index / pageSize])[index % pageSize] : nullptr;
}

Result<MemoryWindow> GlobalMemory::window(uint64_t address) const {
  const Allocation *allocation = nearest(address);
  if (allocation == nullptr || !allocation->data || address - startOf(address) >= allocation->size)
      [[unlikely]]
    return tl::unexpected(Error{ErrorKind::Fault, describeMiss(address)});
  return MemoryWindow{startOf(address), {allocation->data.get(), allocation->size}};
}

Result<std::span<std::byte>> GlobalMemory::bytesAt(uint64_t address, size_t count) const {
  if (count == 0)
    return {};
  const MemoryWindow whole = TRY(window(address));
  const size_t offset = address - whole.address;
  if (count > whole.bytes.size() - offset)
    return fail(ErrorKind::Fault,
                "out of bounds: {} bytes at offset {} of the {}-byte allocation at {:#x}", count,
                offset, whole.bytes.size(), whole.address);
  return whole.bytes.subspan(offset, count);
}

std::string GlobalMemory::describeMiss(uint64_t address) const {
  const Allocation *allocation = nearest(address);
  if (allocation == nullptr)
    return fmt::format("the address {:#x} is {}", address,
                       address == 0 ? "null" : "near no allocation of the device");
  return fmt::format("{}, at offset {} of the {}-byte allocation at {:#x}",
                     allocation->data ? "out of bounds" : "use after release",
                     static_cast<int64_t>(address - startOf(address)), allocation->size,
                     startOf(address));
}

} // namespace irscope::emulator
