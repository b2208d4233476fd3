#include "replay/run/emulator/mutants/Mutator.h"

#include "replay/run/emulator/machine/Warp.h"
#include "replay/run/emulator/mutants/PatchArithmetic.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace irscope::emulator {
namespace {

constexpr size_t valueLimit = 200'000;

std::vector<uint32_t> tapsOf(const Mutant &mutant) {
  std::vector<uint32_t> taps = mutant.watched;
  std::ranges::transform(mutant.patches, std::back_inserter(taps), &Patch::tap);
  std::erase_if(taps, [](uint32_t tap) { return tap >= Mutator::tapLimit; });
  return taps;
}

} // namespace

Mutator::Mutator(const std::vector<Mutant> &mutants)
    : mutants_(mutants), hasBegun_(mutants.size()), results_(mutants.size()) {
  for (size_t number = 0; number < mutants.size(); ++number) {
    for (const uint32_t tap : tapsOf(mutants[number])) {
      isAt_.resize(std::max<size_t>(isAt_.size(), tap + 1));
      isAt_[tap] = true;
      waiting_.emplace(tap, number);
    }
  }
}

void Mutator::forkFor(uint32_t tap) {
  static const size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  isAt_[tap] = false;
  for (auto [next, end] = waiting_.equal_range(tap); next != end; ++next) {
    if (hasBegun_[next->second])
      continue;
    hasBegun_[next->second] = true;
    if (children_.size() == cores)
      collectOldest();
    std::array<int, 2> ends{};
    const int process = pipe(ends.data()) == 0 ? fork() : -1;
    if (process < 0)
      throw LaneFailure{{ErrorKind::Environment, "cannot start a process for a mutant"},
                        0,
                        LaneFailure::Cause::External};
    if (process == 0) {
      close(ends[0]);
      output_ = ends[1];
      return become(next->second);
    }
    close(ends[1]);
    children_.push_back({next->second, process, ends[0]});
  }
}

void Mutator::become(size_t mutant) {
  isAt_.assign(isAt_.size(), false);
  for (const uint32_t tap : tapsOf(mutants_[mutant]))
    isAt_[tap] = true;
  for (const Patch &patch : mutants_[mutant].patches)
    patches_[patch.tap] = &patch;
  watched_ = mutants_[mutant].watched;
  std::ranges::sort(watched_);
}

void Mutator::collectOldest() {
  const Child child = children_.front();
  children_.pop_front();
  std::string bytes;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = read(child.input, chunk.data(), chunk.size())) > 0;)
    bytes.append(chunk.data(), count);
  close(child.input);
  int status = 0;
  MutantResult &result = results_[child.mutant];
  result.isRight = waitpid(child.process, &status, 0) == child.process && status == 0;
  result.values.resize(bytes.size() / sizeof(TapValue));
  std::copy_n(bytes.data(), result.values.size() * sizeof(TapValue),
              reinterpret_cast<char *>(result.values.data()));
  if (!result.values.empty()) {
    result.coverage = result.values.back().value;
    result.values.pop_back();
  }
}

const uint64_t *Mutator::valuesOf(Warp &warp, uint32_t tap) {
  const Program &program = warp.program();
  const auto [known, isNew] = slots_.try_emplace({&program, tap}, zeroSlot);
  for (size_t pc = 0; isNew && pc < program.code.size(); ++pc)
    if (program.code[pc].is(Opcode::Tap) && program.code[pc].target == tap)
      known->second = program.code[pc].in[0];
  return warp.lanes(known->second);
}

void Mutator::note(Warp &warp, const Instruction &tap, LaneMask mask) {
  TapValue seen{.tap = tap.target};
  const ClusterShape &shape = warp.context().shape;
  if (!warp.program().isHost()) {
    seen.launch = warp.monitor().probes.launches();
    std::ranges::transform(coordinates(warp.rank(), shape.cluster),
                           warp.context().probes.firstBlock, seen.block.begin(), std::plus());
  }
  forLanes(mask, [&](unsigned lane) {
    seen.value = warp.lanes(tap.out[0])[lane];
    seen.thread = coordinates((warp.numberInBlock() * warpSize) + lane, shape.block);
    if (values_.size() < valueLimit)
      values_.push_back(seen);
  });
}

void Mutator::pass(Warp &warp, const Instruction &tap, LaneMask mask) {
  if (output_ < 0)
    forkFor(tap.target);
  if (const auto found = patches_.find(tap.target); found != patches_.end()) {
    const Patch &patch = *found->second;
    const uint64_t *first = valuesOf(warp, patch.first);
    const uint64_t *second = valuesOf(warp, patch.second);
    forLanes(mask, [&](unsigned lane) {
      warp.lanes(tap.out[0])[lane] =
          patch.kind == Patch::Kind::Copy ? first[lane]
          : patch.kind == Patch::Kind::Constant
              ? patch.constant
              : combineByPatch(patch, first[lane],
                               patch.second != 0 ? second[lane] : patch.constant);
    });
  }
  if (std::ranges::binary_search(watched_, tap.target))
    note(warp, tap, mask);
}

std::vector<MutantResult> Mutator::finish(bool isRight) {
  if (output_ >= 0) {
    // The last record holds the coverage.
    values_.push_back({.value = static_cast<uint64_t>(std::ranges::count(isReached_, true))});
    std::span<const std::byte> left = std::as_bytes(std::span(values_));
    for (ssize_t count = 0;
         !left.empty() && (count = write(output_, left.data(), left.size())) > 0;)
      left = left.subspan(count);
    _exit(isRight ? 0 : 1);
  }
  while (!children_.empty())
    collectOldest();
  // One whose taps the run never came to is the program itself.
  for (size_t number = 0; number < results_.size(); ++number)
    results_[number].isRight |= isRight && !hasBegun_[number];
  return std::move(results_);
}

} // namespace irscope::emulator
