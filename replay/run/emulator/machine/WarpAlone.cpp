// The short way for the host's one thread.

#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

using Tally = LoneStep::Tally;

const LoneStep *stop(const LoneStep *step, uint64_t * /*registers*/, Tally & /*tally*/) {
  return step;
}

INLINED inline const LoneStep *jump(const LoneStep *step, uint64_t *registers, Tally &tally) {
  if (step->skipped < 0) {
    if (tally.loopsLeft == 1)
      return step;
    --tally.loopsLeft;
  }
  tally.skipped += step->skipped;
  step += 1 + step->skipped;
  TAIL_CALL return step->run(step, registers, tally);
}

/// With `orElse`, a plain jump follows.
template <bool wanted, bool orElse>
const LoneStep *jumpIf(const LoneStep *step, uint64_t *registers, Tally &tally) {
  if (((registers[step->in[0]] & 1) != 0) == wanted)
    TAIL_CALL return jump(step, registers, tally);
  TAIL_CALL return (orElse ? jump : step[1].run)(step + 1, registers, tally);
}

/// The phis of a block become a row of these.
template <size_t count>
const LoneStep *copyRow(const LoneStep *step, uint64_t *registers, Tally &tally) {
  for (size_t index = 0; index < count; ++index)
    registers[step[index].out] = registers[step[index].in[0]];
  TAIL_CALL return step[count].run(step + count, registers, tally);
}

bool isCopy(const Instruction &instruction) {
  return instruction.handler == eachLane<copyBits> && instruction.guard == zeroSlot &&
         instruction.control == Control::None;
}

/// Each step waits for its operands to come back from memory. So one that uses a recent copy takes
/// the original.
void bypassCopies(std::span<const Instruction> code, std::span<LoneStep> steps) {
  constexpr size_t keptCopies = 8;
  std::vector<bool> isTarget(code.size());
  for (const Instruction &instruction : code)
    if (instruction.control == Control::Branch)
      isTarget[instruction.target] = true;
  std::vector<LoneStep> copies;
  for (size_t pc = 0; pc < code.size(); ++pc) {
    LoneStep &step = steps[pc];
    if (isTarget[pc] || step.run == stop)
      copies.clear();
    for (Slot &operand : step.in)
      if (const auto copy = std::ranges::find(copies, operand, &LoneStep::out);
          copy != copies.end())
        operand = copy->in[0];
    std::erase_if(copies, [&](const LoneStep &copy) {
      return copy.out == step.out || copy.in[0] == step.out;
    });
    if (isCopy(code[pc]) && copies.size() < keptCopies)
      copies.push_back(step);
  }
}

LoneStep loneStepAt(const Program &program, size_t pc) {
  const Instruction &instruction = program.code[pc];
  const bool isGuarded = instruction.guard != zeroSlot;
  // Coverage needs Warp to see each branch.
  if (instruction.control == Control::Branch && program.reachedFlags.empty()) {
    constexpr LoneStep::Run guarded[2][2] = {{jumpIf<true, false>, jumpIf<true, true>},
                                             {jumpIf<false, false>, jumpIf<false, true>}};
    const Instruction &next = program.code[pc + 1];
    const bool orElse = next.control == Control::Branch && next.guard == zeroSlot;
    return {.run = isGuarded ? guarded[instruction.guardNegated][orElse] : jump,
            .in = {instruction.guard},
            .skipped = static_cast<int32_t>(instruction.target - pc - 1)};
  }
  if (instruction.control != Control::None || isGuarded || instruction.handler.alone == nullptr)
    return {stop};
  LoneStep step{instruction.handler.alone, instruction.out[0]};
  std::copy_n(instruction.in.begin(), step.in.size(), step.in.begin());
  return step;
}

} // namespace

void Warp::prepareLoneSteps() {
  loneSteps_.resize(program_.code.size());
  constexpr std::array<LoneStep::Run, 4> rows{copyRow<1>, copyRow<2>, copyRow<3>, copyRow<4>};
  for (size_t pc = loneSteps_.size(), copies = 0; pc-- > 0;) {
    loneSteps_[pc] = loneStepAt(program_, pc);
    copies = isCopy(program_.code[pc]) ? std::min(copies + 1, rows.size()) : 0;
    if (copies > 0)
      loneSteps_[pc].run = rows[copies - 1];
  }
  bypassCopies(program_.code, loneSteps_);
}

const Instruction *Warp::runAlone(const Instruction *first) {
  const LoneStep *const step = &loneSteps_[first - program_.code.data()];
  Tally tally{.loopsLeft = loopsLeft_};
  const Instruction *const next = first + (step->run(step, lanes(0), tally) - step);
  loopsLeft_ = tally.loopsLeft;
  if (program_.reachedFlags.empty())
    context_.unreportedSteps += next - std::exchange(stretch_, next) - tally.skipped;
  return next;
}

} // namespace irscope::emulator
