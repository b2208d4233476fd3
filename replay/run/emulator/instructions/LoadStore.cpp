#include "replay/run/emulator/instructions/LoadStore.h"

#include "replay/run/emulator/decode/FunctionDecoder.h"
#include "replay/run/emulator/instructions/MemoryPort.h"
#include "replay/run/emulator/instructions/VectorAccess.h"
#include "replay/run/emulator/instructions/WholeWarp.h"
#include "replay/run/emulator/machine/AddressMap.h"

#include <atomic>

namespace irscope::emulator {
namespace {

template <size_t count> std::array<uint64_t *, count> registersOf(Warp &warp, const Slot *slots) {
  std::array<uint64_t *, count> registers;
  for (size_t index = 0; index < count; ++index)
    registers[index] = warp.lanes(slots[index]);
  return registers;
}

template <typename T>
[[gnu::noinline]] void markLoaded(Warp &warp, const Instruction &instruction, unsigned lane,
                                  const Payload &payload) {
  Taint &taint = warp.startTaint();
  for (unsigned index = 0; index < instruction.modes.vectorWidth; ++index) {
    const uint64_t bits =
        payload.undefined == nullptr ? 0 : valueAt<T>(payload.undefined + index * sizeof(T));
    taint.mark(instruction.out[index], lane, {bits, payload.source});
  }
}

template <typename T, size_t count>
INLINED inline bool loadTogether(Warp &warp, const Instruction &instruction) {
  constexpr uint64_t bytes = count * sizeof(T);
  Offsets offsets;
  const auto [data, space] = findTogether<bytes>(warp, instruction, Access::Read, offsets);
  if (data == nullptr ||
      (space == Space::Shared && !readSharedTogether<bytes>(warp, instruction, data, offsets)))
    return false;
  for (size_t index = 0; index < count; ++index) {
    uint64_t *const out = warp.lanes(instruction.out[index]);
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < warpSize; ++lane)
      out[lane] = valueAt<T>(data + offsets[lane] + (index * sizeof(T)));
  }
  return true;
}

template <typename T, size_t count>
INLINED inline bool storeTogether(Warp &warp, const Instruction &instruction) {
  constexpr uint64_t bytes = count * sizeof(T);
  Offsets offsets;
  const auto [memory, space] = findTogether<bytes>(warp, instruction, Access::Write, offsets);
  if (memory == nullptr || space != Space::Global || warp.runsBackward())
    return false;
  for (size_t index = 0; index < count; ++index) {
    const uint64_t *const in = warp.lanes(instruction.in[1 + index]);
    for (unsigned lane = 0; lane < warpSize; ++lane)
      std::memcpy(memory + offsets[lane] + (index * sizeof(T)), in + lane, sizeof(T));
  }
  warp.noteWrite(allLanes, instruction);
  return true;
}

template <typename T, size_t count>
[[gnu::noinline]] void loadLanes(Warp &warp, const Instruction &instruction, LaneMask mask) {
  constexpr uint64_t bytes = count * sizeof(T);
  const auto out = registersOf<count>(warp, instruction.out.data());
  const auto take = [&](unsigned lane, const std::byte *data) {
    for (size_t index = 0; index < count; ++index)
      out[index][lane] = valueAt<T>(data + index * sizeof(T));
  };
  MemoryPort port(warp, instruction, Access::Read, bytes, bytes);

  forLanes(mask, [&](unsigned lane) {
    const Payload payload = port.read(lane, port.address(lane));
    take(lane, payload.data);
    if (payload.undefined != nullptr || warp.taint() != nullptr) [[unlikely]]
      markLoaded<T>(warp, instruction, lane, payload);
  });
}

/// Puts the undefined bits of what a lane stores into `undefined`.
[[gnu::noinline]] Taint::Source storedMarks(const Taint &taint, const Instruction &instruction,
                                            unsigned lane, std::byte *undefined) {
  const size_t bytes = ptx::bytesOf(instruction.modes.type);
  Taint::Source source;
  for (unsigned index = 0; index < instruction.modes.vectorWidth; ++index) {
    const Taint::Mark mark = taint.markOf(instruction.in[1 + index], lane);
    std::memcpy(undefined + index * bytes, &mark.bits, bytes);
    if (mark.bits != 0)
      source = mark.source;
  }
  return source;
}

template <typename T, size_t count>
[[gnu::noinline]] void storeLanes(Warp &warp, const Instruction &instruction, LaneMask mask) {
  constexpr uint64_t bytes = count * sizeof(T);
  const auto in = registersOf<count>(warp, instruction.in.data() + 1);
  const auto give = [&](unsigned lane, std::byte *data) {
    for (size_t index = 0; index < count; ++index)
      std::memcpy(data + index * sizeof(T), &in[index][lane], sizeof(T));
  };
  MemoryPort port(warp, instruction, Access::Write, bytes, bytes);

  warp.inTurn(mask, [&](unsigned lane) {
    std::array<std::byte, bytes> data;
    std::array<std::byte, bytes> undefined;
    give(lane, data.data());
    Payload payload{data.data()};
    if (const Taint *taint = warp.taint()) [[unlikely]]
      payload = {data.data(), undefined.data(),
                 storedMarks(*taint, instruction, lane, undefined.data())};
    port.write(lane, port.address(lane), payload);
  });
}

template <auto together, auto byLanes>
void accessMemory(Warp &warp, const Instruction &instruction, LaneMask mask) {
  static constexpr auto work = [](Warp *own, const Instruction *access) INLINED {
    if (!together(*own, *access))
      byLanes(*own, *access, allLanes);
  };
  if (mask == allLanes)
    return withWideVectors(work, &warp, &instruction);
  byLanes(warp, instruction, mask);
}

template <typename T, size_t count>
constexpr Handler load = accessMemory<loadTogether<T, count>, loadLanes<T, count>>;
template <typename T, size_t count>
constexpr Handler store = accessMemory<storeTogether<T, count>, storeLanes<T, count>>;

/// For an address that is the same in all lanes, such as that of a kernel parameter.
template <typename T> void loadUniform(Warp &warp, const Instruction &instruction, LaneMask mask) {
  if (mask != allLanes || warp.taint() != nullptr || warp.watches(Access::Read))
    return load<T, 1>(warp, instruction, mask);
  MemoryPort port(warp, instruction, Access::Read, sizeof(T), sizeof(T));
  std::fill_n(warp.lanes(instruction.out[0]), warpSize, valueAt<T>(port.find(0, port.address(0))));
}

void fence(Warp &warp, const Instruction & /*instruction*/, LaneMask /*mask*/) {
  warp.notePoll();
  warp.spinDetector().noteFence();
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

/// Comes before a load that may be waiting for another thread's store.
void watchPoll(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const uint64_t address =
      warp.lanes(instruction.in[0])[std::countr_zero(mask)] + instruction.offset;
  if (instruction.modes.space != Space::Shared && spaceOf(address) == Space::Global)
    warp.spinDetector().notePoll(address);
  if (instruction.modes.strong)
    warp.acquireAt(instruction, mask, warp.lanes(instruction.in[0]));
}

/// Follows such a load.
void acquire(Warp &warp, const Instruction & /*instruction*/, LaneMask /*mask*/) {
  warp.notePoll();
  std::atomic_thread_fence(std::memory_order_acq_rel);
}

void release(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.releaseAt(instruction, mask, warp.lanes(instruction.in[0]));
  warp.noteSignal();
}

/// Emits a step that knows the address of an access, and makes none.
void emitBeside(StatementDecoder &decoder, Handler handler, const MemoryOperand &address) {
  emitAccess(decoder, handler, address, 0).effect = Effect::None;
}

template <Handler handler> void decodeWithoutOperands(StatementDecoder &decoder) {
  decoder.emit(handler, decoder.sink());
}

/// Whether other threads are meant to see, or to have caused, this access.
bool isStrong(const StatementDecoder &decoder) {
  return decoder.has("volatile") || decoder.has("relaxed") || decoder.has("acquire") ||
         decoder.has("release");
}

template <typename T>
void emitLoad(StatementDecoder &decoder, const MemoryOperand &address,
              const std::array<Slot, 4> &out) {
  const unsigned count = decoder.modes().vectorWidth;
  const bool uniform = address.base == zeroSlot && address.space != Space::Shared &&
                       address.space != Space::Local && address.space != Space::Generic;
  const Handler handler = count == 4   ? load<T, 4>
                          : count == 2 ? load<T, 2>
                          : uniform    ? loadUniform<T>
                                       : load<T, 1>;
  const bool polls = decoder.modes().strong || decoder.has("cv") || decoder.has("cg");
  if (polls)
    emitBeside(decoder, watchPoll, address);
  Instruction &instruction = emitAccess(decoder, handler, address, 0);
  instruction.out = out;
  if (polls)
    decoder.emit(acquire, decoder.sink());
}

template <typename T>
void emitStore(StatementDecoder &decoder, const MemoryOperand &address,
               const std::array<Slot, 5> &in) {
  const unsigned count = decoder.modes().vectorWidth;
  if (decoder.has("release"))
    decoder.emit(fence, decoder.sink());
  const Handler handler = count == 4 ? store<T, 4> : count == 2 ? store<T, 2> : store<T, 1>;
  emitAccess(decoder, handler, address, count * sizeof(T)).in = in;
  if (decoder.modes().strong)
    emitBeside(decoder, release, address);
}

/// Calls `emit(address, elements)` for each access that a vector takes. One holds four elements at
/// most, and in a vector of 256 bits, `_` stands for memory that is left alone.
template <typename Emit>
void forEachPiece(StatementDecoder &decoder, size_t addressOperand, Emit emit) {
  expectOperandsAndHint(decoder, 2);
  Modes &modes = decoder.modes();
  modes.strong = isStrong(decoder);
  const std::vector<ptx::Operand> elements = accessedElements(decoder, 1 - addressOperand);
  const unsigned bytes = elements.size() * ptx::bytesOf(modes.type);
  if (bytes > 32)
    StatementDecoder::refuse("a vector may have 256 bits at most");
  const bool hasGaps = bytes == 32 && std::ranges::any_of(elements, isSink);
  const size_t width = hasGaps ? 1 : std::min<size_t>(elements.size(), 4);
  MemoryOperand address = decoder.memory(addressOperand);
  if (width < elements.size() || bytes == 32)
    address = emitVectorCheck(decoder, address, bytes, bytes == 32);

  modes.vectorWidth = width;
  for (size_t first = 0; first < elements.size(); first += width) {
    if (!hasGaps || !isSink(elements[first]))
      emit(address, std::span(elements).subspan(first, width));
    address.offset += width * ptx::bytesOf(modes.type);
  }
}

template <typename T> void decodeLoad(StatementDecoder &decoder) {
  const bool passesWhole =
      decoder.modes().type == Type::B128 && decoder.modes().space == Space::Param;
  forEachPiece(decoder, 1, [&](const MemoryOperand &address, std::span<const ptx::Operand> piece) {
    if (passesWhole && address.space == Space::Local)
      StatementDecoder::refuse(
          "the code from ptxas loses half of a `.b128` that is passed in a call; use `.v2.b64`");
    std::array<Slot, 4> out{};
    for (size_t index = 0; index < piece.size(); ++index)
      out[index] = decoder.destination(piece[index]);
    emitLoad<T>(decoder, address, out);
  });
}

template <typename T> void decodeStore(StatementDecoder &decoder) {
  forEachPiece(decoder, 0, [&](const MemoryOperand &address, std::span<const ptx::Operand> piece) {
    std::array<Slot, 5> in{address.base};
    for (size_t index = 0; index < piece.size(); ++index)
      in[1 + index] = decoder.source(piece[index], decoder.modes().type);
    emitStore<T>(decoder, address, in);
  });
}

template <Handler access>
void indivisibly(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const std::lock_guard lock(wideAccessMutex());
  access(warp, instruction, mask);
}

/// No other block may see half of a `.b128` that is atomic or volatile.
template <void (*decode)(StatementDecoder &), Handler access>
void decodeWide(StatementDecoder &decoder) {
  std::vector<Instruction> &code = decoder.function().code();
  const size_t first = code.size();
  decode(decoder);
  for (Instruction &step : std::span(code).subspan(first))
    if (step.effect != Effect::None && step.modes.strong && step.modes.vectorWidth == 2)
      step.handler = indivisibly<access>;
}

} // namespace

void loadWord(Warp &warp, const Instruction &instruction, LaneMask mask) {
  load<uint32_t, 1>(warp, instruction, mask);
}

std::span<const InstructionRow> loadStoreInstructions() {
  using namespace types;
  constexpr std::string_view access = "Space Vector Order Scope Cache";
  constexpr TypeSet s8 = typeSet(Type::S8);
  constexpr TypeSet any16 = b16 | u16 | s16;
  constexpr TypeSet any32 = b32 | u32 | s32 | f32;
  constexpr TypeSet any64 = b64 | u64 | s64 | f64;
  static const InstructionRow rows[] = {
      {"ld|ldu", access, s8, {decodeLoad<int8_t>}},
      {"ld|ldu", access, s16, {decodeLoad<int16_t>}},
      {"ld|ldu", access, s32, {decodeLoad<int32_t>}},
      {"ld|ldu", access, bytes, {decodeLoad<uint8_t>}},
      {"ld|ldu", access, any16, {decodeLoad<uint16_t>}},
      {"ld|ldu", access, any32, {decodeLoad<uint32_t>}},
      {"ld|ldu", access, any64, {decodeLoad<uint64_t>}},
      {"ld|ldu", access, b128, {decodeWide<decodeLoad<uint64_t>, load<uint64_t, 2>>}},
      {"st", access, b128, {decodeWide<decodeStore<uint64_t>, store<uint64_t, 2>>}},
      {"st", access, bytes, {decodeStore<uint8_t>}},
      {"st", access, any16, {decodeStore<uint16_t>}},
      {"st", access, any32, {decodeStore<uint32_t>}},
      {"st", access, any64, {decodeStore<uint64_t>}},

      {"membar", "cta gl sys proxy alias", none, {decodeWithoutOperands<fence>}},
      {"fence",
       "Order Scope proxy alias mbarrier_init sync_restrict::*",
       none,
       {decodeWithoutOperands<fence>}},
      {"nanosleep", "", u32, {decodeWithoutOperands<acquire>}},
      {"prefetch", "Space L1 L2 Cache tensormap", none, {decodeNothing}},
      {"prefetchu", "L1", none, {decodeNothing}},
      {"applypriority", "Space Cache", none, {decodeNothing}},
      {"createpolicy",
       "fractional range cvt L2 Space Cache L2::evict_unchanged",
       b64,
       {decodeNothing}},
      {"pmevent", "mask", none, {decodeNothing}},
      // Each launch has ended before the next begins.
      {"griddepcontrol", "launch_dependents wait", none, {decodeNothing}},
  };
  return rows;
}

} // namespace irscope::emulator
