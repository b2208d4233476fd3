#include "replay/run/emulator/checks/BarrierCheck.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

/// Whether control can go from one instruction to the other without a further turn of a loop.
bool leadsTo(const std::vector<Instruction> &code, size_t from, size_t to) {
  std::vector<bool> reached(code.size() + 1);
  reached[from] = true;
  for (size_t at = from; at < to; ++at) {
    const Instruction &instruction = code[at];
    if (!reached[at])
      continue;
    if (instruction.control == Control::Branch)
      reached[instruction.target] = true;
    if (fallsThrough(instruction))
      reached[at + 1] = true;
  }
  return from < to && reached[to];
}

/// Whether every way from one instruction to the end of its function leads through the other.
bool mustPass(const std::vector<Instruction> &code, size_t from, size_t through) {
  std::vector<bool> reached(code.size());
  reached[through] = true;
  for (std::vector<size_t> open{from}; !open.empty();) {
    const size_t at = open.back();
    open.pop_back();
    if (reached[at])
      continue;
    reached[at] = true;
    if (code[at].control == Control::Exit || code[at].control == Control::Return)
      return false;
    if (code[at].control == Control::Branch)
      open.push_back(code[at].target);
    if (fallsThrough(code[at]))
      open.push_back(at + 1);
  }
  return true;
}

/// Whether what `write` stores, or where, depends on the path that led to it. A compiler makes such
/// code of `if (idle) { out[i] = 0; return; }` and a last store to `out[i]`.
bool mergesPaths(const Program &program, const Instruction &barrier, const Instruction &write) {
  std::set<Slot> seen{zeroSlot};
  for (std::vector<const Instruction *> users{&write}; !users.empty();) {
    const Instruction &user = *users.back();
    users.pop_back();
    for (const Slot slot : program.inputsOf(user)) {
      if (!seen.insert(slot).second)
        continue;
      const Instruction *definition = nullptr;
      for (const Instruction &instruction : program.code) {
        if (std::ranges::count(program.outputsOf(instruction), slot) == 0)
          continue;
        if (definition != nullptr && &instruction > &barrier)
          return true;
        definition = &instruction;
      }
      if (definition != nullptr && definition > &barrier)
        users.push_back(definition);
    }
  }
  return false;
}

} // namespace

BarrierCheck::BarrierCheck(const Program &program, unsigned threads) : program_(program) {
  if (std::ranges::count(program.code, Control::Barrier, &Instruction::control) != 0)
    lastWrites_.resize(threads);
}

void BarrierCheck::startBlock() {
  std::ranges::fill(lastWrites_, nullptr);
  lastBarrier_ = nullptr;
}

bool BarrierCheck::wentAround(const Instruction &barrier, const Instruction &write) const {
  const size_t from = &barrier - program_.code.data();
  const size_t to = &write - program_.code.data();
  // A thread that passed this same barrier last has left a loop before the others. It took an early
  // exit if the loop has a way out that avoids its write.
  if (&barrier == lastBarrier_)
    return from < to && mustPass(program_.code, from, to);
  return leadsTo(program_.code, from, to) && !mergesPaths(program_, barrier, write);
}

std::optional<BarrierCheck::Bypass> BarrierCheck::pass(const Instruction &barrier,
                                                       std::span<const LaneMask> live) {
  for (unsigned thread = 0; thread < lastWrites_.size(); ++thread) {
    const Instruction *write = lastWrites_[thread];
    if ((live[thread / warpSize] & laneBit(thread % warpSize)) == 0 && write != nullptr &&
        harmless_.insert({&barrier, lastBarrier_, write}).second && wentAround(barrier, *write))
      return Bypass{thread, write};
  }
  std::ranges::fill(lastWrites_, nullptr);
  lastBarrier_ = &barrier;
  return std::nullopt;
}

} // namespace irscope::emulator
