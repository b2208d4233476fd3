// A cluster's barrier, and the instructions that reach its other blocks.

#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"
#include "replay/run/emulator/machine/AddressMap.h"

namespace irscope::emulator {
namespace {

void arrive(Warp &warp, const Instruction & /*instruction*/, LaneMask members) {
  warp.asynchronous().clusterBarrier.arrive(warp, std::countr_zero(members));
}

void wait(Warp &warp, const Instruction & /*instruction*/, LaneMask members) {
  warp.asynchronous().clusterBarrier.wait(warp, std::countr_zero(members));
}

void decodeWait(StatementDecoder &decoder) {
  emitWaitForWarp(decoder, wait);
}

// These serve generic addresses too, whose window begins far above the rank.
uint64_t mapAddress(uint64_t address, uint8_t rank) {
  return (address & ~lowBits(32)) | inBlock(address, rank);
}

uint64_t rankOfAddress(uint32_t address) {
  return address >> rankShift;
}

/// The operands are the address, the mbarrier and the values. With a scalar it is a reduction.
void storeAndReport(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const unsigned width = ptx::bytesOf(instruction.modes.type);
  const unsigned bytes = width * instruction.modes.vectorWidth;
  warp.inTurn(mask, [&](unsigned lane) {
    std::array<std::byte, 32> values{};
    std::array<std::byte, 32> undefined{};
    for (unsigned index = 0; index < instruction.modes.vectorWidth; ++index) {
      const Slot slot = warp.program().inputsOf(instruction)[2 + index];
      std::memcpy(&values[index * width], &warp.lanes(slot)[lane], width);
      const Taint::Mark mark =
          warp.taint() != nullptr ? warp.taint()->markOf(slot, lane) : Taint::Mark{};
      std::memcpy(&undefined[index * width], &mark.bits, width);
    }
    const MemoryBarrier::User user{warp, instruction, lane};
    const auto address = [&](size_t index) -> uint32_t {
      return operandOf(warp, instruction, index, lane);
    };
    MemoryBarrier &barrier = warp.asynchronous().barriers.at(user, Space::Shared, address(1));
    AsynchronousPort port(warp, instruction, lane, barrier.queue());
    if (instruction.scalar != nullptr)
      port.reduceShared(address(0), {values.data(), bytes}, instruction.scalar, instruction.modes);
    else
      port.writeShared(address(0), {values.data(), bytes}, undefined.data());
    barrier.deliverBytes(user, bytes);
  });
}

/// `st.async [address], values, [mbarrier]`. The low half of a generic address is the shared one.
void decodeStore(StatementDecoder &decoder) {
  decoder.expectOperands(3);
  if (decoder.modes().vectorWidth > 4)
    StatementDecoder::refuse("it stores up to four values");
  std::vector<Slot> operands{addressIn(decoder, 0, Space::Shared),
                             addressIn(decoder, 2, Space::Shared)};
  for (const ptx::Operand &element : vectorElements(decoder, 1))
    operands.push_back(decoder.source(element, decoder.modes().type));
  decoder.modes().acrossCluster = true;
  emitAsynchronous(decoder, storeAndReport, std::move(operands), ptx::bytesOf(decoder.modes().type))
      .scalar = reductionNamed(decoder);
}

/// The answer to an attempt to cancel a launch. PTX leaves its layout open.
struct Response {
  Dim3 firstBlock{};
  uint32_t isCancelled = 0;
};

template <bool multicasts> void cancel(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.inTurn(mask, [&](unsigned lane) {
    const MemoryBarrier::User user{warp, instruction, lane};
    Response response;
    if (std::deque<Dim3> &cancellable = warp.asynchronous().cancellable; !cancellable.empty()) {
      response = {cancellable.front(), 1};
      cancellable.pop_front();
    }
    const uint32_t blocks =
        multicasts ? lowBits(warp.context().shape.blocks()) : laneBit(warp.rank());
    forLanes(blocks, [&](unsigned rank) {
      const auto address = [&](size_t index) {
        return inBlock(operandOf(warp, instruction, index, lane), rank);
      };
      MemoryBarrier &barrier = warp.asynchronous().barriers.at(user, Space::Shared, address(1));
      AsynchronousPort(warp, instruction, lane, barrier.queue())
          .writeShared(address(0), std::bit_cast<std::array<std::byte, chunkBytes>>(response));
      barrier.deliverBytes(user, chunkBytes);
    });
  });
}

/// `op [response], [mbarrier]`.
void decodeCancel(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  decoder.modes().acrossCluster = true;
  emitAsynchronous(decoder, decoder.has("multicast::cluster::all") ? cancel<true> : cancel<false>,
                   {addressIn(decoder, 0, Space::Shared), addressIn(decoder, 1, Space::Shared)},
                   chunkBytes);
}

uint64_t wordOfPair(uint64_t pair, uint8_t index) {
  return static_cast<uint32_t>(pair >> index % 2 * 32);
}

/// `op results, response`. The results are words of the Response.
void decodeQuery(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const std::vector<ptx::Operand> halves = decoder.elements(1, 2);
  unsigned word = decoder.has("is_canceled")          ? 3
                  : decoder.has("get_first_ctaid::z") ? 2
                  : decoder.has("get_first_ctaid::y") ? 1
                                                      : 0;
  for (const ptx::Operand &result : decoder.elements(0, decoder.has("get_first_ctaid") ? 4 : 1)) {
    decoder.emit(eachLane<wordOfPair>, decoder.destination(result),
                 {decoder.source(halves[word / 2], Type::B64), decoder.constant(word)});
    ++word;
  }
}

} // namespace

std::span<const InstructionRow> clusterInstructions() {
  using namespace types;
  constexpr TypeSet words = b32 | b64 | u32 | u64 | s32 | s64 | f32 | f64;
  static const InstructionRow rows[] = {
      {"barrier.cluster.arrive", "release relaxed aligned", none, {decodeForWarp, 0, arrive}},
      {"barrier.cluster.wait", "acquire aligned", none, {decodeWait}},
      {"mapa", "shared::cluster", u32 | u64, fast<mapAddress>},
      {"getctarank", "shared::cluster", u32 | u64, fast<rankOfAddress>},
      {"st.async.mbarrier::complete_tx::bytes",
       "weak cluster shared::cluster Vector",
       words,
       {decodeStore}},
      {"red.async.mbarrier::complete_tx::bytes",
       "relaxed cluster shared::cluster add min max inc dec and or xor",
       words,
       {decodeStore}},
      {"clusterlaunchcontrol.try_cancel.async.mbarrier::complete_tx::bytes",
       "shared::cta multicast::cluster::all",
       b128,
       {decodeCancel}},
      {"clusterlaunchcontrol.query_cancel",
       "is_canceled get_first_ctaid* v4 Types",
       pred | b32,
       {decodeQuery}},
  };
  return rows;
}

} // namespace irscope::emulator
