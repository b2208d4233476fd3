#include "replay/run/emulator/checks/Taint.h"

#include "replay/run/emulator/machine/Warp.h"

#include <algorithm>
#include <cstring>

namespace irscope::emulator {
namespace {

constexpr uint64_t allBits = ~uint64_t{0};

/// Where the two ways from a branch have met again, given the order of orderBlocks().
uint32_t joinAfter(const std::vector<Instruction> &code, uint32_t branch) {
  uint32_t join = branch + 1;
  for (uint32_t at = branch; at < join; ++at)
    if (code[at].control == Control::Branch)
      join = std::max(join, code[at].target);
  return join;
}

} // namespace

// Zero, NaN, a large number of either sign in every format, and a value that differs between
// operands, both ways round.
uint64_t Taint::standIn(unsigned trial, uint64_t operand, uint64_t value, uint64_t undefined) {
  const uint64_t mixed = (operand + 1) * 0x9e3779b97f4a7c15;
  const uint64_t own = mixed ^ mixed >> 32;
  const uint64_t others[trials] = {0, allBits, 0x7777777777777777, 0xf7f7f7f7f7f7f7f7, own, ~own};
  return (value & ~undefined) | (others[trial] & undefined);
}

Taint::Taint(Warp &warp)
    : warp_(warp), program_(warp.program()), marked_(program_.registerFileSize / warpSize),
      marks_(program_.registerFileSize) {}

Taint::Mark Taint::markOf(Slot slot, unsigned lane) const {
  if ((doubtful_ & laneBit(lane)) != 0)
    return {allBits, doubtSources_[lane]};
  return (markedLanes(slot) & laneBit(lane)) != 0 ? marks_[slot + lane] : Mark{};
}

void Taint::mark(Slot slot, unsigned lane, const Mark &mark) {
  markedLanes(slot) &= ~laneBit(lane);
  if (mark.bits == 0 || slot == zeroSlot)
    return;
  markedLanes(slot) |= laneBit(lane);
  marks_[slot + lane] = mark;
}

std::byte *Taint::stackBits(unsigned lane, uint64_t offset, uint64_t bytes) {
  std::vector<std::byte> &bits = stacks_[lane].bits;
  bits.resize(std::max<size_t>(bits.size(), offset + bytes));
  return bits.data() + offset;
}

void Taint::clearStackFrom(unsigned lane, uint64_t offset) {
  std::vector<std::byte> &bits = stacks_[lane].bits;
  bits.resize(std::min<size_t>(bits.size(), offset));
}

void Taint::gather(unsigned lane, const std::vector<Place> &places) {
  passing_.clear();
  for (const Place &place : places) {
    Passed &passed = passing_.emplace_back();
    passed.bits.resize(std::max(place.bytes, sizeof(uint64_t)));
    if (place.frameOffset) {
      const uint64_t offset = warp_.lanes(place.slot)[lane] + *place.frameOffset;
      std::copy_n(stackBits(lane, offset, place.bytes), place.bytes, passed.bits.data());
      passed.source = stackSource(lane);
    } else {
      const Mark own = markOf(place.slot, lane);
      std::memcpy(passed.bits.data(), &own.bits, place.bytes);
      passed.source = own.source;
    }
  }
}

void Taint::scatter(unsigned lane, const std::vector<Place> &places) {
  for (size_t index = 0; index < places.size(); ++index) {
    const Place &place = places[index];
    const Passed &passed = passing_[index];
    if (place.frameOffset) {
      const uint64_t offset = warp_.lanes(place.slot)[lane] + *place.frameOffset;
      std::copy_n(passed.bits.data(), place.bytes, stackBits(lane, offset, place.bytes));
      if (anyBits(passed.bits))
        stackSource(lane) = passed.source;
    } else {
      Mark own{.source = passed.source};
      std::memcpy(&own.bits, passed.bits.data(), place.bytes);
      mark(place.slot, lane, own);
    }
  }
}

void Taint::giveResult(unsigned lane, const Place &result) {
  Passed given{std::vector<std::byte>(sizeof(uint64_t))};
  for (const Passed &argument : passing_)
    if (anyBits(argument.bits))
      given = {std::vector(sizeof(uint64_t), std::byte{0xff}), argument.source};
  passing_ = {given};
  scatter(lane, {result});
}

void Taint::doubt(Slot slot, uint64_t bits, LaneMask lanes) {
  forLanes(markedLanes(slot) & lanes & ~doubtful_, [&](unsigned lane) {
    if ((marks_[slot + lane].bits & bits) != 0) {
      doubtful_ |= laneBit(lane);
      doubtSources_[lane] = marks_[slot + lane].source;
    }
  });
}

void Taint::enter(const Instruction &instruction, LaneMask active, LaneMask passing) {
  const uint32_t pc = &instruction - program_.code.data();
  forLanes(blind_ & active, [&](unsigned lane) {
    if (pc >= joins_[lane])
      blind_ &= ~laneBit(lane);
  });
  doubtful_ = blind_;

  doubt(instruction.guard, 1, active);
  forLanes(doubtful_ & ~blind_, [&](unsigned lane) {
    const bool passes = (passing & laneBit(lane)) != 0;
    if (instruction.control == Control::Branch)
      branchBlindly(instruction, lane, passes);
    else if (!passes)
      skip(instruction, lane);
  });
  if (instruction.effect != Effect::None)
    doubt(instruction.in[0], instruction.modes.narrowAddress ? 0xffffffff : allBits, passing);
}

void Taint::branchBlindly(const Instruction &branch, unsigned lane, bool taken) {
  const std::vector<Instruction> &code = program_.code;
  const uint32_t pc = &branch - code.data();
  blind_ |= laneBit(lane);
  joins_[lane] = joinAfter(code, pc);
  // Only the start of the other way is sure to run, had the bits been different.
  for (uint32_t at = taken ? pc + 1 : branch.target;
       at < joins_[lane] && code[at].control == Control::None; ++at)
    if (code[at].guard == zeroSlot)
      skip(code[at], lane);
}

void Taint::skip(const Instruction &instruction, unsigned lane) {
  if (instruction.effect == Effect::Store && instruction.modes.space == Space::Global)
    reportOutput(lane, doubtSources_[lane]);
  for (const Slot slot : program_.outputsOf(instruction))
    mark(slot, lane, {allBits, doubtSources_[lane]});
}

void Taint::addOperands(const Instruction &instruction, LaneMask lanes) {
  for (const Slot slot : program_.inputsOf(instruction))
    if ((markedLanes(slot) & lanes) != 0)
      inputs_.push_back({slot, markedLanes(slot) & lanes});
  for (const Slot slot : program_.outputsOf(instruction))
    if (slot != zeroSlot && slot != program_.sink)
      outputs_.push_back({slot, lanes});
}

void Taint::execute(const Instruction &instruction, LaneMask mask) {
  addOperands(instruction, mask);
  run(instruction, mask);
}

void Taint::executeTogether(const Instruction &instruction, LaneMask members) {
  doubtful_ = blind_;
  for (LaneMask left = members; left != 0;) {
    const unsigned first = std::countr_zero(left);
    const LaneMask same = warp_.waitingWith(first, left);
    addOperands(warp_.waitingAt(first), same);
    left &= ~same;
  }
  run(instruction, members);
}

// The handler of an access to memory marks its own results. A pseudo-instruction cannot run twice.
void Taint::run(const Instruction &instruction, LaneMask mask) {
  if (instruction.effect == Effect::None && !inputs_.empty() && !instruction.is(Opcode::Shadow) &&
      !instruction.is(Opcode::Probe)) {
    probe(instruction, mask);
  } else {
    instruction.handler(warp_, instruction, mask);
    if (instruction.effect == Effect::None)
      for (const Operand &output : outputs_)
        markedLanes(output.slot) &= ~output.lanes;
  }
  for (const Operand &output : outputs_)
    forLanes(output.lanes & doubtful_,
             [&](unsigned lane) { mark(output.slot, lane, {allBits, doubtSources_[lane]}); });
  inputs_.clear();
  outputs_.clear();
}

Taint::Source Taint::sourceOfInputs(unsigned lane) const {
  for (const Operand &input : inputs_)
    if ((input.lanes & laneBit(lane)) != 0)
      return marks_[input.slot + lane].source;
  return marks_[inputs_[0].slot + std::countr_zero(inputs_[0].lanes)].source;
}

void Taint::probe(const Instruction &instruction, LaneMask mask) {
  using Lanes = std::array<uint64_t, warpSize>;
  // A result may take the place of any input, so all are put back before each run.
  std::vector<Lanes> before(outputs_.size());
  for (size_t index = 0; index < outputs_.size(); ++index)
    std::copy_n(warp_.lanes(outputs_[index].slot), warpSize, before[index].begin());
  std::vector<Lanes> actual(inputs_.size());
  for (size_t index = 0; index < inputs_.size(); ++index)
    std::copy_n(warp_.lanes(inputs_[index].slot), warpSize, actual[index].begin());

  std::vector<Lanes> ones(outputs_.size());
  std::vector<Lanes> zeros(outputs_.size());
  // The last run is the real one.
  for (unsigned trial = 0; trial <= trials; ++trial) {
    for (size_t index = 0; index < outputs_.size(); ++index)
      std::ranges::copy(before[index], warp_.lanes(outputs_[index].slot));
    for (size_t index = 0; index < inputs_.size(); ++index) {
      const Slot slot = inputs_[index].slot;
      forLanes(inputs_[index].lanes, [&](unsigned lane) {
        const uint64_t value = actual[index][lane];
        warp_.lanes(slot)[lane] =
            trial < trials ? standIn(trial, slot + lane, value, marks_[slot + lane].bits) : value;
      });
    }
    instruction.handler(warp_, instruction, mask);
    for (size_t index = 0; index < outputs_.size(); ++index) {
      const uint64_t *results = warp_.lanes(outputs_[index].slot);
      for (unsigned lane = 0; lane < warpSize; ++lane) {
        ones[index][lane] |= results[lane];
        zeros[index][lane] |= ~results[lane];
      }
    }
  }

  forLanes(mask, [&](unsigned lane) {
    const Source source = sourceOfInputs(lane);
    for (size_t index = 0; index < outputs_.size(); ++index)
      if ((outputs_[index].lanes & laneBit(lane)) != 0)
        mark(outputs_[index].slot, lane, {ones[index][lane] & zeros[index][lane], source});
  });
}

void Taint::reportOutput(unsigned lane, const Source &source) const {
  const std::string what =
      source.offset == Source::tensorMemory
          ? "tensor memory: it held no value that was written, or made of written ones,"
          : fmt::format("shared memory: {} held no written value, or an unfinished `cp.async`,",
                        warp_.shared().describeOffset(source.offset));
  throw LaneFailure{
      .error = {ErrorKind::Fault, fmt::format("an output depends on unwritten {} when {} read it",
                                              what, describe(program_.origins[source.origin]))},
      .lane = lane,
      .cause = LaneFailure::Cause::UnwrittenMemory};
}

} // namespace irscope::emulator
