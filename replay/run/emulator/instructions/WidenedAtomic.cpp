#include "replay/run/emulator/instructions/WidenedAtomic.h"

#include "replay/run/emulator/instructions/LoadStore.h"
#include "replay/run/emulator/instructions/MemoryPort.h"

#include <mutex>

namespace irscope::emulator {
namespace {

/// The bytes of the lane's word that are in bounds. Empty for an ordinary word, and for one whose
/// access is a fault in any case.
std::span<std::byte> sharedOrCutWord(Warp &warp, const Instruction &instruction, unsigned lane,
                                     uint64_t address, Access access) {
  const Result<Warp::Region> region = warp.regionAt(lane, instruction.modes.space, address, access);
  if (!region || address % wordBytes != 0 ||
      (region->space == Space::Local && !warp.program().isHost()))
    return {};
  const std::span<std::byte> rest = region->window.bytes.subspan(address - region->window.address);
  if (rest.size() < wordBytes)
    return rest;
  const bool hasNeighbours = region->space == Space::Shared &&
                             warp.program().smallestSharedStore < wordBytes &&
                             !warp.shared().isUnwritten(rest.first(wordBytes));
  return hasNeighbours ? rest.first(wordBytes) : std::span<std::byte>();
}

/// Bytes out of bounds read as zero.
uint32_t valueOf(std::span<const std::byte> bytes) {
  uint32_t value = 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

/// The bits that the atomic is out to change, whatever they hold.
uint32_t bitsAimedAt(const Instruction &instruction, uint32_t b, uint32_t c) {
  if (isCompareAndSwap(instruction))
    return b ^ c;
  return instruction.scalar({0, b}, instruction.modes) |
         ~instruction.scalar({~0U, b}, instruction.modes);
}

void giveResult(Warp &warp, const Instruction &instruction, unsigned lane, uint32_t value) {
  warp.lanes(instruction.out[0])[lane] = value;
  if (warp.taint() != nullptr)
    warp.taint()->mark(instruction.out[0], lane, {});
}

} // namespace

std::optional<bool> updateAsWidened(Warp &warp, const Instruction &instruction, unsigned lane) {
  MemoryPort port(warp, instruction, Access::Write, 1, 1);
  const uint64_t address = port.address(lane);
  const std::span<std::byte> word =
      sharedOrCutWord(warp, instruction, lane, address, Access::Write);
  const auto input = [&](size_t index) -> uint32_t {
    return warp.lanes(instruction.in[index])[lane];
  };
  if (word.empty() || input(byteAddressInput) % wordBytes >= word.size() ||
      (bitsAimedAt(instruction, input(1), input(2)) & ~lowBits(8 * word.size())) != 0)
    return std::nullopt;

  port.find(lane, address);
  Taint::Mark undefined;
  if (port.region().space == Space::Shared && warp.shared().isUnwritten(word))
    undefined = {lowBits(8 * word.size()), port.read(lane, address).source};
  Taint::Mark written = undefined;
  for (const Slot slot : {instruction.in[1], instruction.in[2]})
    if (warp.taint() != nullptr &&
        static_cast<uint32_t>(warp.taint()->markOf(slot, lane).bits) != 0)
      written = {lowBits(32), warp.taint()->markOf(slot, lane).source};

  // The host has no atomic on a part of a word.
  static std::mutex updating;
  const std::lock_guard lock(updating);
  const uint32_t before = valueOf(word);
  const uint32_t after = instruction.scalar({before, input(1), input(2)}, instruction.modes);
  for (unsigned index = 0; index < word.size(); ++index) {
    const auto value = static_cast<std::byte>(after >> 8 * index);
    const auto bits = static_cast<std::byte>(written.bits);
    if (value != word[index])
      port.write(lane, address + index, {&value, &bits, written.source});
  }
  giveResult(warp, instruction, lane, before);
  if (undefined.bits != 0)
    warp.startTaint().mark(instruction.out[0], lane, undefined);
  return after != before;
}

void loadSeedWord(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const MemoryPort port(warp, instruction, Access::Read, wordBytes, wordBytes);
  forLanes(mask, [&](unsigned lane) {
    const std::span<const std::byte> word =
        sharedOrCutWord(warp, instruction, lane, port.address(lane), Access::Read);
    if (word.empty())
      loadWord(warp, instruction, laneBit(lane));
    else
      giveResult(warp, instruction, lane, valueOf(word));
  });
}

} // namespace irscope::emulator
