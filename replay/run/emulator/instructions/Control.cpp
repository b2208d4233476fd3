#include "replay/run/emulator/decode/FunctionDecoder.h"
#include "replay/run/emulator/instructions/Lanewise.h"

namespace irscope::emulator {
namespace {

using Kind = ptx::Operand::Kind;

void trap(Warp & /*warp*/, const Instruction & /*instruction*/, LaneMask mask) {
  Warp::fault(std::countr_zero(mask), "the code trapped");
}

void missBranchTable(Warp & /*warp*/, const Instruction & /*instruction*/, LaneMask mask) {
  Warp::fault(std::countr_zero(mask), "the index lies beyond the branch targets");
}

void decodeTrap(StatementDecoder &decoder) {
  decoder.emit(trap, decoder.sink());
}

void decodeBranch(StatementDecoder &decoder) {
  decoder.expectOperands(1);
  decoder.emit(Control::Branch).target = decoder.function().labelNumber(decoder.operand(0).name);
}

uint64_t isEqual(uint32_t a, uint32_t b) {
  return a == b;
}

void decodeBranchTable(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  FunctionDecoder &function = decoder.function();
  const Slot index = decoder.source(0);
  const Slot chosen = decoder.temporary();
  uint64_t number = 0;
  for (const ptx::Operand &target :
       function.label(function.labelNumber(decoder.operand(1).name)).targets) {
    decoder.emit(eachLane<isEqual>, chosen, {index, decoder.constant(number++)});
    Instruction &branch = decoder.emit(Control::Branch);
    branch.guard = chosen;
    branch.target = function.labelNumber(target.name);
  }
  decoder.emit(missBranchTable, decoder.sink());
}

std::vector<Place> placesOf(StatementDecoder &decoder, const ptx::Operand &list, bool results) {
  std::vector<Place> places;
  for (const ptx::Operand &whole : list.elements) {
    // A vector passes as its components.
    for (const ptx::Operand &operand : decoder.elements(whole)) {
      const Symbol *symbol = decoder.function().find(operand.name);
      if (symbol != nullptr && symbol->address)
        places.push_back(decoder.function().placeOf(*symbol));
      else
        places.push_back(
            {.slot = results ? decoder.destination(operand) : decoder.source(operand, Type::None),
             .bytes = symbol != nullptr ? symbol->slotBytes() : sizeof(uint64_t)});
    }
  }
  return places;
}

/// `call {(results),} function {, (arguments)} {, prototype}`.
void decodeCall(StatementDecoder &decoder) {
  CallSite site;
  size_t next = 0;
  if (decoder.operand(next).kind == Kind::List)
    site.results = placesOf(decoder, decoder.operand(next++), true);
  const ptx::Operand &callee = decoder.operand(next++);
  site.callee = decoder.source(callee, Type::B64);
  if (next < decoder.operandCount() && decoder.operand(next).kind == Kind::List)
    site.arguments = placesOf(decoder, decoder.operand(next), false);

  ProgramBuilder &builder = decoder.function().builder();
  const auto direct = builder.image().functions.find(callee.name);
  if (direct != builder.image().functions.end())
    builder.noteCall(direct->second);
  else
    builder.noteIndirectCall();
  decoder.emit(Control::Call).target = builder.program().callSites.size();
  builder.program().callSites.push_back(std::move(site));
}

void decodeReturn(StatementDecoder &decoder) {
  decoder.emit(decoder.function().isKernel() ? Control::Exit : Control::Return);
}

void decodeExit(StatementDecoder &decoder) {
  decoder.emit(Control::Exit);
}

void allocate(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) {
    const uint64_t bytes = extend(warp.lanes(instruction.in[0])[lane], instruction.modes.type);
    warp.lanes(instruction.out[0])[lane] = warp.pushLocal(lane, bytes, instruction.offset);
  });
}

void decodeAllocate(StatementDecoder &decoder) {
  const uint64_t alignment = decoder.operandCount() > 2 ? decoder.operand(2).value : 0;
  if ((alignment & (alignment - 1)) != 0 || alignment > 1 << 23)
    StatementDecoder::refuse("the alignment must be a power of two up to 2^23");
  decoder.emit(allocate, decoder.destination(0), {decoder.source(1)}).offset =
      std::max<uint64_t>(alignment, 8);
}

void saveStack(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forLanes(mask,
           [&](unsigned lane) { warp.lanes(instruction.out[0])[lane] = warp.stackTop(lane); });
}

void restoreStack(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) {
    warp.popLocal(lane, extend(warp.lanes(instruction.in[0])[lane], instruction.modes.type));
  });
}

void decodeRestoreStack(StatementDecoder &decoder) {
  decoder.expectOperands(1);
  decoder.emit(restoreStack, decoder.sink(), {decoder.source(0)});
}

} // namespace

std::span<const InstructionRow> controlInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"bra", "uni", none, {decodeBranch}},
      {"brx.idx", "uni", none, {decodeBranchTable}},
      {"call", "uni", none, {decodeCall}},
      {"ret", "uni", none, {decodeReturn}},
      {"exit", "", none, {decodeExit}},
      {"trap", "", none, {decodeTrap}},
      {"brkpt", "", none, {decodeTrap}},
      {"alloca", "", u32 | u64, {decodeAllocate}},
      {"stacksave", "", u32 | u64, {decodePlain, 0, saveStack}},
      {"stackrestore", "", u32 | u64, {decodeRestoreStack}},
  };
  return rows;
}

} // namespace irscope::emulator
