// `cp.async`, by which each thread copies a few bytes to shared memory.

#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"

namespace irscope::emulator {
namespace {

/// `in` holds the destination, the source and the bytes to read. Modes::variant is the size.
void startCopy(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const uint64_t bytes = instruction.modes.variant;
  MemoryPort destination(warp, instruction, Access::Write, bytes, bytes);
  SharedMemory &shared = warp.shared();
  // The rows of a tile lie far apart, and the checks between would let each miss wait in turn.
  forLanes(mask, [&](unsigned lane) { warp.prefetch(warp.lanes(instruction.in[1])[lane]); });
  forLanes(mask, [&](unsigned lane) {
    const uint64_t source = warp.lanes(instruction.in[1])[lane];
    const auto sourceBytes = static_cast<uint32_t>(warp.lanes(instruction.in[2])[lane]);
    if (sourceBytes > bytes)
      Warp::fault(
          lane, fmt::format("the source size {} exceeds the copy's {} bytes", sourceBytes, bytes));
    // A copy that only fills in zeros may have any source address.
    std::array<std::byte, 16> values{};
    if (sourceBytes != 0) {
      const MemoryWindow window =
          warp.locate(lane, Space::Global, source, sourceBytes, bytes, Access::Read).window;
      copyFew(values.data(), &window.bytes[source - window.address], sourceBytes);
      if (warp.watches(Access::Read))
        warp.noteAccess(lane, Space::Global, source, sourceBytes, Access::Read);
    }
    shared.startCopy(shared.touch(warp.threadOf(lane), instruction),
                     destination.find(lane, destination.address(lane)) - shared.data(),
                     {values.data(), bytes});
  });
}

uint64_t sizeUnlessIgnored(uint64_t size, uint64_t ignored) {
  return (ignored & 1) != 0 ? 0 : size;
}

/// `cp.async [to], [from], size {, source size | ignore source} {, cache policy}`.
void decodeCopy(StatementDecoder &decoder) {
  const bool limited = decoder.operandCount() > (decoder.has("L2::cache_hint") ? 4 : 3);
  expectOperandsAndHint(decoder, limited ? 4 : 3);
  const uint64_t bytes = decoder.operand(2).value;
  if (bytes != 16 && (decoder.has("cg") || (bytes != 4 && bytes != 8)))
    StatementDecoder::refuse("the size of a copy must be 16, or with `.ca` 4 or 8");

  decoder.modes().variant = bytes;
  decoder.modes().space = Space::Global;
  const MemoryOperand from = decoder.memory(1);
  const Slot source =
      decoder.compute(eachLane<addBits>, {from.base, decoder.constant(from.offset)});
  Slot sourceBytes = limited ? decoder.source(3) : decoder.constant(bytes);
  if (limited && decoder.isPredicate(3))
    sourceBytes =
        decoder.compute(eachLane<sizeUnlessIgnored>, {decoder.constant(bytes), sourceBytes});
  decoder.modes().space = Space::Shared;
  const MemoryOperand to = decoder.memory(0);
  emitAccess(decoder, startCopy, to, bytes).in = {to.base, source, sourceBytes};
}

void commitGroup(Warp &warp, const Instruction & /*instruction*/, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) { warp.shared().commitCopies(warp.threadOf(lane)); });
}

void waitForGroups(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) {
    warp.shared().finishCopies(warp.threadOf(lane), instruction.offset);
  });
}

void waitForAll(Warp &warp, const Instruction & /*instruction*/, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) { warp.shared().finishAllCopies(warp.threadOf(lane)); });
}

} // namespace

std::span<const InstructionRow> threadCopyInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"cp.async.global", "shared shared::cta Cache", none, {decodeCopy}},
      {"cp.async.commit_group", "", none, {decodeWithNumber, 0, commitGroup}},
      {"cp.async.wait_group", "", none, {decodeWithNumber, 1, waitForGroups}},
      {"cp.async.wait_all", "", none, {decodeWithNumber, 0, waitForAll}},
  };
  return rows;
}

} // namespace irscope::emulator
