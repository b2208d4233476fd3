#include "replay/run/emulator/instructions/Combine.h"
#include "replay/run/emulator/instructions/MemoryPort.h"
#include "replay/run/emulator/instructions/VectorAccess.h"
#include "replay/run/emulator/instructions/WidenedAtomic.h"
#include "replay/run/emulator/machine/AddressMap.h"

#include <atomic>

namespace irscope::emulator {
namespace {

/// The bits of an update's result that vary with the undefined bits of its inputs.
uint64_t varyingBits(const Instruction &instruction, const Modes &modes, const Inputs &in,
                     const Inputs &undefined) {
  const uint64_t result = instruction.scalar(in, modes);
  uint64_t varying = 0;
  for (unsigned trial = 0; trial < Taint::trials; ++trial) {
    const auto other = [&](uint64_t value, uint64_t bits, unsigned operand) {
      return Taint::standIn(trial, operand, value, bits);
    };
    varying |=
        result ^ instruction.scalar({other(in.a, undefined.a, 0), other(in.b, undefined.b, 1),
                                     other(in.c, undefined.c, 2)},
                                    modes);
  }
  return varying;
}

std::byte *findTarget(Warp &warp, MemoryPort &port, unsigned lane) {
  std::byte *const bytes = port.find(lane, port.address(lane));
  if (port.region().space == Space::Local && !warp.program().isHost())
    Warp::fault(lane, "an atomic must be on global or shared memory, but this is a thread's stack");
  return bytes;
}

/// Gives whether it changed memory.
template <std::integral T>
bool updateLane(Warp &warp, const Instruction &instruction, MemoryPort &port, unsigned lane) {
  if (sizeof(T) == wordBytes && mayBeWidened(instruction))
    if (const std::optional<bool> changed = updateAsWidened(warp, instruction, lane))
      return *changed;

  const uint64_t address = port.address(lane);
  Inputs in{0, warp.lanes(instruction.in[1])[lane], warp.lanes(instruction.in[2])[lane]};
  const auto markOf = [&](Slot slot) {
    return warp.taint() != nullptr ? warp.taint()->markOf(slot, lane) : Taint::Mark{};
  };
  const Taint::Mark b = markOf(instruction.in[1]);
  const Taint::Mark c = markOf(instruction.in[2]);
  Taint::Mark old;
  uint64_t value = 0;

  std::byte *const bytes = findTarget(warp, port, lane);
  const bool global = port.region().space == Space::Global;
  Modes modes = instruction.modes;
  modes.flushSubnormals = global && modes.type == Type::F32;
  if (global) {
    if (static_cast<T>(b.bits | c.bits) != 0)
      warp.taint()->reportOutput(lane, b.bits != 0 ? b.source : c.source);
    warp.noteWrite(laneBit(lane), instruction);
    const std::atomic_ref<T> target(*reinterpret_cast<T *>(bytes));
    T seen = target.load();
    do
      value = instruction.scalar({seen, in.b, in.c}, modes);
    while (!target.compare_exchange_weak(seen, value));
    in.a = seen;
  } else {
    const Payload before = port.read(lane, address);
    in.a = valueAt<T>(before.data);
    if (before.undefined != nullptr)
      old = {valueAt<T>(before.undefined), before.source};
    value = instruction.scalar(in, modes);
    const uint64_t undefined =
        (old.bits | b.bits | c.bits) == 0
            ? 0
            : varyingBits(instruction, modes, in, {old.bits, b.bits, c.bits});
    port.write(lane, address,
               {reinterpret_cast<const std::byte *>(&value),
                reinterpret_cast<const std::byte *>(&undefined), b.source});
  }

  warp.lanes(instruction.out[0])[lane] = in.a;
  if (old.bits != 0 || warp.taint() != nullptr)
    warp.startTaint().mark(instruction.out[0], lane, old);
  return static_cast<T>(value) != in.a;
}

/// The 128 bits of a `cas` or an `exch`.
template <bool isSwap> struct WideUpdate {
  static constexpr bool compares = isSwap;
  std::array<uint64_t, 2> halves{};
};

/// After the address, `in` holds the halves of the new value and then those of the expected one.
template <typename T>
  requires std::is_class_v<T>
bool updateLane(Warp &warp, const Instruction &instruction, MemoryPort &port, unsigned lane) {
  using Halves = decltype(T::halves);
  Taint::Source source;
  const auto operand = [&](size_t first, Halves &undefined) {
    Halves value;
    for (size_t half = 0; half < 2; ++half) {
      const Slot slot = instruction.in[first + half];
      value[half] = warp.lanes(slot)[lane];
      const Taint::Mark mark =
          warp.taint() != nullptr ? warp.taint()->markOf(slot, lane) : Taint::Mark{};
      undefined[half] = mark.bits;
      if (mark.bits != 0)
        source = mark.source;
    }
    return value;
  };
  Halves undefined{};
  Halves undefinedExpected{};
  Halves value = operand(1, undefined);
  const Halves expected = operand(3, undefinedExpected);

  const std::lock_guard lock(wideAccessMutex());
  findTarget(warp, port, lane);
  const Payload before = port.read(lane, port.address(lane));
  Halves old;
  Halves undefinedOld{};
  std::memcpy(old.data(), before.data, sizeof old);
  if (before.undefined != nullptr)
    std::memcpy(undefinedOld.data(), before.undefined, sizeof old);
  if (T::compares && old != expected) {
    value = old;
    undefined = undefinedOld;
  }
  if (T::compares && (undefinedOld != Halves{} || undefinedExpected != Halves{}))
    undefined.fill(~uint64_t{0});
  port.write(lane, port.address(lane),
             {reinterpret_cast<const std::byte *>(value.data()),
              reinterpret_cast<const std::byte *>(undefined.data()), source});

  for (size_t half = 0; half < 2; ++half) {
    warp.lanes(instruction.out[half])[lane] = old[half];
    if (undefinedOld[half] != 0 || warp.taint() != nullptr)
      warp.startTaint().mark(instruction.out[half], lane, {undefinedOld[half], before.source});
  }
  return value != old;
}

template <typename T> void atomic(Warp &warp, const Instruction &instruction, LaneMask mask) {
  MemoryPort port(warp, instruction, Access::Write, sizeof(T), sizeof(T));
  const uint64_t address = port.address(std::countr_zero(mask));
  // The result may take the place of the address.
  std::array<uint64_t, warpSize> bases{};
  std::copy_n(warp.lanes(instruction.in[0]), warp.program().lanes, bases.begin());
  bool changed = false;
  warp.inTurn(mask,
              [&](unsigned lane) { changed |= updateLane<T>(warp, instruction, port, lane); });
  warp.notePoll();
  warp.releaseAt(instruction, mask, bases.data());
  const bool reads = instruction.out[0] != warp.program().sink;
  if (reads)
    warp.acquireAt(instruction, mask, bases.data());

  const bool global = instruction.modes.space != Space::Shared && spaceOf(address) == Space::Global;
  if (global && changed)
    warp.noteSignal();
  else if (global && reads)
    warp.spinDetector().notePoll(address);
}

uint64_t exchange(const Inputs &in, const Modes & /*modes*/) {
  return in.b;
}

uint64_t compareAndSwap(const Inputs &in, const Modes &modes) {
  return in.a == extend(in.b, modes.type) ? in.c : in.a;
}

/// Replaces the value at `address` with what `update` makes of it, `b` and `c`. `out` gets the old
/// value. The statement's type gives the size.
void emitAtomic(StatementDecoder &decoder, const MemoryOperand &address, Scalar update, Slot out,
                Slot b, Slot c) {
  const unsigned bytes = ptx::bytesOf(decoder.modes().type);
  const Handler handler = bytes == 2   ? atomic<uint16_t>
                          : bytes == 4 ? atomic<uint32_t>
                                       : atomic<uint64_t>;
  Instruction &instruction = emitAccess(decoder, handler, address, bytes);
  instruction.modes.strong = true;
  instruction.in = {address.base, b, c};
  instruction.out[0] = out;
  instruction.scalar = update;
}

template <AtomicKind kind> void decodeAtomic(StatementDecoder &decoder) {
  const bool returnsOld = decoder.opcode() == "atom";
  const size_t first = returnsOld ? 1 : 0;
  expectOperandsAndHint(decoder, first + (kind == AtomicKind::Swap ? 3 : 2));
  decoder.modes().variant = static_cast<uint8_t>(kind);
  const Type type = decoder.modes().type;
  const unsigned width = decoder.modes().vectorWidth;
  MemoryOperand address = decoder.memory(first);
  if (width > 1)
    address = emitVectorCheck(decoder, address, width * ptx::bytesOf(type), /*onlyGlobal=*/true);

  std::vector<Slot> values;
  for (const ptx::Operand &element : vectorElements(decoder, first + 1)) {
    values.push_back(decoder.source(element, type));
    // The result of one element may take the place of a later one's source.
    if (returnsOld && width > 1)
      values.back() = decoder.compute(eachLane<copyBits>, {values.back()});
  }
  const Slot c = kind == AtomicKind::Swap ? decoder.source(first + 2) : zeroSlot;
  // Each element of a vector is an atomic of its own.
  for (size_t index = 0; index < width; ++index, address.offset += ptx::bytesOf(type)) {
    const Slot out = returnsOld && !isSink(decoder.operand(0))
                         ? decoder.destination(vectorElements(decoder, 0)[index])
                         : decoder.sink();
    emitAtomic(decoder, address, decoder.row().semantics.scalar, out, values[index], c);
  }
}

/// An exchange is a swap that names no expected value.
template <bool compares> void decodeWideAtomic(StatementDecoder &decoder) {
  expectOperandsAndHint(decoder, compares ? 4 : 3);
  const MemoryOperand address = decoder.memory(1);
  std::array<Slot, 5> in{address.base};
  std::array<Slot, 4> out{decoder.sink(), decoder.sink()};
  for (size_t half = 0; half < 2; ++half) {
    in[1 + half] = decoder.source(decoder.elements(compares ? 3 : 2, 2)[half], Type::B64);
    if (compares)
      in[3 + half] = decoder.source(decoder.elements(2, 2)[half], Type::B64);
    if (!isSink(decoder.operand(0)))
      out[half] = decoder.destination(decoder.elements(0, 2)[half]);
  }
  Instruction &instruction =
      emitAccess(decoder, atomic<WideUpdate<compares>>, address, sizeof(WideUpdate<compares>));
  instruction.modes.strong = true;
  // Its expected value comes through two registers, which the search for its load does not follow.
  if (compares && address.space != Space::Global)
    instruction.modes.variant = static_cast<uint8_t>(AtomicKind::UntracedSwap);
  instruction.in = in;
  instruction.out = out;
}

constexpr std::string_view updateOptions = "Space Vector Order Scope L2::cache_hint noftz";
constexpr std::string_view wideOptions = "Space Order Scope L2::cache_hint";

template <AtomicKind kind = AtomicKind::Other>
InstructionRow atom(std::string_view name, TypeSet types, Scalar update) {
  return {name, updateOptions, types, {.decode = decodeAtomic<kind>, .scalar = update}};
}

} // namespace

std::span<const InstructionRow> atomicInstructions() {
  using namespace types;
  constexpr TypeSet numbers = u32 | s32 | u64 | s64 | floats;
  static const InstructionRow rows[] = {
      atom("atom|red.add", numbers, combine::sum),
      atom("atom|red.min", numbers, combine::minimum),
      atom("atom|red.max", numbers, combine::maximum),
      atom<AtomicKind::Bitwise>("atom|red.and", b32 | b64, combine::bitwise<andBits>),
      atom<AtomicKind::Bitwise>("atom|red.or", b32 | b64, combine::bitwise<orBits>),
      atom<AtomicKind::Bitwise>("atom|red.xor", b32 | b64, combine::bitwise<xorBits>),
      atom("atom|red.inc", u32, combine::increment),
      atom("atom|red.dec", u32, combine::decrement),
      atom("atom.exch", bits, exchange),
      atom<AtomicKind::Swap>("atom.cas", bits, compareAndSwap),
      {"atom.exch", wideOptions, b128, {decodeWideAtomic<false>}},
      {"atom.cas", wideOptions, b128, {decodeWideAtomic<true>}},
  };
  return rows;
}

} // namespace irscope::emulator
