#include "replay/run/host/MirroredMemory.h"

#include "replay/run/emulator/machine/AddressMap.h"

#include <bit>

namespace irscope {
namespace {

namespace stepsFor = emulator::stepsFor;

constexpr uint64_t deviceAlignment = 256;
/// More than any machine has, so a size from here on is a miscalculation and not a shortage.
constexpr uint64_t impossibleBytes = uint64_t{1} << 44;
/// An access that starts further past an allocation than this is not blamed on it.
constexpr uint64_t nearMissBytes = 4096;

std::string_view verbFor(Access access) {
  return access == Access::Read ? "reads" : "writes";
}

} // namespace

MirroredMemory::~MirroredMemory() {
  // After a fault a GPU refuses every call, and the fault has been reported already.
  for (const auto &[address, allocation] : allocations_)
    if (!device_.release(allocation.deviceAllocation))
      break;
}

Result<uint64_t> MirroredMemory::allocate(Origin origin, std::string label, uint64_t bytes,
                                          uint64_t alignment) {
  if (bytes >= impossibleBytes)
    return fail(ErrorKind::Fault, "the host code asks for {} bytes of memory",
                static_cast<int64_t>(bytes));
  if (!std::has_single_bit(alignment) || alignment >= impossibleBytes)
    return fail(ErrorKind::Fault, "the host code asks for memory aligned to {} bytes", alignment);
  TRY(monitor_.steps.spend(stepsFor::allocating(bytes + alignment)));
  const uint64_t address = TRY(reserve(origin, std::move(label), bytes, alignment));
  monitor_.shadow.markUnwritten(address, bytes);
  return address;
}

Result<uint64_t> MirroredMemory::reserve(Origin origin, std::string label, uint64_t bytes,
                                         uint64_t alignment) {
  const uint64_t padding = alignment > deviceAlignment ? alignment : 0;
  const DeviceAddress start = TRY(device_.allocate(bytes + padding));
  const uint64_t address = (start + alignment - 1) & ~(alignment - 1);
  allocations_[address] = {origin, std::move(label), bytes, start, {}, epoch_};
  TRY(monitor_.shadow.add(address, bytes));
  return address;
}

Result<uint64_t> MirroredMemory::adopt(std::string label, std::vector<std::byte> contents) {
  const uint64_t address = TRY(reserve(Origin::Fixed, std::move(label), contents.size(), 1));
  if (!contents.empty())
    written_.insert(address);
  allocations_.at(address).hostCopy = std::move(contents);
  return address;
}

Result<std::vector<std::byte>> MirroredMemory::take(uint64_t address) {
  Entry &entry = *allocations_.find(address);
  TRY(hostCopy(entry, Access::Read));
  std::vector<std::byte> contents = std::move(entry.second.hostCopy);
  TRY(erase(address));
  return contents;
}

Result<uint64_t> MirroredMemory::sizeToFree(uint64_t address, Actor actor) {
  const auto found = allocations_.find(address);
  if (found == allocations_.end())
    return fail(ErrorKind::Fault,
                "the host code frees {:#x}, where no allocation starts: it was freed already, or "
                "never allocated",
                address);
  const Allocation &allocation = found->second;
  const Actor owner = allocation.origin == Origin::Heap ? Actor::Host : Actor::Runtime;
  if (allocation.origin == Origin::Fixed || owner != actor)
    return fail(ErrorKind::Fault, "the host code passes {} to {}", allocation.label,
                actor == Actor::Host ? "free" : "gpu.dealloc");
  return allocation.bytes;
}

Result<void> MirroredMemory::release(uint64_t address, Actor actor) {
  TRY(sizeToFree(address, actor));
  return erase(address);
}

Result<void> MirroredMemory::erase(uint64_t address) {
  written_.erase(address);
  monitor_.shadow.remove(address);
  if (remembersFreed_)
    freed_[address] = allocations_.at(address).bytes;
  return device_.release(allocations_.extract(address).mapped().deviceAllocation);
}

bool MirroredMemory::holds(uint64_t address) const {
  auto next = allocations_.upper_bound(address);
  if (next == allocations_.begin())
    return false;
  const auto &[start, allocation] = *std::prev(next);
  return address - start < allocation.bytes;
}

bool MirroredMemory::isAddress(uint64_t word) const {
  if (holds(word) || holds(word - 1) ||
      word >> 32 == emulator::windowBase(ptx::Space::Local) >> 32 ||
      word >> 32 == emulator::firstFunctionAddress >> 32)
    return true;
  const auto next = freed_.upper_bound(word);
  return next != freed_.begin() && word - std::prev(next)->first <= std::prev(next)->second;
}

Result<MirroredMemory::Entry *> MirroredMemory::find(uint64_t address, uint64_t bytes,
                                                     Access access, Actor actor) {
  const auto next = allocations_.upper_bound(address);
  Entry *entry = next == allocations_.begin() ? nullptr : &*std::prev(next);
  if (!entry || address - entry->first >= entry->second.bytes + nearMissBytes)
    return fail(ErrorKind::Fault,
                "the host code {} {:#x}, which is out of bounds, freed or never allocated",
                verbFor(access), address);

  const Allocation &allocation = entry->second;
  const uint64_t offset = address - entry->first;
  if (offset >= allocation.bytes || bytes > allocation.bytes - offset)
    return fail(ErrorKind::Fault,
                "the host code {} out of bounds or freed memory, from byte {} of {}, which has {} "
                "bytes",
                verbFor(access), offset, allocation.label, allocation.bytes);
  if (allocation.origin == Origin::Gpu && actor == Actor::Host)
    return fail(ErrorKind::Fault,
                "the host code {} {}, which only kernels and gpu.memcpy can reach", verbFor(access),
                allocation.label);
  return entry;
}

Result<std::span<std::byte>> MirroredMemory::hostCopy(Entry &entry, Access access) {
  auto &[address, allocation] = entry;
  // Until a kernel has run, the device's side holds this poison too.
  allocation.hostCopy.resize(allocation.bytes, poisonByte);
  if (allocation.epoch != epoch_ && allocation.bytes != 0) {
    monitor_.steps.add(stepsFor::copying(allocation.bytes));
    TRY(device_.download(allocation.hostCopy, address));
  }
  allocation.epoch = epoch_;
  if (access == Access::Write)
    written_.insert(address);
  return std::span(allocation.hostCopy);
}

Result<MemoryWindow> MirroredMemory::window(uint64_t address, Access access) {
  Entry *entry = TRY(find(address, 1, access, Actor::Host));
  return MemoryWindow{entry->first, TRY(hostCopy(*entry, access))};
}

Result<std::span<std::byte>> MirroredMemory::range(uint64_t address, uint64_t bytes, Access access,
                                                   Actor actor) {
  if (bytes == 0)
    return std::span<std::byte>();
  monitor_.touched.note(address, bytes);
  Entry *entry = TRY(find(address, bytes, access, actor));
  TRY(monitor_.steps.spend(stepsFor::copying(bytes)));
  return TRY(hostCopy(*entry, access)).subspan(address - entry->first, bytes);
}

Result<std::vector<std::byte>> MirroredMemory::gather(const StridedView &view, Actor actor) {
  const std::span<std::byte> spanned =
      TRY(range(view.lowestAddress(), view.spannedBytes(), Access::Read, actor));
  TRY(monitor_.steps.spend(stepsFor::allocating(view.denseBytes())));
  return view.gather(spanned);
}

Result<void> MirroredMemory::handToDevice() {
  for (const uint64_t address : written_) {
    const std::vector<std::byte> &contents = allocations_.at(address).hostCopy;
    TRY(monitor_.steps.spend(stepsFor::copying(contents.size())));
    TRY(device_.upload(address, contents));
  }
  written_.clear();
  ++epoch_;
  return {};
}

} // namespace irscope
