#include "replay/run/host/MirroredMemory.h"

#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>
#include <bit>

namespace irscope {
namespace {

namespace stepsFor = emulator::stepsFor;

constexpr uint64_t deviceAlignment = 256;
/// More than any machine has, so a size from here on is a miscalculation and not a shortage.
constexpr uint64_t impossibleBytes = uint64_t{1} << 44;
/// On a GPU, an access that starts further from an allocation than this is not blamed on it.
constexpr uint64_t nearMissBytes = 4096;

std::string_view verbFor(Access access) {
  return access == Access::Read ? "reads" : "writes";
}

} // namespace

MirroredMemory::MirroredMemory(Device &device, emulator::Monitor &monitor)
    : device_(device), monitor_(monitor) {
  monitor_.describeAddress = [this](uint64_t address) { return describe(address); };
}

MirroredMemory::~MirroredMemory() {
  monitor_.describeAddress = nullptr;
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

void MirroredMemory::addArgument(uint64_t address, PlacedArgument argument) {
  std::vector<PlacedArgument> &arguments = allocations_.at(address).arguments;
  const auto place =
      std::ranges::lower_bound(arguments, argument.byteOffset, {}, &PlacedArgument::byteOffset);
  arguments.insert(place, std::move(argument));
}

const MirroredMemory::Entry *MirroredMemory::nearest(uint64_t address) const {
  // The emulator leaves more than this free on both sides of an allocation.
  const uint64_t reach = device_.name() == "cpu" ? emulator::allocationStride / 4 : nearMissBytes;
  const auto next = allocations_.upper_bound(address);
  if (next != allocations_.begin())
    if (const Entry &below = *std::prev(next); address - below.first < below.second.bytes + reach)
      return &below;
  return next != allocations_.end() && next->first - address <= reach ? &*next : nullptr;
}

const PlacedArgument *MirroredMemory::argumentNear(uint64_t address) const {
  const Entry *entry = nearest(address);
  if (entry == nullptr || entry->second.arguments.empty())
    return nullptr;
  const std::vector<PlacedArgument> &arguments = entry->second.arguments;
  const uint64_t offset = std::max(address, entry->first) - entry->first;
  const auto above = std::ranges::upper_bound(arguments, offset, {}, &PlacedArgument::byteOffset);
  return &*(above == arguments.begin() ? above : above - 1);
}

std::string MirroredMemory::describe(uint64_t address) const {
  const Entry *entry = nearest(address);
  if (entry == nullptr)
    return {};
  const auto &[start, allocation] = *entry;
  const PlacedArgument *argument = argumentNear(address);
  if (argument == nullptr)
    return fmt::format("byte {} of {}, which has {} bytes", static_cast<int64_t>(address - start),
                       allocation.label, allocation.bytes);
  const auto offset = static_cast<int64_t>(address - start - argument->byteOffset);
  const auto elementBytes = static_cast<int64_t>(sizeInBytes(argument->type));
  const bool isElement = offset % elementBytes == 0;
  const int64_t unit = isElement ? elementBytes : 1;
  return fmt::format("{} {} of argument {}{}, which has {} {}{}", isElement ? "element" : "byte",
                     offset / unit, argument->number,
                     argument->name.empty() ? "" : fmt::format(" (`{}`)", argument->name),
                     (allocation.bytes - argument->byteOffset) / unit,
                     isElement ? fmt::format("{} elements", nameOf(argument->type)) : "bytes",
                     allocation.arguments.size() > 1 ? " up to the end of its buffer" : "");
}

Result<MirroredMemory::Entry *> MirroredMemory::find(uint64_t address, uint64_t bytes,
                                                     Access access, Actor actor) {
  const Entry *near = nearest(address);
  if (near == nullptr)
    return fail(ErrorKind::Fault,
                "the host code {} {:#x}, which is out of bounds, freed or never allocated",
                verbFor(access), address);

  const Allocation &allocation = near->second;
  const uint64_t offset = address - near->first;
  if (offset >= allocation.bytes || bytes > allocation.bytes - offset) {
    monitor_.fault.address = address;
    return fail(ErrorKind::Fault, "the host code {} out of bounds or freed memory, from {}",
                verbFor(access), describe(address));
  }
  if (allocation.origin == Origin::Gpu && actor == Actor::Host)
    return fail(ErrorKind::Fault,
                "the host code {} {}, which only kernels and gpu.memcpy can reach", verbFor(access),
                allocation.label);
  return const_cast<Entry *>(near);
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
