// The instructions that fill a range of memory: `st.bulk` and `discard`.

#include "replay/run/emulator/instructions/MemoryPort.h"

namespace irscope::emulator {
namespace {

/// Writes `byte` all over as many bytes as `in[1]` says, which the instruction's type holds.
template <Space space, uint64_t unit, uint8_t byte>
void fill(Warp &warp, const Instruction &instruction, LaneMask mask) {
  std::array<std::byte, unit> data;
  data.fill(std::byte{byte});
  MemoryPort port(warp, instruction, Access::Write, unit, unit);
  warp.inTurn(mask, [&](unsigned lane) {
    const uint64_t bytes = extend(warp.lanes(instruction.in[1])[lane], instruction.modes.type);
    if (bytes % unit != 0)
      Warp::fault(lane, fmt::format("the size {} is not a multiple of {}", bytes, unit));
    // An undefined address or size leaves all of the range undefined.
    const Taint::Mark size =
        warp.taint() != nullptr ? warp.taint()->markOf(instruction.in[1], lane) : Taint::Mark{};
    std::array<std::byte, unit> undefined;
    undefined.fill(extend(size.bits, instruction.modes.type) != 0 ? std::byte{0xff} : std::byte{});

    for (uint64_t offset = 0; offset < bytes; offset += unit) {
      port.write(lane, port.address(lane) + offset, {data.data(), undefined.data(), size.source});
      if (port.region().space != space)
        Warp::fault(lane, fmt::format("the range must lie in {} memory, not in {} memory",
                                      ptx::nameOf(space), ptx::nameOf(port.region().space)));
    }
    warp.spend(stepsFor::copying(bytes));
  });
}

template <Space space, uint64_t unit, uint8_t byte> void emitFill(StatementDecoder &decoder) {
  const Type declared = decoder.declaredType(1);
  decoder.modes().type = ptx::bytesOf(declared) == 4 ? Type::U32 : Type::U64;
  const Slot size = decoder.source(1);
  emitAccess(decoder, fill<space, unit, byte>, decoder.memory(0), unit).in[1] = size;
}

void expectLiteral(const StatementDecoder &decoder, size_t index, uint64_t value) {
  const ptx::Operand &operand = decoder.operand(index);
  if (operand.kind != ptx::Operand::Kind::Integer || operand.value != value)
    StatementDecoder::refuse(fmt::format("the last operand must be {}", value));
}

void decodeBulkStore(StatementDecoder &decoder) {
  decoder.expectOperands(3);
  expectLiteral(decoder, 2, 0);
  emitFill<Space::Shared, 8, 0>(decoder);
}

/// What it leaves is indeterminate, as fresh memory is.
void decodeDiscard(StatementDecoder &decoder) {
  constexpr uint64_t lineBytes = 128;
  decoder.expectOperands(2);
  expectLiteral(decoder, 1, lineBytes);
  emitFill<Space::Global, lineBytes, static_cast<uint8_t>(poisonByte)>(decoder);
}

} // namespace

std::span<const InstructionRow> fillInstructions() {
  static const InstructionRow rows[] = {
      {"st.bulk", "weak shared::cta", types::none, {decodeBulkStore}},
      {"discard.L2", "global", types::none, {decodeDiscard}},
  };
  return rows;
}

} // namespace irscope::emulator
