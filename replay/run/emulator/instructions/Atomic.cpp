#include "replay/run/emulator/instructions/Atomic.h"

#include "replay/run/emulator/instructions/Combine.h"
#include "replay/run/emulator/instructions/MemoryPort.h"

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

template <typename T>
void updateLane(Warp &warp, const Instruction &instruction, MemoryPort &port, unsigned lane) {
  const uint64_t address = port.address(lane);
  Inputs in{0, warp.lanes(instruction.in[1])[lane], warp.lanes(instruction.in[2])[lane]};
  const auto markOf = [&](Slot slot) {
    return warp.taint() != nullptr ? warp.taint()->markOf(slot, lane) : Taint::Mark{};
  };
  const Taint::Mark b = markOf(instruction.in[1]);
  const Taint::Mark c = markOf(instruction.in[2]);
  Taint::Mark old;

  std::byte *const bytes = port.find(lane, address);
  const bool global = port.region().space == Space::Global;
  Modes modes = instruction.modes;
  modes.flushSubnormals = global && modes.type == Type::F32;
  if (global) {
    if (static_cast<T>(b.bits | c.bits) != 0)
      warp.taint()->reportOutput(lane, b.bits != 0 ? b.source : c.source);
    warp.noteWrite(laneBit(lane), instruction);
    const std::atomic_ref<T> target(*reinterpret_cast<T *>(bytes));
    T seen = target.load();
    while (!target.compare_exchange_weak(seen, instruction.scalar({seen, in.b, in.c}, modes))) {
    }
    in.a = seen;
  } else {
    const Payload before = port.read(lane, address);
    in.a = valueAt<T>(before.data);
    if (before.undefined != nullptr)
      old = {valueAt<T>(before.undefined), before.source};
    const uint64_t value = instruction.scalar(in, modes);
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
}

template <typename T> void atomic(Warp &warp, const Instruction &instruction, LaneMask mask) {
  MemoryPort port(warp, instruction, Access::Write, sizeof(T), sizeof(T));
  forLanes(mask, [&](unsigned lane) { updateLane<T>(warp, instruction, port, lane); });
  warp.notePoll();
  warp.releaseFlags();
  if (instruction.out[0] != warp.program().sink)
    warp.acquireFlags();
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

template <bool returnsOld> void decodeAtomic(StatementDecoder &decoder) {
  const Meaning &meaning = decoder.row().meaning;
  constexpr size_t first = returnsOld ? 1 : 0;
  expectOperandsAndHint(decoder, first + 1 + meaning.sources);
  const Type type = decoder.modes().type;
  MemoryOperand address = decoder.memory(first);

  // Each element of a vector is an atomic of its own.
  const std::vector<ptx::Operand> values = vectorElements(decoder, first + 1);
  for (size_t index = 0; index < values.size(); ++index, address.offset += ptx::bytesOf(type)) {
    const Slot b = decoder.source(values[index], type);
    const Slot c = meaning.sources == 2 ? decoder.source(first + 2) : zeroSlot;
    const Slot out =
        returnsOld ? decoder.destination(vectorElements(decoder, 0)[index]) : decoder.sink();
    emitAtomic(decoder, address, meaning.scalar, out, b, c);
  }
}

Meaning atom(Scalar update, unsigned sources = 1) {
  return {.decode = decodeAtomic<true>, .sources = sources, .scalar = update};
}

Meaning red(Scalar update) {
  return {.decode = decodeAtomic<false>, .sources = 1, .scalar = update};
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
  constexpr std::string_view update = "Space Vector Order Scope L2::cache_hint noftz";
  constexpr TypeSet numbers = u32 | s32 | u64 | s64 | floats;
  static const InstructionRow rows[] = {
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
  };
  return rows;
}

} // namespace irscope::emulator
