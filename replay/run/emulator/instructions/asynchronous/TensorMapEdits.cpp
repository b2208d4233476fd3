// `tensormap`, by which a kernel makes its own tensor maps, and the fences that go with it.

#include "replay/run/emulator/asynchronous/TensorMap.h"
#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"

namespace irscope::emulator {
namespace {

struct Field {
  std::string_view name;
  size_t offset;
  unsigned bytes;
  /// For one that each dimension has.
  unsigned count = 0;
};

constexpr Field fields[] = {
    {"global_address", offsetof(TensorMap, address), 8},
    {"global_stride", offsetof(TensorMap, strideBytes), 8, TensorMap::rankLimit - 1},
    {"global_dim", offsetof(TensorMap, sizes), 4, TensorMap::rankLimit},
    {"box_dim", offsetof(TensorMap, box), 4, TensorMap::rankLimit},
    {"element_stride", offsetof(TensorMap, steps), 4, TensorMap::rankLimit},
    {"rank", offsetof(TensorMap, lastDimension), 4},
    {"elemtype", offsetof(TensorMap, elementType), 4},
    {"interleave_layout", offsetof(TensorMap, interleave), 4},
    {"swizzle_mode", offsetof(TensorMap, swizzleMode), 4},
    {"swizzle_atomicity", offsetof(TensorMap, swizzleAtomicity), 4},
    {"fill_mode", offsetof(TensorMap, fillsWithNan), 4},
};

void noteWritten(Warp &warp, const Instruction &instruction, unsigned lane, uint64_t map) {
  warp.asynchronous().unfencedMaps[map] = warp.shared().touch(warp.threadOf(lane), instruction);
}

/// `in` holds the map and the value. The field's offset is in `target`, and its size in the
/// variant.
void replace(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const unsigned bytes = instruction.modes.variant;
  MemoryPort port(warp, instruction, Access::Write, bytes, bytes);
  warp.inTurn(mask, [&](unsigned lane) {
    const uint64_t map = port.address(lane);
    port.write(lane, map + instruction.target,
               {reinterpret_cast<const std::byte *>(&warp.lanes(instruction.in[1])[lane])});
    if (port.region().space == Space::Global)
      noteWritten(warp, instruction, lane, map);
  });
}

/// `op [map], {dimension,} value`.
void decodeReplace(StatementDecoder &decoder) {
  const auto *field =
      std::ranges::find_if(fields, [&](const Field &field) { return decoder.has(field.name); });
  if (field == std::end(fields))
    StatementDecoder::refuse("the emulator lacks this field of a tensor map");
  decoder.expectOperands(field->count != 0 ? 3 : 2);
  const uint64_t axis = field->count != 0 ? decoder.operand(1).value : 0;
  if (axis >= std::max(field->count, 1U))
    StatementDecoder::refuse(fmt::format("the field has {} dimensions", field->count));
  const Slot value = decoder.source(decoder.operandCount() - 1);
  decoder.modes().variant = field->bytes;
  Instruction &instruction = emitAccess(decoder, replace, decoder.memory(0), field->bytes);
  instruction.in[1] = value;
  instruction.target = field->offset + axis * field->bytes;
}

/// `in` holds the map in shared memory, and where it goes.
void publish(Warp &warp, const Instruction &instruction, LaneMask members) {
  const unsigned lane = std::countr_zero(members);
  const uint64_t target = warp.lanes(instruction.in[1])[lane];
  MemoryPort from(warp, instruction, Access::Read, sizeof(TensorMap), sizeof(TensorMap));
  Instruction store = instruction;
  store.modes.space = Space::Global;
  MemoryPort to(warp, store, Access::Write, sizeof(TensorMap), sizeof(TensorMap));
  // Fields that are unwritten stay poison, which TensorMap::check refuses if they are used.
  std::memcpy(to.find(lane, target), from.read(lane, from.address(lane)).data, sizeof(TensorMap));
  noteWritten(warp, instruction, lane, target);
}

/// `op [to], [from], 128`.
void decodePublish(StatementDecoder &decoder) {
  decoder.expectOperands(3);
  const Slot target = addressIn(decoder, 0, Space::Global);
  const Slot source = addressIn(decoder, 1, Space::Shared);
  decoder.modes().narrowAddress = true;
  Instruction &instruction = emitForWarp(decoder, publish);
  instruction.effect = Effect::Load;
  instruction.in[0] = source;
  instruction.in[1] = target;
}

void acquire(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) {
    warp.asynchronous().unfencedMaps.erase(warp.lanes(instruction.in[0])[lane]);
  });
}

/// `op [map], 128`.
void decodeAcquire(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const Slot map = addressIn(decoder, 0, Space::Generic);
  decoder.emit(acquire, decoder.sink(), {map});
}

} // namespace

std::span<const InstructionRow> tensorMapInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"tensormap.replace.tile.b1024",
       "global shared::cta global_* box_dim element_stride rank elemtype interleave_layout "
       "swizzle_* fill_mode",
       b32 | b64,
       {decodeReplace}},
      {"tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.sync.aligned",
       "Scope",
       none,
       {decodePublish}},
      {"fence.proxy.tensormap::generic.acquire", "Scope", none, {decodeAcquire}},
      {"fence.proxy.tensormap::generic.release", "Scope", none, {decodeNothing}},
  };
  return rows;
}

} // namespace irscope::emulator
