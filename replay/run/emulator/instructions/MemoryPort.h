#pragma once

#include "replay/run/emulator/instructions/Lanewise.h"

#include <cstring>

namespace irscope::emulator {

/// Bytes on their way to or from memory.
struct Payload {
  const std::byte *data = nullptr;
  /// Their undefined bits; may be null where there are none.
  const std::byte *undefined = nullptr;
  Taint::Source source;
};

template <typename T> uint64_t valueAt(const std::byte *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// The way to memory for one run of one instruction, with every check on it. Lanes mostly stay in
/// one allocation, so only the first of them looks it up. Throws LaneFailure.
class MemoryPort {
public:
  /// `bytes` and `alignment` are those of each access.
  MemoryPort(Warp &warp, const Instruction &instruction, Access access, uint64_t bytes,
             uint64_t alignment)
      : warp_(warp), instruction_(instruction), access_(access), bytes_(bytes),
        alignment_(alignment), isWatched_(warp.watches(access)) {}

  /// The instruction's address operand.
  uint64_t address(unsigned lane) const {
    return (warp_.lanes(instruction_.in[0])[lane] + instruction_.offset) &
           lowBits(instruction_.modes.narrowAddress ? 32 : 64);
  }

  /// Checks only bounds and alignment, and tells those who watch.
  [[gnu::always_inline]] std::byte *find(unsigned lane, uint64_t address) {
    if (address - region_.window.address >= validStarts_ || (address & (alignment_ - 1)) != 0)
        [[unlikely]] {
      region_ = warp_.locate(lane, instruction_.modes.space, address, bytes_, alignment_, access_);
      validStarts_ = region_.space == Space::Local ? 0 : region_.window.bytes.size() - bytes_ + 1;
    }
    if (isWatched_) [[unlikely]]
      warp_.noteAccess(lane, instruction_.modes.space, address, bytes_, access_);
    return region_.window.bytes.data() + (address - region_.window.address);
  }

  /// Whether each access must go through find().
  bool isWatched() const { return isWatched_; }
  /// What held the last access.
  const Warp::Region &region() const { return region_; }

  [[gnu::always_inline]] Payload read(unsigned lane, uint64_t address) {
    const std::byte *data = find(lane, address);
    if (region_.space == Space::Shared) {
      SharedMemory &shared = warp_.shared();
      const auto offset = static_cast<uint32_t>(data - shared.data());
      return {data,
              shared.read(shared.touch(warp_.threadOf(lane), instruction_), offset, bytes_),
              {instruction_.origin, offset}};
    }
    if (Taint *taint = warp_.taint(); taint != nullptr && region_.space == Space::Local)
      return {data, taint->stackBits(lane, address - region_.window.address, bytes_),
              taint->stackSource(lane)};
    return {data};
  }

  [[gnu::always_inline]] void write(unsigned lane, uint64_t address, const Payload &payload) {
    std::byte *data = find(lane, address);
    if (region_.space != Space::Local)
      warp_.noteWrite(laneBit(lane), instruction_);
    if (region_.space == Space::Shared) {
      SharedMemory &shared = warp_.shared();
      return shared.write(shared.touch(warp_.threadOf(lane), instruction_), data - shared.data(),
                          {payload.data, bytes_}, payload.undefined);
    }
    if (warp_.taint() != nullptr)
      followWrite(lane, address, payload);
    std::memcpy(data, payload.data, bytes_);
  }

private:
  void followWrite(unsigned lane, uint64_t address, const Payload &payload);

  Warp &warp_;
  const Instruction &instruction_;
  Access access_;
  uint64_t bytes_;
  uint64_t alignment_;
  bool isWatched_;
  Warp::Region region_;
  uint64_t validStarts_ = 0;
};

/// Emits an instruction whose first input is the address. `bytes` is the least that it writes at a
/// time, and zero for a load.
Instruction &emitAccess(StatementDecoder &decoder, Handler handler, const MemoryOperand &address,
                        unsigned bytes);

/// A cache hint comes with one more operand, which changes nothing here.
void expectOperandsAndHint(const StatementDecoder &decoder, size_t count);

/// The elements of an operand, as many as `.v2` or `.v4` says.
std::vector<ptx::Operand> vectorElements(StatementDecoder &decoder, size_t index);

} // namespace irscope::emulator
