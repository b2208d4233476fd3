#include "replay/run/emulator/instructions/Atomic.h"

#include "replay/run/emulator/instructions/Combine.h"
#include "replay/run/emulator/instructions/MemoryPort.h"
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

/// Gives whether it changed memory.
template <typename T>
bool updateLane(Warp &warp, const Instruction &instruction, MemoryPort &port, unsigned lane) {
  if (sizeof(T) == wordBytes && instruction.opcode != Opcode::Other)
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

  std::byte *const bytes = port.find(lane, address);
  const bool global = port.region().space == Space::Global;
  if (port.region().space == Space::Local && !warp.program().isHost())
    Warp::fault(lane, "an atomic must be on global or shared memory, but this is a thread's stack");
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

void decodeAtomic(StatementDecoder &decoder) {
  const Semantics &semantics = decoder.row().semantics;
  const bool returnsOld = decoder.opcode() == "atom";
  const size_t first = returnsOld ? 1 : 0;
  expectOperandsAndHint(decoder, first + 1 + semantics.sources);
  const Type type = decoder.modes().type;
  MemoryOperand address = decoder.memory(first);

  // Each element of a vector is an atomic of its own.
  const std::vector<ptx::Operand> values = vectorElements(decoder, first + 1);
  for (size_t index = 0; index < values.size(); ++index, address.offset += ptx::bytesOf(type)) {
    const Slot b = decoder.source(values[index], type);
    const Slot c = semantics.sources == 2 ? decoder.source(first + 2) : zeroSlot;
    const Slot out =
        returnsOld ? decoder.destination(vectorElements(decoder, 0)[index]) : decoder.sink();
    emitAtomic(decoder, address, semantics.scalar, out, b, c);
  }
}

constexpr std::string_view updateOptions = "Space Vector Order Scope L2::cache_hint noftz";

InstructionRow atom(std::string_view name, TypeSet types, Scalar update,
                    Opcode opcode = Opcode::Other) {
  const unsigned sources = opcode == Opcode::CompareAndSwap ? 2 : 1;
  return {name,
          updateOptions,
          types,
          {.decode = decodeAtomic, .sources = sources, .scalar = update},
          opcode};
}

} // namespace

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

std::span<const InstructionRow> atomicInstructions() {
  using namespace types;
  constexpr TypeSet numbers = u32 | s32 | u64 | s64 | floats;
  static const InstructionRow rows[] = {
      atom("atom|red.add", numbers, combine::sum),
      atom("atom|red.min", numbers, combine::minimum),
      atom("atom|red.max", numbers, combine::maximum),
      atom("atom|red.and", b32 | b64, combine::bitwise<andBits>, Opcode::BitwiseAtomic),
      atom("atom|red.or", b32 | b64, combine::bitwise<orBits>, Opcode::BitwiseAtomic),
      atom("atom|red.xor", b32 | b64, combine::bitwise<xorBits>, Opcode::BitwiseAtomic),
      atom("atom|red.inc", u32, combine::increment),
      atom("atom|red.dec", u32, combine::decrement),
      atom("atom.exch", bits, exchange),
      atom("atom.cas", bits, compareAndSwap, Opcode::CompareAndSwap),
  };
  return rows;
}

} // namespace irscope::emulator
