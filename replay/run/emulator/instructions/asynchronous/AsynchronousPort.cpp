#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"

#include "replay/run/emulator/decode/FunctionDecoder.h"
#include "replay/run/emulator/instructions/Combine.h"

#include <atomic>

namespace irscope::emulator {
namespace {

template <typename T>
void reduceAtomically(std::byte *target, const std::byte *value, Scalar update,
                      const Modes &modes) {
  const std::atomic_ref<T> element(*reinterpret_cast<T *>(target));
  T seen = element.load();
  while (!element.compare_exchange_weak(seen, update({seen, valueAt<T>(value)}, modes))) {
  }
}

} // namespace

uint64_t AsynchronousPort::findShared(uint32_t address, uint64_t bytes, Access access) {
  const uint64_t offset = address - window_.address;
  if (offset >= window_.bytes.size() || bytes > window_.bytes.size() - offset ||
      address % bytes != 0)
    window_ = warp_.locate(lane_, Space::Shared, address, bytes, bytes, access).window;
  warp_.context().unreportedSteps += 1;
  const uint64_t found = &window_.bytes[address - window_.address] - warp_.shared().data();
  if (warp_.watches(access))
    warp_.noteAccess(lane_, Space::Shared, inBlock(address, found / warp_.shared().blockStride()),
                     bytes, access);
  return found;
}

Payload AsynchronousPort::readShared(uint32_t address, uint64_t bytes) {
  SharedMemory &shared = warp_.shared();
  const auto offset = static_cast<uint32_t>(findShared(address, bytes, Access::Read));
  return {shared.data() + offset,
          shared.readAsynchronously(touch_, warp_.threadOf(lane_), offset, bytes),
          {static_cast<uint32_t>(touch_.origin), offset}};
}

void AsynchronousPort::writeShared(uint32_t address, std::span<const std::byte> values,
                                   const std::byte *undefined) {
  warp_.shared().writeAsynchronously(touch_, warp_.threadOf(lane_),
                                     findShared(address, values.size(), Access::Write), values,
                                     undefined);
}

void AsynchronousPort::reduceShared(uint32_t address, std::span<const std::byte> values,
                                    Scalar update, const Modes &modes) {
  SharedMemory &shared = warp_.shared();
  const unsigned width = ptx::bytesOf(modes.type);
  touch_.strong = true;
  for (unsigned at = 0; at < values.size(); at += width) {
    const std::span<const std::byte> old(
        shared.data() + findShared(address + at, width, Access::Write), width);
    Inputs in;
    std::memcpy(&in.a, old.data(), width);
    std::memcpy(&in.b, &values[at], width);
    const uint64_t value = update(in, modes);
    const uint64_t undefined = shared.isUnwritten(old) ? ~uint64_t{0} : 0;
    writeShared(address + at, std::as_bytes(std::span(&value, 1)).first(width),
                reinterpret_cast<const std::byte *>(&undefined));
  }
}

std::byte *AsynchronousPort::findGlobal(uint64_t address, uint64_t bytes, uint64_t alignment,
                                        Access access) {
  const MemoryWindow window =
      warp_.locate(lane_, Space::Global, address, bytes, alignment, access).window;
  if (warp_.watches(access))
    warp_.noteAccess(lane_, Space::Global, address, bytes, access);
  return &window.bytes[address - window.address];
}

const std::byte *AsynchronousPort::readGlobal(uint64_t address, uint64_t bytes,
                                              uint64_t alignment) {
  return findGlobal(address, bytes, alignment, Access::Read);
}

void AsynchronousPort::writeGlobal(uint64_t address, uint64_t bytes, const Payload &payload,
                                   Scalar update, const Modes &modes) {
  const unsigned width = update != nullptr ? ptx::bytesOf(modes.type) : 1;
  std::byte *target = findGlobal(address, bytes, width, Access::Write);
  if (payload.undefined != nullptr && anyBits({payload.undefined, bytes}))
    warp_.startTaint().reportOutput(lane_, payload.source);
  warp_.noteSignal();
  if (update == nullptr) {
    std::memcpy(target, payload.data, bytes);
    return;
  }
  const auto reduce = width == 2   ? reduceAtomically<uint16_t>
                      : width == 4 ? reduceAtomically<uint32_t>
                                   : reduceAtomically<uint64_t>;
  for (uint64_t at = 0; at < bytes; at += width)
    reduce(target + at, payload.data + at, update, modes);
}

Slot addressIn(StatementDecoder &decoder, size_t operand, Space space) {
  decoder.modes().space = space;
  const MemoryOperand address = decoder.memory(operand);
  return decoder.compute(eachLane<addBits>, {address.base, decoder.constant(address.offset)});
}

Instruction &emitAsynchronous(StatementDecoder &decoder, Handler handler,
                              std::vector<Slot> operands, unsigned sharedBytes) {
  std::vector<MatrixOperation> &lists = decoder.function().builder().program().matrices;
  Instruction &instruction = emitAccess(
      decoder, handler, {.space = Space::Shared, .base = operands[0], .narrow = true}, sharedBytes);
  lists.push_back({.inputs = std::move(operands)});
  instruction.matrices = lists.size();
  return instruction;
}

void decodeWithNumber(StatementDecoder &decoder) {
  const Semantics &semantics = decoder.row().semantics;
  decoder.expectOperands(semantics.sources);
  const uint64_t number = semantics.sources == 0 ? 0 : decoder.operand(0).value;
  decoder.emit(semantics.handler, decoder.sink()).offset = number;
}

Scalar reductionNamed(const StatementDecoder &decoder) {
  constexpr std::pair<std::string_view, Scalar> reductions[] = {{"add", combine::sum},
                                                                {"min", combine::minimum},
                                                                {"max", combine::maximum},
                                                                {"inc", combine::increment},
                                                                {"dec", combine::decrement},
                                                                {"and", combine::bitwise<andBits>},
                                                                {"or", combine::bitwise<orBits>},
                                                                {"xor", combine::bitwise<xorBits>}};
  for (const auto &[name, update] : reductions)
    if (decoder.has(name))
      return update;
  return nullptr;
}

std::span<const InstructionTable> asynchronousTables() {
  static constexpr InstructionTable tables[] = {
      threadCopyInstructions, memoryBarrierInstructions, clusterInstructions,
      bulkCopyInstructions,   tensorCopyInstructions,    tensorMapInstructions,
      warpgroupInstructions,  tensorMemoryInstructions,  tensorProductInstructions,
      tensorQueueInstructions};
  return tables;
}

} // namespace irscope::emulator
