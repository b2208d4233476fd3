#include "replay/run/emulator/decode/ExpandedAtomics.h"

#include "replay/run/emulator/decode/DataFlow.h"
#include "replay/run/emulator/instructions/WidenedAtomic.h"

#include <algorithm>
#include <unordered_set>

namespace irscope::emulator {
namespace {

bool loadsOneValue(const Instruction &instruction) {
  return (instruction.is(Opcode::Ld) || instruction.is(Opcode::Ldu)) &&
         instruction.modes.vectorWidth == 1;
}

/// The compare-and-swaps that expect what the load gives, or something computed from it.
std::vector<uint32_t> swapsSeededBy(const std::vector<Instruction> &code, const DataFlow &flow,
                                    uint32_t load) {
  std::vector<uint32_t> swaps;
  std::unordered_set<uint32_t> seen;
  for (std::vector<uint32_t> holders{load}; !holders.empty();) {
    const uint32_t holder = holders.back();
    holders.pop_back();
    for (const uint32_t at : flow.readersOf(holder)) {
      const Instruction &reader = code[at];
      if (isCompareAndSwap(reader) && reader.in[1] == code[holder].out[0] &&
          ptx::bytesOf(reader.modes.type) == ptx::bytesOf(code[load].modes.type))
        swaps.push_back(at);
      if (reader.effect == Effect::None && reader.control == Control::None &&
          seen.insert(at).second)
        holders.push_back(at);
    }
  }
  return swaps;
}

bool mayBeShared(const Instruction &access) {
  return access.modes.space == Space::Shared || access.modes.space == Space::Generic;
}

void makeAtomic(Instruction &load) {
  load.modes.strong = true;
  // A signed load may have to fill a wider register.
  if (ptx::bytesOf(load.modes.type) == wordBytes && !ptx::isSigned(load.modes.type))
    load.handler = loadSeedWord;
}

/// A generic load from another address than the swap's counts as one from the stack.
bool comesThroughStack(const Instruction &load, const Instruction &swap) {
  return load.modes.space == Space::Local ||
         (load.modes.space == Space::Generic &&
          (load.in[0] != swap.in[0] || load.offset != swap.offset));
}

/// The register whose low bits were cleared to give the atomic's address, or zeroSlot.
Slot unroundedAddress(const std::vector<Instruction> &code, const DataFlow &flow, uint32_t atomic,
                      Slot wordMask) {
  const std::optional<uint32_t> writer = flow.lastWriter(code[atomic].in[0], atomic);
  if (!writer || !code[*writer].is(Opcode::And) || code[*writer].in[1] != wordMask)
    return zeroSlot;
  const Slot address = code[*writer].in[0];
  return flow.lastWriter(address, atomic) < writer ? address : zeroSlot;
}

} // namespace

void recognizeExpandedAtomics(std::vector<Instruction> &code, ProgramBuilder &builder,
                              const DecodedFunction &decoded) {
  if (std::ranges::none_of(code, mayBeWidened))
    return;
  const DataFlow flow(code, builder.program(), decoded);
  const bool anyLoop = std::ranges::any_of(code, isCompareAndSwap);
  for (uint32_t at = 0; at < code.size(); ++at) {
    Instruction &instruction = code[at];
    if (mayBeWidened(instruction) && ptx::bytesOf(instruction.modes.type) == wordBytes)
      instruction.in[byteAddressInput] =
          unroundedAddress(code, flow, at, builder.constant(-uint64_t{wordBytes}));
    if (!anyLoop || !loadsOneValue(instruction) || instruction.modes.space == Space::Param)
      continue;
    for (const uint32_t swap : swapsSeededBy(code, flow, at)) {
      if (instruction.modes.space != Space::Local)
        makeAtomic(instruction);
      if (comesThroughStack(instruction, code[swap]) && mayBeShared(code[swap]))
        code[swap].modes.variant = static_cast<uint8_t>(AtomicKind::UntracedSwap);
    }
  }
}

void excuseUntracedLoops(std::vector<Instruction> &code) {
  std::unordered_set<unsigned> sizes;
  for (const Instruction &instruction : code)
    if (atomicKindOf(instruction) == AtomicKind::UntracedSwap)
      sizes.insert(ptx::bytesOf(instruction.modes.type));
  for (Instruction &instruction : code) {
    const unsigned bytes = ptx::bytesOf(instruction.modes.type) * instruction.modes.vectorWidth;
    const bool loadsTwoHalves =
        instruction.is(Opcode::Ld) && instruction.modes.vectorWidth == 2 && bytes == 16;
    if ((loadsOneValue(instruction) || loadsTwoHalves) && sizes.contains(bytes))
      instruction.modes.strong = true;
  }
}

} // namespace irscope::emulator
