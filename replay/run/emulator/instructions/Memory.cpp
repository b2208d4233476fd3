#include "replay/run/emulator/instructions/Combine.h"

#include <atomic>
#include <cstring>

namespace irscope::emulator {
namespace {

/// Checks each lane's access and gives `visit` the lane and the bytes. Lanes mostly stay in one
/// allocation, so only the first of them looks it up.
template <typename Visit>
[[gnu::always_inline]] inline void forEachAccess(Warp &warp, const Instruction &instruction,
                                                 LaneMask mask, uint64_t bytes, Access access,
                                                 Visit visit) {
  const uint64_t *const base = warp.lanes(instruction.in[0]);
  const uint64_t offset = instruction.offset;
  const uint64_t addressMask = lowBits(instruction.modes.narrowAddress ? 32 : 64);
  uint64_t start = 0;
  uint64_t validStarts = 0;
  std::byte *data = nullptr;
  forLanes(mask, [&](unsigned lane) {
    const uint64_t address = (base[lane] + offset) & addressMask;
    if (address - start >= validStarts || (address & (bytes - 1)) != 0) [[unlikely]] {
      const Warp::Region region =
          warp.locate(lane, instruction.modes.space, address, bytes, access);
      start = region.window.address;
      data = region.window.bytes.data();
      validStarts = region.perThread ? 0 : region.window.bytes.size() - bytes + 1;
    }
    visit(lane, data + (address - start));
  });
}

template <typename T> uint64_t read(const std::byte *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Visits the elements of a vector access, or the one of a scalar access with no loop at all.
template <typename T, size_t slotCount, typename Visit>
[[gnu::always_inline]] inline void
forEachElement(Warp &warp, const Instruction &instruction, LaneMask mask, Access access,
               std::span<const Slot, slotCount> slots, Visit visit) {
  const unsigned count = instruction.modes.vectorWidth;
  if (count == 1) {
    uint64_t *const values = warp.lanes(slots[0]);
    return forEachAccess(warp, instruction, mask, sizeof(T), access,
                         [&](unsigned lane, std::byte *bytes) { visit(values[lane], bytes); });
  }
  forEachAccess(warp, instruction, mask, count * sizeof(T), access,
                [&](unsigned lane, std::byte *bytes) {
                  for (unsigned index = 0; index < count; ++index)
                    visit(warp.lanes(slots[index])[lane], bytes + index * sizeof(T));
                });
}

template <typename T> void load(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forEachElement<T>(warp, instruction, mask, Access::Read, std::span(instruction.out),
                    [](uint64_t &value, const std::byte *bytes) { value = read<T>(bytes); });
}

template <typename T> void store(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forEachElement<T>(
      warp, instruction, mask, Access::Write, std::span(instruction.in).subspan<1>(),
      [](uint64_t value, std::byte *bytes) { std::memcpy(bytes, &value, sizeof(T)); });
}

/// For an address that is the same in all lanes, such as that of a kernel parameter.
template <Handler loadLanes>
void loadUniform(Warp &warp, const Instruction &instruction, LaneMask mask) {
  if (mask != allLanes)
    return loadLanes(warp, instruction, mask);
  loadLanes(warp, instruction, laneBit(0));
  for (unsigned index = 0; index < instruction.modes.vectorWidth; ++index) {
    uint64_t *const values = warp.lanes(instruction.out[index]);
    std::fill_n(values, warpSize, uint64_t{values[0]});
  }
}

/// `instruction.scalar` makes the new value from the old one and the two operands.
template <typename T> void atomic(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.notePoll();
  forEachAccess(warp, instruction, mask, sizeof(T), Access::Write,
                [&](unsigned lane, std::byte *bytes) {
                  const std::atomic_ref<T> target(*reinterpret_cast<T *>(bytes));
                  const uint64_t b = warp.lanes(instruction.in[1])[lane];
                  const uint64_t c = warp.lanes(instruction.in[2])[lane];
                  T old = target.load();
                  while (!target.compare_exchange_weak(
                      old, instruction.scalar({old, b, c}, instruction.modes))) {
                  }
                  warp.lanes(instruction.out[0])[lane] = old;
                });
}

uint64_t exchange(const Inputs &in, const Modes & /*modes*/) {
  return in.b;
}

uint64_t compareAndSwap(const Inputs &in, const Modes &modes) {
  return in.a == extend(in.b, modes.type) ? in.c : in.a;
}

uint64_t increment(const Inputs &in, const Modes &modes) {
  return in.a >= extend(in.b, modes.type) ? 0 : in.a + 1;
}

uint64_t decrement(const Inputs &in, const Modes &modes) {
  return in.a == 0 || in.a > extend(in.b, modes.type) ? in.b : in.a - 1;
}

void fence(Warp &warp, const Instruction & /*instruction*/, LaneMask /*mask*/) {
  warp.notePoll();
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void decodeFence(StatementDecoder &decoder) {
  decoder.emit(fence, decoder.sink());
}

/// Whether other threads may be meant to see, or to have caused, this access.
bool communicates(const StatementDecoder &decoder) {
  return decoder.has("volatile") || decoder.has("relaxed") || decoder.has("acquire") ||
         decoder.has("release") || decoder.has("cv") || decoder.has("cg");
}

void poll(Warp &warp, const Instruction & /*instruction*/, LaneMask /*mask*/) {
  warp.notePoll();
  std::atomic_thread_fence(std::memory_order_acq_rel);
}

void decodeSleep(StatementDecoder &decoder) {
  decoder.emit(poll, decoder.sink());
}

/// A cache hint comes with one more operand, which changes nothing here.
void expectOperandsAndHint(const StatementDecoder &decoder, size_t count) {
  decoder.expectOperands(count + decoder.has("L2::cache_hint"));
}

std::vector<ptx::Operand> vectorElements(StatementDecoder &decoder, size_t index) {
  std::vector<ptx::Operand> elements = decoder.elements(index);
  if (elements.size() != decoder.modes().vectorWidth)
    StatementDecoder::refuse(fmt::format("expected {} values but found {}",
                                         decoder.modes().vectorWidth, elements.size()));
  return elements;
}

Instruction &emitAccess(StatementDecoder &decoder, Handler handler, const MemoryOperand &address) {
  Instruction &instruction = decoder.emit(handler, decoder.sink(), {address.base});
  instruction.offset = address.offset;
  instruction.modes.space = address.space;
  instruction.modes.narrowAddress = address.narrow;
  return instruction;
}

template <typename T> void decodeLoad(StatementDecoder &decoder) {
  expectOperandsAndHint(decoder, 2);
  std::array<Slot, 4> out{};
  size_t count = 0;
  for (const ptx::Operand &element : vectorElements(decoder, 0))
    out[count++] = decoder.destination(element);
  const MemoryOperand address = decoder.memory(1);
  const bool uniform =
      address.base == zeroSlot && address.space != Space::Local && address.space != Space::Generic;
  emitAccess(decoder, uniform ? loadUniform<load<T>> : load<T>, address).out = out;
  if (communicates(decoder))
    decoder.emit(poll, decoder.sink());
}

template <typename T> void decodeStore(StatementDecoder &decoder) {
  expectOperandsAndHint(decoder, 2);
  const MemoryOperand address = decoder.memory(0);
  std::array<Slot, 5> in{address.base};
  size_t count = 1;
  for (const ptx::Operand &element : vectorElements(decoder, 1))
    in[count++] = decoder.source(element, decoder.modes().type);
  if (decoder.has("release"))
    decodeFence(decoder);
  emitAccess(decoder, store<T>, address).in = in;
}

template <bool returnsOld> void decodeAtomic(StatementDecoder &decoder) {
  const Meaning &meaning = decoder.row().meaning;
  constexpr size_t first = returnsOld ? 1 : 0;
  expectOperandsAndHint(decoder, first + 1 + meaning.sources);
  const Type type = decoder.modes().type;
  const unsigned bytes = ptx::bytesOf(type);
  const Handler handler = bytes == 2   ? atomic<uint16_t>
                          : bytes == 4 ? atomic<uint32_t>
                                       : atomic<uint64_t>;
  MemoryOperand address = decoder.memory(first);
  decoder.modes().flushSubnormals = type == Type::F32 && address.space != Space::Shared;

  // Each element of a vector is an atomic of its own.
  const std::vector<ptx::Operand> values = vectorElements(decoder, first + 1);
  for (size_t index = 0; index < values.size(); ++index, address.offset += bytes) {
    const Slot b = decoder.source(values[index], type);
    const Slot c = meaning.sources == 2 ? decoder.source(first + 2) : zeroSlot;
    const Slot out =
        returnsOld ? decoder.destination(vectorElements(decoder, 0)[index]) : decoder.sink();
    Instruction &instruction = emitAccess(decoder, handler, address);
    instruction.in = {address.base, b, c};
    instruction.out[0] = out;
    instruction.scalar = meaning.scalar;
  }
}

Meaning atom(Scalar update, unsigned sources = 1) {
  return {.decode = decodeAtomic<true>, .sources = sources, .scalar = update};
}

Meaning red(Scalar update) {
  return {.decode = decodeAtomic<false>, .sources = 1, .scalar = update};
}

void decodeHint(StatementDecoder & /*decoder*/) {}

} // namespace

std::span<const InstructionRow> memoryInstructions() {
  using namespace types;
  constexpr std::string_view access = "Space Vector Order Scope Cache";
  constexpr std::string_view update = "Space Vector Order Scope L2::cache_hint noftz";
  constexpr TypeSet s8 = typeSet(Type::S8);
  constexpr TypeSet any16 = b16 | u16 | s16;
  constexpr TypeSet any32 = b32 | u32 | s32 | f32;
  constexpr TypeSet any64 = b64 | u64 | s64 | f64;
  constexpr TypeSet numbers = u32 | s32 | u64 | s64 | floats;
  static const InstructionRow rows[] = {
      {"ld", access, s8, {decodeLoad<int8_t>}},
      {"ld", access, s16, {decodeLoad<int16_t>}},
      {"ld", access, s32, {decodeLoad<int32_t>}},
      {"ld", access, bytes, {decodeLoad<uint8_t>}},
      {"ld", access, any16, {decodeLoad<uint16_t>}},
      {"ld", access, any32, {decodeLoad<uint32_t>}},
      {"ld", access, any64, {decodeLoad<uint64_t>}},
      {"ldu", access, bytes & ~s8, {decodeLoad<uint8_t>}},
      {"ldu", access, any16 & ~s16, {decodeLoad<uint16_t>}},
      {"ldu", access, any32 & ~s32, {decodeLoad<uint32_t>}},
      {"ldu", access, any64, {decodeLoad<uint64_t>}},
      {"st", access, bytes, {decodeStore<uint8_t>}},
      {"st", access, any16, {decodeStore<uint16_t>}},
      {"st", access, any32, {decodeStore<uint32_t>}},
      {"st", access, any64, {decodeStore<uint64_t>}},

      {"atom.add", update, numbers, atom(combine::sum)},
      {"atom.min", update, numbers, atom(combine::minimum)},
      {"atom.max", update, numbers, atom(combine::maximum)},
      {"atom.and", update, b32 | b64, atom(combine::bitwise<andBits>)},
      {"atom.or", update, b32 | b64, atom(combine::bitwise<orBits>)},
      {"atom.xor", update, b32 | b64, atom(combine::bitwise<xorBits>)},
      {"atom.inc", update, u32, atom(increment)},
      {"atom.dec", update, u32, atom(decrement)},
      {"atom.exch", update, bits, atom(exchange)},
      {"atom.cas", update, bits, atom(compareAndSwap, 2)},
      {"red.add", update, numbers, red(combine::sum)},
      {"red.min", update, numbers, red(combine::minimum)},
      {"red.max", update, numbers, red(combine::maximum)},
      {"red.and", update, b32 | b64, red(combine::bitwise<andBits>)},
      {"red.or", update, b32 | b64, red(combine::bitwise<orBits>)},
      {"red.xor", update, b32 | b64, red(combine::bitwise<xorBits>)},
      {"red.inc", update, u32, red(increment)},
      {"red.dec", update, u32, red(decrement)},

      {"membar", "cta gl sys", none, {decodeFence}},
      {"fence", "Order Scope", none, {decodeFence}},
      {"nanosleep", "", u32, {decodeSleep}},
      {"prefetch", "Space L1 L2 Cache", none, {decodeHint}},
      {"prefetchu", "L1", none, {decodeHint}},
      {"createpolicy", "fractional range Space Cache L2::evict_unchanged", b64, {decodeHint}},
  };
  return rows;
}

} // namespace irscope::emulator
