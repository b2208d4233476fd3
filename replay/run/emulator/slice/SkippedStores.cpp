#include "replay/run/emulator/slice/SkippedStores.h"

#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/machine/Warp.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

constexpr unsigned lookAheadLimit = 4096;

/// Whether it may be part of an address, and changes nothing but its results.
bool computesAddresses(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  using enum Opcode;
  constexpr Opcode arithmetic[] = {Abs, Add,  And,  Bfe, Bfi, Cvt, Cvta, Div, Lop3,
                                   Mad, Max,  Min,  Mov, Mul, Neg, Not,  Or,  Prmt,
                                   Rem, Selp, Setp, Shf, Shl, Shr, Sub,  Xor};
  if (instruction.is(Ld) && instruction.effect == Effect::Load && warp.taint() == nullptr) {
    const Space space = instruction.modes.space == Space::Generic
                            ? spaceOf(warp.lanes(instruction.in[0])[std::countr_zero(lanes)])
                            : instruction.modes.space;
    return space == Space::Param || space == Space::Local;
  }
  return instruction.control == Control::None && !ptx::isFloat(instruction.modes.type) &&
         std::ranges::count(arithmetic, instruction.opcode) != 0;
}

} // namespace

void forSkippedStores(Warp &warp, const ControlFlow &flow, ControlFlow::Edge way, LaneMask lanes,
                      const std::function<void(const Instruction &)> &visit) {
  const Program &program = warp.program();
  const Instruction &branch = program.code[way.branch];
  if (way.isTaken && branch.control != Control::Branch)
    return;
  std::vector<std::pair<uint64_t *, uint64_t>> saved;
  const uint32_t join = flow.joinOf(way.branch);
  uint32_t pc = way.isTaken ? branch.target : way.branch + 1;
  bool mayLoop = true;
  for (unsigned count = 0; count < lookAheadLimit && pc != join && pc != way.branch; ++count) {
    const Instruction &instruction = program.code[pc++];
    if (!fallsThrough(instruction)) {
      if (instruction.control != Control::Branch)
        break;
      // A jump back to before the branch belongs to the loop that the branch would have continued.
      if (instruction.target >= pc ||
          (instruction.target <= way.branch && std::exchange(mayLoop, false)))
        pc = instruction.target;
    } else if (instruction.effect == Effect::Store) {
      if (instruction.modes.space != Space::Local)
        visit(instruction);
    } else if (computesAddresses(warp, instruction, lanes)) {
      for (const Slot slot : instruction.out)
        forLanes(slot == zeroSlot ? 0 : lanes, [&](unsigned lane) {
          saved.emplace_back(warp.lanes(slot) + lane, warp.lanes(slot)[lane]);
        });
      try {
        instruction.handler(warp, instruction, lanes);
      } catch (const LaneFailure &) {
        break;
      }
    }
    if (pc == program.code.size())
      break;
  }
  for (; !saved.empty(); saved.pop_back())
    *saved.back().first = saved.back().second;
}

} // namespace irscope::emulator
